/* Both steps of a survey, between which the program checks that the case is not far too large. */
#pragma once

#include "setup/survey.h"

static inline spume_status survey_make(const simulation_case *setup, const spume_options *options,
                                       case_survey *survey) {
  TRY(survey_start(setup, options, survey));
  return survey_count(setup, survey);
}
