/* Numbers things that belong together, from 0 in the order of their first members, in linear time. Each function
 * returns a new array with every item's number, and sets `groups` to how many numbers there are. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint32_t words[3];
} group_key;

/* Equal keys belong together. Frees `keys`. */
uint32_t *groups_number(group_key *keys, size_t count, size_t *groups);

/* The same, but leaves each group's key at its number in `keys`. */
uint32_t *groups_number_keeping_keys(group_key *keys, size_t count, size_t *groups);

/* What numbering `count` keys takes, with the keys themselves. */
size_t groups_bytes(size_t count);

/* Pair p joins the nodes ends[2p] and ends[2p + 1]. Pairs belong together if a chain of pairs joins them. */
uint32_t *groups_join_pairs(const uint32_t *ends, size_t pairs, size_t nodes, size_t *groups);
