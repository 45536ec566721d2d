/* Sensors that move with a body. */
#pragma once

#include "domain/subdomain.h"
#include "setup/sensor_points.h"

typedef struct {
  size_t count;
  mounted_sensor *sensors;
} mounted_set;

/* Local. Puts their points on the device after the fixed ones, with the bodies at `poses`, and says how many. */
uint32_t mounted_sensors_place(const mounted_set *set, const simulation_case *setup, const rigid_state *poses,
                               subdomain *local);

/* Local. Places them, and adds the readings to their sums. */
void mounted_sensors_read(const mounted_set *set, const simulation_case *setup, const rigid_state *poses,
                          const step_conditions *conditions, subdomain *local);
