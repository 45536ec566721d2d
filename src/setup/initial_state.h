/* The velocity and density that particles start with. */
#pragma once

#include "case/case.h"
#include "geometry/lattice/walk.h"
#include "geometry/shapes/cloud.h"
#include "particles/particle.h"

/* An unbroken run of one fluid in a column. */
typedef struct {
  int fluid;
  int64_t top;     /* the site over its highest */
  double pressure; /* at its top, from the fluids that rest on it */
} fluid_stratum;

/* The stratum that a fluid span of the patch lies in, under the level `surface`. */
fluid_stratum initial_stratum(const simulation_case *setup, const column_patch *patch, const site_span *span,
                              int64_t surface);

/* The hydrostatic pressure at the lattice coordinate `height` in the stratum. */
double initial_pressure_at_rest(const simulation_case *setup, const fluid_stratum *stratum, double height);

/* What the density deviation of fluid at rest gains in a rise of so many spacings. */
float initial_density_change(const physics_model *model, int fluid, double rise);

/* The inverse of model_density_deviation_at(). */
double initial_pressure_of(const fluid_properties *fluid, double density_deviation);

/* Refuses a pressure that the equation of state cannot give. The message is the remedy alone. */
spume_status initial_check_pressure(const fluid_properties *fluid, double pressure);

/* Sets what the shape's formulas give at a point in lattice coordinates. Refuses a value that the fluid cannot have. */
spume_status initial_apply_formulas(const simulation_case *setup, const shape_spec *shape, const fluid_stratum *stratum,
                                    const double at[3], record *state);

/* Sets the velocity and density of a particle from a file, and refuses likewise. The file's velocity is added to the
 * shape's, and its pressure takes the place of the hydrostatic one. */
spume_status initial_apply_file(const simulation_case *setup, const shape_spec *shape, const cloud_point *point,
                                record *state);
