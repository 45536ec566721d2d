/* One implicit step of a line. */
#pragma once

#include "structures/lines/line.h"

/* At the step's end the last node is at `fairlead`. With NULL, that node is free and there is no pull. */
void line_step(const line_spec *line, const line_surroundings *around, const double fairlead[3], double dt,
               line_state *state);
