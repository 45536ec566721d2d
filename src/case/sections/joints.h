/* Hinges, sliders, ball joints and welds, between floating bodies or to walls and the ground. */
#pragma once

#include "case/sections/parsed_case.h"

extern const key_spec JOINT_KEYS[];

spume_status resolve_joints(parsed_case *parsed);

/* Of a body that has a `pivot` and is free only to turn. */
void warn_of_false_hinges(const parsed_case *parsed);
