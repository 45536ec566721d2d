/* A mooring line from a fixed anchor to a point of a body: a massless spring, or a line with mass. In 2D, amounts are
 * per metre of width. */
#pragma once

#include "motion/rigid.h"
#include "structures/lines/line.h"

typedef struct {
  char *name; /* NULL if the case gives none */
  size_t body;
  double anchor[3], arm[3];               /* the anchor and the fairlead, from where the body's reference starts */
  double breaking_load;                   /* INFINITY for none */
  double stiffness, rest_length, damping; /* a spring's */
  line_spec line;                         /* a spring has no segments */
  size_t first_value, first_node;         /* among the states and the nodes of all the case's lines */
} mooring_spec;

static inline bool mooring_has_mass(const mooring_spec *mooring) { return mooring->line.segments > 0; }
static inline size_t mooring_nodes(const mooring_spec *mooring) {
  return mooring_has_mass(mooring) ? (size_t)mooring->line.segments + 1 : 0;
}

/* The state of all lines is one array of doubles, called `states`, which starts zeroed. This many are the line's. */
size_t mooring_values(const mooring_spec *mooring);

/* Of a line with mass. As with strchr(), the result is as constant as `states`. */
line_state *mooring_line_state(const mooring_spec *mooring, const double *states);

/* From the anchor. */
void mooring_fairlead(const mooring_spec *mooring, const rigid_state *body, double fairlead[3]);

/* Puts a line with mass into its static shape. */
void mooring_start(const mooring_spec *mooring, bed_map *map, const double gravity[3], const rigid_state *body,
                   double *states);

/* Follows the body over `dt`, to where it is now. Returns the tension that has broken the line in that time, or 0. */
double mooring_advance(const mooring_spec *mooring, const line_surroundings *around, const rigid_state *body, double dt,
                       double *states);

/* These two add the pull, and the moment of that about the body's reference, and return the tension at the fairlead.
 * For the first, a line with mass must have been advanced to `body`. The second is for a whole line at rest. */
double mooring_pull(const mooring_spec *mooring, const double *states, const rigid_state *body, double force[3],
                    double moment[3]);
double mooring_static_pull(const mooring_spec *mooring, bed_map *map, const double gravity[3], const rigid_state *body,
                           double force[3], double moment[3]);

bool mooring_is_broken(const mooring_spec *mooring, const double *states);

typedef struct {
  double stored;     /* kinetic, elastic, and potential net of buoyancy, which is measured from each line's anchor */
  double dissipated; /* so far, by drag, friction, the bed, damping and breaking. Drag that drives a line lowers it */
} mooring_energy;

/* Of all the lines, with their bodies at `poses`. */
mooring_energy moorings_energy(const mooring_spec *moorings, size_t count, const double *states,
                               const rigid_state *poses, const double gravity[3]);
