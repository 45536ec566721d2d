/* Thickens the walls of a case that are too thin for its lattice. */
#pragma once

#include "case/sections/parsed_case.h"

/* Once the shapes are placed, and before anything is measured from their particles. */
spume_status resolve_thin_walls(parsed_case *parsed);
