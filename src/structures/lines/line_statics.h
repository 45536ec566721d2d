/* The shape of a line at rest. */
#pragma once

#include "structures/lines/line.h"

/* Sets the whole state to the equilibrium of the nodes in the line's still water, with no friction. */
void line_settle(const line_spec *line, bed_map *map, const double gravity[3], const double fairlead[3],
                 line_state *state);

/* As many segments as the static pull on that fairlead needs. `line` may have any number. */
int line_choose_segments(const line_spec *line, bed_map *map, const double gravity[3], const double fairlead[3]);
