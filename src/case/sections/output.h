/* What a run records, in frames and at gauges and probes, and what it does not count as spoiled. */
#pragma once

#include "case/sections/parsed_case.h"

extern const key_spec OUTPUT_KEYS[], ALLOW_KEYS[], GAUGE_KEYS[], PROBE_KEYS[];

/* Needs the domain and the bodies. */
spume_status resolve_output(parsed_case *parsed, const spume_options *options);
