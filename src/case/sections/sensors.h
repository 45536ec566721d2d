/* Wave gauges and point probes. */
#pragma once

#include "case/sections/parsed_case.h"

extern const key_spec GAUGE_KEYS[], PROBE_KEYS[];

/* Needs the domain and the bodies. */
spume_status resolve_sensors(parsed_case *parsed);
