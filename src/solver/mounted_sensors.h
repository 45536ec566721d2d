/* Sensors that move with a body. A gauge reads its wet length above the z that its bed had at the start. */
#pragma once

#include "domain/subdomain.h"
#include "setup/sensor_points.h"

typedef struct {
  size_t count;
  mounted_sensor *sensors;
} mounted_set;

/* Local. Adds the readings to their sums, with the bodies at `poses`. */
void mounted_sensors_read(const mounted_set *set, const simulation_case *setup, const rigid_state *poses,
                          const step_conditions *conditions, subdomain *local);
