/* A line's motion over one of the run's steps, which it divides while the tension changes sharply. */
#pragma once

#include "structures/lines/line.h"

/* At the end of `dt` the last node is at `fairlead`. With NULL, that node is free and there is no pull. Returns the
 * greatest tension anywhere along the line in that time. */
double line_advance(const line_spec *line, const line_surroundings *around, const double fairlead[3], double dt,
                    line_state *state);
