#pragma once

#include <stdint.h>
#include <string.h>

/* Folds `word` into `hash`, with the SplitMix64 finaliser (Steele, Lea and Flood 2014). */
static inline uint64_t hash_add(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) + 0x9e3779b97f4a7c15U;
  hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9U;
  hash = (hash ^ hash >> 27) * 0x94d049bb133111ebU;
  return hash ^ hash >> 31;
}

/* Uniform in [0, 1). */
static inline double hash_uniform(uint64_t hash) { return (double)(hash >> 11) * 0x1p-53; }

static inline uint64_t hash_add_number(uint64_t hash, double number) {
  uint64_t bits;
  memcpy(&bits, &number, sizeof bits);
  return hash_add(hash, bits);
}
