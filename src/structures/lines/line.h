/* A lumped-mass line: nodes that carry the mass and the loads, joined by segments that only pull. docs/moorings.md has
 * the method. Positions are measured from the anchor, which is node 0. */
#pragma once

#include "structures/lines/line_bed.h"

#include <math.h>

enum { ACROSS, ALONG }; /* the line */

/* The water as it stands at the start. */
typedef struct {
  double level, density; /* the second is 0 if there is none */
  double surface_width;  /* over which a node goes from wet to dry */
} line_water;

typedef struct {
  int segments;
  double length, mass_per_length, diameter, axial_stiffness;
  double drag[2], added_mass[2]; /* coefficients, by ACROSS and ALONG */
  double friction;               /* on the bed */
  double damping_time;           /* a segment's damping over its stiffness, s */
  double end_compliance;         /* added to the last segment's, so that the body's time step can follow it, m/N */
  line_bed bed;
  line_water water;
} line_spec;

typedef struct {
  double position[3], velocity[3];
  double last_position[3], last_velocity[3]; /* a step earlier */
  double tension;                            /* of the segment that ends here */
  double reaction, grip[3];                  /* of the bed: normal to it, and of static friction */
} line_node;

/* All doubles, as a checkpoint stores it. */
typedef struct {
  double last_dt;                     /* of a substep; 0 at the start */
  double substeps;                    /* to try in the next of the run's steps */
  double last_span, fairlead_rate[3]; /* the last of those, and the fairlead's mean velocity in it */
  double greatest_pull, pull_rate;
  double end_shortening; /* of the last segment, which makes up for its added compliance under the static tension */
  double pull[3];        /* on the fairlead */
  double dissipated;     /* J, so far */
  line_node nodes[];
} line_state;

static inline size_t line_state_bytes(const line_spec *line) {
  return sizeof(line_state) + (size_t)(line->segments + 1) * sizeof(line_node);
}

typedef struct {
  double density; /* the liquid's, times the share of the node that it covers */
  double velocity[3];
} node_water;

/* What a line hangs in. */
typedef struct {
  bed_map *map;
  const double *gravity;
  const node_water *water; /* by node; NULL for the line's still water */
} line_surroundings;

static inline double line_segment_length(const line_spec *line) { return line->length / line->segments; }
static inline double line_area(const line_spec *line) { return M_PI / 4 * line->diameter * line->diameter; }

/* The length of line that a node stands for. */
static inline double line_node_length(const line_spec *line, int node) {
  return line_segment_length(line) * (node == 0 || node == line->segments ? 0.5 : 1);
}

/* Scales of force come from this, so that they hold with no gravity too. */
#define LINE_GRAVITY 9.81

double line_bed_stiffness(const line_spec *line); /* under a node, N/m */

double line_water_density(const line_water *water, double z);

/* A node's weight less its buoyancy. */
void line_node_weight(const line_spec *line, int node, double water_density, const double gravity[3], double weight[3]);

/* From a node to where the bed starts to push, which is so high that its weight just presses it onto the true bed. */
double line_node_gap(const line_spec *line, bed_map *map, const double gravity[3], const double fairlead[3],
                     const double position[3], double normal[3]);

/* Sets the pull: that of the last segment, the weight of its end half, and `drag` on that. */
void line_find_pull(const line_spec *line, const line_surroundings *around, const double drag[3], line_state *state);

/* The stiffness and the unstretched length of the segment that ends at `node`. */
double line_segment_stiffness(const line_spec *line, int node);
double line_segment_rest(const line_spec *line, const line_state *state, int node);

/* Kinetic, elastic, and potential from the anchor's level net of the still water's buoyancy. */
double line_energy(const line_spec *line, const line_state *state, const double gravity[3]);

/* Sets the damping and the end's compliance for steps of `dt`, so that the fairlead is held with at most `stiffness`.
 */
void line_suit_step(line_spec *line, double dt, double stiffness);
