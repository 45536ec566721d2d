/* The top level of a case file, and the order in which its sections are resolved. */
#pragma once

#include "case/sections/parsed_case.h"

extern const key_spec CASE_KEYS[]; /* their record is a parsed_case */

/* Works out the defaults, and makes the checks, that involve more than one key. */
spume_status resolve_case(parsed_case *parsed, const spume_options *options);
