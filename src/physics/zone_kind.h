/* The boxes in which a case drives or measures the fluid. Arrays of them are in this order. */
#pragma once

typedef enum { ZONE_INLET, ZONE_OUTLET, ZONE_DAMPING, ZONE_VOLUME, ZONE_SECTION, ZONE_KINDS } zone_kind;
