/* Both steps of a census, between which the program checks that the case is not far too large. */
#pragma once

#include "plan/census.h"

static inline spume_status census_make(const simulation_case *setup, const spume_options *options,
                                       case_census *census) {
  TRY(census_start(setup, options, census));
  return census_count(setup, census);
}
