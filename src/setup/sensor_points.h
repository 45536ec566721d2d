/* The points of a case's probes and gauges, for counting and for generating alike. */
#pragma once

#include "case/case.h"
#include "geometry/lattice/scene.h"
#include "grid/subdomain_map.h"
#include "memory/buffers.h"

/* Where each block of the sensors' sums starts. memory/buffers.h has their order. */
typedef struct {
  uint32_t probes, bodies, lines, zones, end;
} sum_starts;

sum_starts sensor_sum_starts(const simulation_case *setup);

/* A gauge is a wire of points from its foot to the top of the domain, each standing for this many deltap. */
#define GAUGE_POINT_SPACING 0.5

/* The z of the top of the lowest wall under a point, on the lattice; where fluid or nothing comes first, of the bottom
 * of that. */
double sensor_bed_in(const simulation_case *setup, const scene_sites *scene, const double position[3]);

typedef struct {
  double foot[3];      /* where the wire starts */
  double bed, roof;    /* at the start: the z of the true bed, and of the top of a tank that is closed, or INFINITY */
  bool has_moving_bed; /* relative to the wire, which then starts at the bottom of the domain */
} gauge_site;

/* A new array, for every gauge. */
gauge_site *sensor_gauge_sites(const simulation_case *setup);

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

/* A sensor that moves with a body. Any rank may come to own its points, so each has room for all. */
typedef struct {
  uint32_t body;
  sensor_point point; /* all but its place */
  bool is_upright;    /* a gauge whose bed is not the body, and which follows only its x and y */
  double position[3]; /* at the start; a gauge's z is its foot */
  uint64_t points;
} mounted_sensor;

/* A new array: the bodies' own level gauges if `of_bodies`, or else the case's probes that are on one, and then
 * such gauges. */
mounted_sensor *mounted_sensors(const simulation_case *setup, bool of_bodies, size_t *count);

/* An upper bound on the points of either set, and on the nodes of the mooring lines. */
uint64_t mounted_point_capacity(const simulation_case *setup);
