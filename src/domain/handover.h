/* Moving the cuts: the lines that change owner go from device to device, and all other particles stay where they are.
 */
#pragma once

#include "domain/subdomain.h"

/* Each array has a figure for each line of the grid. */
typedef struct {
  uint64_t *fluid, *walls, *work;
} line_census;

/* Sets the figures of the owned lines, with the work in list entries. Not collective. */
spume_status handover_count(subdomain *local, const line_census *census);

typedef struct line_move line_move;

/* A rank's part in a handover. Lines travel in as many rounds as the message buffers make necessary. */
typedef struct {
  line_move *moves;
  size_t count;
  uint64_t particles[2], walls[2]; /* by SENT and RECEIVED */
  uint64_t largest_round;          /* in particles, either way */
} handover;

/* Not collective: every rank finds the same rounds from the same census. `round_sizes` has, for each rank, the
 * particles that a round should not exceed. */
handover handover_plan(const partition *from, const partition *to, const line_census *census,
                       const uint64_t *round_sizes);
void handover_release(handover *plan);

/* Collective. There must be room for `needs`, the largest round, and the incoming particles beside the owned ones.
 * Leaves the lists built. */
spume_status handover_run(subdomain *local, const handover *plan, const partition *to, const line_census *census,
                          const memory_extents *needs);
