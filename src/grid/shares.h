/* What every rank of a partition would hold and send, from one pass over the lines and without making their maps. */
#pragma once

#include "grid/partition.h"

/* Each array has one figure per line of the grid. */
typedef struct {
  const uint64_t *fluid, *wall, *work, *sensor_points;
} line_contents;

typedef struct {
  uint64_t owned, halo, sent;             /* particles; one that goes to two peers is sent twice */
  uint64_t fluid, halo_walls, sent_walls; /* among those three */
  uint64_t owned_lines, halo_lines, sent_lines;
  uint64_t work, sensor_points; /* on the owned lines */
  int peer_count;
  int *peers; /* in no order */
} rank_share;

/* A new array with one entry per rank. */
rank_share *shares_count(const partition *decomposition, const line_contents *contents);
void shares_release(rank_share *shares, int ranks);
