/* The groups `output` and `allow`: what a run writes, and what it does not count as spoiled. */
#pragma once

#include "case/sections/parsed_case.h"

extern const key_spec OUTPUT_KEYS[], ALLOW_KEYS[];

void resolve_output(parsed_case *parsed, const spume_options *options);
