/* Where a mooring line hangs: the case's bed, and its water at the start. Both need the domain and the lakes. */
#pragma once

#include "case/case.h"

/* NULL if no line has mass. Release it with bed_map_release(), before the case moves or is released. */
bed_map *case_bed_make(const simulation_case *setup);

/* The water nearest to the fairlead along the line's track. */
line_water case_water_along(const simulation_case *setup, const scene_sites *scene, const line_bed *track);
