/* The choices of physics that the tests try, each a change to a cloud's model. */
#pragma once

#include "physics/model.h"

/* In the order in which they apply: a later one overrides an earlier one of its kind. */
typedef enum {
  WITH_DEFAULTS,
  WITH_CUBIC_SPLINE,
  WITH_QUADRATIC,
  WITH_GAUSSIAN,
  WITH_WIDE_KERNEL,
  WITH_DYNAMIC_WALLS,
  WITH_LENNARD_JONES,
  WITH_NO_SLIP,
  WITH_FREE_SLIP,
  WITH_MOVING_WALLS,
  WITH_NO_DIFFUSION,
  WITH_COLAGROSSI,
  WITH_FERRARI,
  WITH_BREZZI,
  WITH_DELTA_SPH,
  WITH_NO_ARTIFICIAL_VISCOSITY,
  WITH_NO_LAMINAR_VISCOSITY,
  WITH_LOW_GAMMA,
  WITH_EIGHT_FLUIDS,
  WITH_LIQUIDS,
  WITH_AIR,
  WITH_THINNING,
  WITH_THICKENING,
  WITH_BINGHAM,
  WITH_SPS,
  WITH_CORRECTION,
  WITH_XSPH,
  WITH_SHIFTING,
  WITH_PERIODIC_X,
  WITH_PERIODIC_Y,
  WITH_PERIODIC_Z,
  WITH_SHEPARD,
  WITH_MLS,
  WITH_VERLET,
  OPTION_COUNT
} option;

typedef uint64_t option_set;
#define OPTION(choice) ((option_set)1 << (choice))

void options_apply(option_set options, physics_model *model);
