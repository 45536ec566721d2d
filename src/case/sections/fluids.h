/* The list of fluids: their densities, viscosities and sound speeds. */
#pragma once

#include "case/sections/parsed_case.h"

extern const key_spec FLUID_KEYS[];

/* Done on the tree, so that --set fluids.water.KEY works on a case that leaves the fluid or its name out. */
void supply_default_fluid(config_setting_t *root);

/* Fills the model's fluids, and gives each fluid shape its fluid's number. Needs all that sets the water moving. */
spume_status resolve_fluids(parsed_case *parsed);
spume_status check_sound_speeds(const parsed_case *parsed);
void warn_of_unused_fluids(const parsed_case *parsed);

/* Whether a viscosity or a turbulence model lets a wall drag the fluid. */
bool fluids_have_shear_stress(const physics_model *model);

/* How far and how fast the fluid can go. None depends on the end time, so that --tend cannot change a result. Gravity
 * is without its part along periodic axes. */
typedef struct {
  double speed;         /* the greatest at the start */
  double gravity, fall; /* the greatest; the fall is from the highest fluid or floating body to the lowest */
  double up[3][2];      /* the greatest share of "up" that points to the low and to the high side of each axis */
} flow_scales;

flow_scales flow_scales_of(const simulation_case *setup);
