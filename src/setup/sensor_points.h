/* The points of a case's probes and gauges, for counting and for generating alike. */
#pragma once

#include "case/case.h"
#include "geometry/scene.h"
#include "grid/subdomain_map.h"
#include "memory/buffers.h"

/* Where each block of the sensors' sums starts. memory/buffers.h has their order. */
typedef struct {
  uint32_t probes, gauges, bodies, zones, end;
} sum_starts;

sum_starts sensor_sum_starts(const simulation_case *setup);

/* A gauge is a wire of points from its bed to the top of the domain, each standing for this many deltap. */
#define GAUGE_POINT_SPACING 0.5

/* The z of the top of the lowest wall under a point; where fluid or nothing comes first, of the bottom of that. */
double sensor_bed_in(const simulation_case *setup, const scene_sites *scene, const double position[3]);

/* The same for every gauge, as a new array. */
double *sensor_gauge_beds(const simulation_case *setup);

/* `point` lacks only its cell, which is given by FAST, MIDDLE, SLOW. */
typedef void sensor_point_visitor(void *context, sensor_point point, const int32_t cell[3]);

/* Probes first, then each gauge's wire from the bottom up. */
void sensor_points_visit(const simulation_case *setup, const scene_sites *scene, const cell_grid *grid,
                         sensor_point_visitor *visit, void *context);

/* How many points that would visit, without visiting them. */
uint64_t sensor_points_count(const simulation_case *setup, const scene_sites *scene, const cell_grid *grid);

/* A new array of the sensor points on the owned lines. */
sensor_point *sensor_points_owned(const simulation_case *setup, const cell_grid *grid, const subdomain_map *map,
                                  size_t *count);
