/* Thickens the walls of a case that are too thin for its lattice. */
#pragma once

#include "case/sections/parsed_case.h"

/* A run whose resolved text has no sph.thin_walls has particles that were not thickened, and goes on so. Its text still
 * lacks the key then, so a new run from it is thickened. `earlier_text` is NULL in a new run. */
void inherit_thin_walls(const case_document *document, const char *earlier_text, parsed_case *parsed);

/* Once the shapes are placed, and before anything is measured from their particles. */
spume_status resolve_thin_walls(parsed_case *parsed);
