/* The model in the form that the loops use: single precision, lengths in grid units, pressures divided by rho0. */
#pragma once

#include "physics/model.h"

#include <stdbool.h>

/* The terms that a pair loop evaluates. Where these are compile-time constants, a term that is off costs nothing. */
enum {
  TERM_DUMMY_WALLS = 1 << 0,
  TERM_COLAGROSSI = 1 << 1,
  TERM_FOURTAKAS = 1 << 2,
  TERM_LAMINAR = 1 << 3,
  TERM_STRETCH = 1 << 4, /* a periodic axis has a unit of its own */
  BASIC_TERMS = (1 << 5) - 1,

  /* Any of these takes the full force loop. */
  TERM_CUBIC_SPLINE = 1 << 5,
  TERM_QUADRATIC = 1 << 6,
  TERM_GAUSSIAN = 1 << 7,
  TERM_FERRARI = 1 << 8,
  TERM_BREZZI = 1 << 9,
  TERM_ANTUONO = 1 << 10,
  TERM_LENNARD_JONES = 1 << 11,
  TERM_NO_SLIP = 1 << 12,
  TERM_FREE_SLIP = 1 << 13,
  TERM_FLUIDS = 1 << 14,
  TERM_RHEOLOGY = 1 << 15,
  TERM_SPS = 1 << 16,
  TERM_CORRECTION = 1 << 17,
  TERM_XSPH = 1 << 18,
  TERM_SHIFTING = 1 << 19,
  TERM_WALL_INERTIA = 1 << 20, /* among several fluids, walls note their acceleration */
  TERM_VERLET = 1 << 21,
  ALWAYS = 0,

  KERNEL_TERMS = TERM_CUBIC_SPLINE | TERM_QUADRATIC | TERM_GAUSSIAN,
  DIFFUSION_TERMS = TERM_COLAGROSSI | TERM_FOURTAKAS | TERM_FERRARI | TERM_BREZZI | TERM_ANTUONO,
  /* Walls that have no density of their own to integrate. */
  PASSIVE_WALL_TERMS = TERM_DUMMY_WALLS | TERM_LENNARD_JONES,
  /* Those that need a pass over the fluid before the forces. */
  GRADIENT_TERMS = TERM_ANTUONO | TERM_RHEOLOGY | TERM_SPS | TERM_CORRECTION | TERM_SHIFTING
};

/* What the passes before the forces note down for them: each is an array of eight floats a particle. */
enum { NOTES_FLOW, NOTES_STRESS, NOTES_CORRECTION, NOTE_KINDS };
enum { WALL_NOTE_TERMS = TERM_NO_SLIP | TERM_WALL_INERTIA };
enum { FLOW_NOTE_TERMS = WALL_NOTE_TERMS | TERM_ANTUONO | TERM_RHEOLOGY | TERM_SHIFTING };

enum { STATE_SERIES_TERMS = 7 };

/* A value for each fluid. "Relative" is to the walls' fluid, which the scalar constants are for. */
typedef float fluid_table[MAX_FLUIDS];

typedef struct {
  unsigned terms;
  bool is_verlet, is_2d, filters_by_mls;
  float stretch[3];         /* each axis's unit over the common one */
  float units_per_metre[3]; /* along each axis */
  float minus_inverse_support;
  float kernel_scale;   /* V W = kernel_scale * kernel_shape() */
  float gradient_scale; /* V grad W = -gradient_scale * kernel_gradient_shape() * offset, per metre */
  float moment_scale;   /* the same, per unit */
  float softening;
  float artificial_viscosity, laminar_viscosity, diffusion;
  float guard_falloff, guard_stiffness;
  float gravity[3];
  float head_per_unit[3];              /* the hydrostatic gradient of p / rho0 */
  float density_deviation_per_unit[3]; /* and of rho / rho0 */
  float sound_speed_squared;
  fluid_table state_series[STATE_SERIES_TERMS];

  uint32_t wall_fluid;
  fluid_table relative_density, relative_sound_speed;
  float laminar_scale; /* laminar_viscosity over the kinematic viscosity */
  /* Kinematic. A Newtonian fluid has its viscosity as its consistency, and no more. */
  fluid_table consistency, thickening, yield_stress, regularization, most_viscosity;
  float ferrari_scale, brezzi_scale;
  float repulsion_range_squared, repulsion;
  float eddy_length_squared, isotropic_length_squared;
  float xsph, interface_repulsion;
  float shifting, shifting_gain, inverse_spacing_shape;
} physics_constants;

unsigned constants_terms(const physics_model *model);

/* A bit for each kind of notes that the terms need. */
unsigned constants_notes(unsigned terms);

/* `unit` is the common unit in metres, and `stretch` each axis's unit over it. */
physics_constants constants_make(const physics_model *model, double unit, const double stretch[3]);

/* For what changes in a run. */
void constants_set_gravity(physics_constants *constants, const physics_model *model, double unit,
                           const double gravity[3]);
void constants_set_step(physics_constants *constants, const physics_model *model, double dt);
