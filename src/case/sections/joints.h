/* Hinges, sliders, ball joints and welds, between floating bodies or to walls and the ground. */
#pragma once

#include "case/sections/parsed_case.h"

extern const key_spec JOINT_KEYS[];

/* Also gives joined bodies the initial velocities that follow from those which the case states. */
spume_status resolve_joints(parsed_case *parsed);

/* Widens the bounds to wherever the centre of a body can swing that joints tie to the ground. Periodic axes stay. */
void joints_add_swing_bounds(const simulation_case *setup, double min[3], double max[3]);

/* Of a body that has a `pivot` and is free only to turn. */
void warn_of_false_hinges(const parsed_case *parsed);
