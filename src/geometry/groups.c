#include "geometry/groups.h"

#include "base/hash.h"
#include "base/heap.h"

#include <stdlib.h>
#include <string.h>

enum { LOOK_AHEAD = 16 }; /* keys whose slots are fetched early, as a large mesh's table is far beyond the cache */

static size_t slot_of(const group_key *key, size_t size) {
  return (hash_add(hash_add(0, (uint64_t)key->words[0] << 32 | key->words[1]), key->words[2]) >> 32) * size >> 32;
}

static size_t slots_for(size_t count) { return count + count / 2 + 1; }

size_t groups_bytes(size_t count) { return count * sizeof(group_key) + (count + slots_for(count)) * sizeof(uint32_t); }

uint32_t *groups_number_keeping_keys(group_key *keys, size_t count, size_t *groups) {
  const size_t size = slots_for(count);
  uint32_t *numbers = heap_allocate(count, sizeof *numbers);
  uint32_t *slots = heap_allocate(size, sizeof *slots); /* 1 + a group, whose key has moved to keys[group] */
  for (size_t k = 0; k < count; k++) numbers[k] = (uint32_t)slot_of(&keys[k], size);
  *groups = 0;
  for (size_t k = 0; k < count; k++) {
    if (k + LOOK_AHEAD < count) {
      __builtin_prefetch(&slots[numbers[k + LOOK_AHEAD]]);
      const uint32_t *soon = &slots[numbers[k + LOOK_AHEAD / 2]];
      for (int step = 0; step < 2 && soon + step < slots + size && soon[step]; step++)
        __builtin_prefetch(&keys[soon[step] - 1]);
    }
    const group_key key = keys[k];
    size_t slot = numbers[k];
    while (slots[slot] && memcmp(&keys[slots[slot] - 1], &key, sizeof key) != 0) slot = slot + 1 < size ? slot + 1 : 0;
    if (!slots[slot]) {
      keys[*groups] = key;
      slots[slot] = (uint32_t)++ * groups;
    }
    numbers[k] = slots[slot] - 1;
  }
  free(slots);
  return numbers;
}

uint32_t *groups_number(group_key *keys, size_t count, size_t *groups) {
  uint32_t *numbers = groups_number_keeping_keys(keys, count, groups);
  free(keys);
  return numbers;
}

static uint32_t root_of(uint32_t *parents, uint32_t node) {
  for (; parents[node] != node; node = parents[node]) parents[node] = parents[parents[node]];
  return node;
}

uint32_t *groups_join_pairs(const uint32_t *ends, size_t pairs, size_t nodes, size_t *groups) {
  uint32_t *parents = heap_allocate(nodes, sizeof *parents);
  for (uint32_t n = 0; n < nodes; n++) parents[n] = n;
  for (size_t p = 0; p < pairs; p++) {
    const uint32_t one = root_of(parents, ends[2 * p]), other = root_of(parents, ends[2 * p + 1]);
    parents[one] = other;
  }
  group_key *roots = heap_allocate(pairs, sizeof *roots);
  for (size_t p = 0; p < pairs; p++) roots[p].words[0] = root_of(parents, ends[2 * p]);
  free(parents);
  return groups_number(roots, pairs, groups);
}
