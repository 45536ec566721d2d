/* Inlets and outlets, and the other zones that share their list: damping zones and flow sensors. */
#pragma once

#include "case/sections/parsed_case.h"

extern const key_spec INLET_KEYS[]; /* among a shape's */
extern const key_spec OUTLET_KEYS[], DAMPING_KEYS[], FLOW_SENSOR_KEYS[];

spume_status resolve_zones(parsed_case *parsed);

/* Once the domain is known, checks the zones' places and sets the default damping. */
spume_status resolve_zone_places(parsed_case *parsed);

/* Holds them to the same limit as the pressure at the start. */
spume_status check_outlet_pressures(const parsed_case *parsed);
