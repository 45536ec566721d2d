/* One row of every series: the device adds up its own particles, and the ranks add up their sums. */
#pragma once

#include "io/series.h"
#include "solver/bodies.h"

typedef struct {
  const simulation_case *setup; /* these four are borrowed */
  subdomain *local;
  const body_system *bodies;
  const uint64_t *passed; /* as in run_forcing */
  sum_starts starts;
  double *gauge_beds;
  mounted_set mounted;
} sensor_system;

/* Local. */
sensor_system sensors_make(const simulation_case *setup, const body_system *bodies, const uint64_t *passed,
                           subdomain *local);
void sensors_release(sensor_system *sensors);

/* Between steps. Release the sample even after a failure. */
spume_status sensors_sample(sensor_system *sensors, const step_conditions *conditions, double time,
                            series_sample *sample);
void sample_release(series_sample *sample);
