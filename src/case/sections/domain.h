/* The group `domain`: the box that particles may move in, and its periodic axes. */
#pragma once

#include "case/sections/parsed_case.h"

extern const key_spec DOMAIN_KEYS[];

/* Needs the shapes, their motion and the fluids. */
spume_status resolve_domain(parsed_case *parsed);
