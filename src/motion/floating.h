/* Bodies that move by their loads. docs/bodies.md has the schemes. In 2D, amounts are per metre of width. */
#pragma once

#include "motion/added_mass.h"

typedef struct {
  double mass;
  inertia_tensor inertia;               /* at the start */
  bool can_translate[3], can_rotate[3]; /* along and about the case's axes */
  double velocity[3], spin[3];          /* at the start */
  double damping[FREEDOMS];
  double friction, restitution;

  double particle_count, volume;
  double min[3], max[3]; /* the bounds of its particles' cubes at the start, from the centre of mass */
  double radius;         /* to the farthest corner of those */
} floating_spec;

/* What a floating body keeps in body_state.memory. */
enum { FLOATING_MOMENT = 1, FLOATING_MEMORY = FLOATING_MOMENT + 3 };

rigid_state floating_start(const floating_spec *body);

body_mass floating_mass(const floating_spec *body, const rigid_state *state);

/* If the state would not be finite, the body keeps its place and its velocity becomes NaN. */
void floating_advance(const floating_spec *body, const body_step *step, body_state *state);

/* An upper bound on the inverse effective mass at a point, in any direction, 1/kg. */
double floating_mobility(const floating_spec *body, const double arm[3]);

/* The mass of the layer of fluid particles that the body pushes, over its own, for the degree of freedom where that is
 * greatest. The layer is taken on its bounds. */
double floating_added_mass_ratio(const floating_spec *body, double deltap, int dimensions, double fluid_density);
