/* The equations of docs/classic.md, over all pairs, in SI units and double precision.
 * Each pass is worked out from what the solver's earlier passes gave, so that a failure names the pass at fault. */
#pragma once

#include "backend/algebra.h"
#include "backend/plain.h"
#include "physics/model.h"

#include <stddef.h>

typedef struct {
  const physics_model *model;
  vec period; /* of the periodic axes */
  plain_body body;
  double dt;
  double h, radius, volume;
  double w_constant, f_constant, kappa;
  vec hydrostatic_gravity;
} oracle;

oracle oracle_make(const physics_model *model, const double size[3], plain_body body, double dt);

/* a - b, by the nearest image. */
vec oracle_offset(const oracle *world, vec a, vec b);

typedef struct {
  const plain_particle *i, *j;
  vec r, v; /* of i less that of j */
  double distance;
  scalar_sum w, f;   /* V W and V F */
  double rho_j, p_j; /* as if j were of i's fluid */
  double share;      /* the factor for a pair of two fluids */
  double s;          /* S */
} oracle_pair;

enum { ORACLE_MAX_PAIRS = 1024 };

/* A particle and all within its support. Two walls are no pair. */
typedef struct {
  const oracle *world;
  const plain_particle *self;
  size_t count;
  oracle_pair pairs[ORACLE_MAX_PAIRS];
  bool is_marginal; /* set by any function here that finds it so near a threshold that rounding picks the side */
} oracle_support;

void oracle_find_support(const oracle *world, const plain_particle *all, size_t count, const plain_particle *self,
                         oracle_support *support);

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared
#define EACH_PAIR(pair, support)                                                                                       \
  for (const oracle_pair *pair = (support)->pairs; pair < (support)->pairs + (support)->count; pair++)
// NOLINTEND(bugprone-macro-parentheses)

/* Dynamic, of a non-Newtonian fluid at this shear rate. */
scalar_sum oracle_apparent_viscosity(const oracle *world, const fluid_properties *fluid, scalar_sum rate);

/* By the equation of state. */
scalar_sum oracle_pressure(const oracle *world, const plain_particle *item);

/* Of a wall. */
scalar_sum oracle_wall_pressure(const oracle_support *support);
vector_sum oracle_mirrored_velocity(const oracle_support *support);
vector_sum oracle_wall_load(const oracle_support *support);

/* Of a fluid particle. */
typedef struct {
  matrix_sum correction, stress;
  vector_sum density_gradient, vorticity, normal;
  scalar_sum viscosity;
  bool is_surface;
} oracle_gradients;
oracle_gradients oracle_gradients_of(oracle_support *support);
scalar_sum oracle_filtered_density(oracle_support *support);

typedef struct {
  vector_sum acceleration;
  scalar_sum density_rate;

  vector_sum transport; /* the velocity of XSPH and shifting */
} oracle_rates;
oracle_rates oracle_rates_of(const oracle_support *support);

typedef struct {
  vector_sum displacement, velocity;
  scalar_sum density;
} oracle_motion;

/* From `start`: to the middle of the step by the rates at the start, and to its end by those at the middle. */
oracle_motion oracle_predict(const oracle *world, const plain_particle *start, const oracle_rates *rates);
oracle_motion oracle_correct(const oracle *world, const plain_particle *start, const oracle_rates *rates);

/* `last_rates` are those of the step before, which took `last_dt`. */
oracle_motion oracle_verlet(const oracle *world, const plain_particle *start, const oracle_rates *rates,
                            const oracle_rates *last_rates, double last_dt);
