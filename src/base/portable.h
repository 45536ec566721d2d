/* What lets one function body compile as C for the CPU and as CUDA C++ for the GPU. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define SHARED_INLINE static __device__ __forceinline__
#define UNROLLED _Pragma("unroll")
#define NOT_UNROLLED _Pragma("unroll 1")
#else
#define SHARED_INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
#define NOT_UNROLLED _Pragma("GCC unroll 1")
#endif

/* The initializer of a structure of zeros. */
#ifdef __cplusplus
#define ZEROED                                                                                                         \
  {}
#else
#define ZEROED                                                                                                         \
  { 0 }
#endif

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

SHARED_INLINE uint32_t bits_count(uint32_t bits) {
#ifdef __CUDACC__
  return (uint32_t)__popc(bits);
#else
  return (uint32_t)__builtin_popcount(bits);
#endif
}

SHARED_INLINE uint32_t float_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

SHARED_INLINE float bits_float(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}
