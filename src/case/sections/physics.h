/* Gravity, and the groups `time` and `sph`: the forces, the method and its time step. */
#pragma once

#include "case/sections/parsed_case.h"

extern const key_spec GRAVITY_KEYS[], TIME_KEYS[], SPH_KEYS[];

spume_status resolve_gravity(parsed_case *parsed);

/* The options of the method, and the walls' slip. Needs the fluids. */
spume_status resolve_physics(parsed_case *parsed);

/* Refuses a step that is orders of magnitude from what the sound speed asks for. */
spume_status check_time_step(const parsed_case *parsed);

void warn_of_unused_physics_keys(const parsed_case *parsed);
