/* A run's mooring lines: the water at their nodes, and their pull on the bodies. Every rank advances every line, with
 * the same bits. All of these are local. */
#pragma once

#include "case/case.h"
#include "domain/subdomain.h"

typedef struct {
  const simulation_case *setup; /* these three are borrowed */
  subdomain *local;
  double *states; /* structures/mooring.h */
  bed_map *bed;
  node_water *water;             /* at all the lines' nodes, as last read */
  double wet_min[3], wet_max[3]; /* beyond these the case does not say whether there is water */
} mooring_system;

/* Unless the run has resumed, puts the lines into their static shapes, with the bodies at `poses`. */
mooring_system moorings_make(const simulation_case *setup, subdomain *local, double *states, const rigid_state *poses,
                             bool has_resumed);
void moorings_release(mooring_system *moorings);

/* Adds the readings at the nodes to their sums, which follow those of the bodies. */
void moorings_read_water(const mooring_system *moorings, const step_conditions *conditions);

/* Before the bodies advance, with the nodes' sums over all ranks. Adds the lines' loads to each body's step. `poses`
 * are those that the steps' loads hold at. */
void moorings_pull(mooring_system *moorings, const exact_sum *sums, const rigid_state *poses, body_step *steps);

/* After the bodies have advanced to `poses`: takes the lines to the step's end. */
void moorings_follow(mooring_system *moorings, const rigid_state *poses, const body_step *step);
