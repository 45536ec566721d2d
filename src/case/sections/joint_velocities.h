/* Gives joined bodies the initial velocities that follow from those which the case states. */
#pragma once

#include "case/sections/parsed_case.h"

spume_status resolve_joint_velocities(parsed_case *parsed);
