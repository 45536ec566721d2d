/* Sensors that move with a body or a mooring line. */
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

/* Local. The same for the nodes of mooring lines, whose places are x, y and z from the datum. */
void line_nodes_read(const double *places, size_t count, uint32_t first_sum, const step_conditions *conditions,
                     subdomain *local);
