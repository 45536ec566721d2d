/* The lines that one rank stores, in storage order: [interior | edge | halo by peer].
 * An edge line touches a line of another rank; a halo line is such a line. Within each part, lines are in grid order,
 * so a peer's `send_lines` are exactly, and in the same order, the halo lines that the peer keeps of this rank.
 * Lines also touch across a periodic seam. That adds no copy of a rank's own lines, and no second entry for a peer. */
#pragma once

#include "grid/partition.h"

typedef struct {
  int rank;
  uint32_t first_halo_line, halo_line_count;
  uint32_t send_line_count;
  uint32_t *send_lines; /* numbers of edge lines */
} subdomain_map_peer;

typedef struct {
  uint32_t interior_lines, owned_lines, line_count; /* where each of the three parts ends */
  grid_line *lines;                                 /* `around` is set for owned lines only */
  int peer_count;
  subdomain_map_peer *peers; /* by rising rank; being a peer is mutual */
  /* A rectangle around the stored lines, which may run on across a seam, and the number of each line in it. */
  int32_t first_middle, first_slow, middle_span, slow_span;
  int32_t middle_period, slow_period; /* in lines; 0 if the axis does not wrap */
  uint32_t *numbers;
} subdomain_map;

/* Takes time and memory in proportion to the rank's own lines. */
subdomain_map subdomain_map_make(const partition *decomposition, int rank);
void subdomain_map_release(subdomain_map *map);

/* The number of a stored line, or NO_LINE. Along a periodic axis the line is wrapped first. */
uint32_t subdomain_map_find(const subdomain_map *map, int32_t middle, int32_t slow);

/* The number on the rank of a cell (by FAST, MIDDLE, SLOW), or NO_CELL if its line is not owned. */
#define NO_CELL UINT32_MAX
uint32_t subdomain_map_owned_cell(const subdomain_map *map, const cell_grid *grid, const int32_t cell[3]);
