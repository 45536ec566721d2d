/* Scenes made by hand and at random, for the tests of geometry and of setup. */
#pragma once

#include "geometry/shapes/shape.h"
#include "support/suite.h"

#include <math.h>

enum { RANDOM_SHAPES = 7 };
static const double UTM[3] = {500000.3, 4600000.7, 1200.1};

static inline shape_spec box_of(shape_role role, double x0, double y0, double z0, double x1, double y1, double z1) {
  return (shape_spec){.role = role, .kind = SHAPE_BOX, .min = {x0, y0, z0}, .max = {x1, y1, z1}};
}

static inline shape_spec open_tank_of(double x0, double y0, double z0, double x1, double y1, double z1) {
  shape_spec tank = box_of(ROLE_WALL, x0, y0, z0, x1, y1, z1);
  tank.kind = SHAPE_TANK;
  tank.open[2][1] = true;
  return tank;
}

static inline scene_geometry geometry_of(int dimensions, double deltap, shape_spec *shapes, size_t count) {
  scene_geometry geometry = {.dimensions = dimensions,
                             .deltap = deltap,
                             .wall_layers = 3,
                             .padded_layers = 2,
                             .shape_count = count,
                             .shapes = shapes};
  double max[3];
  shape_nominal_bounds(&shapes[0], dimensions, geometry.origin, max);
  return geometry;
}

/* Half of the lengths are multiples of half a spacing, which puts surfaces on sites and between them. */
static inline double random_length(uint64_t *seed, double deltap, double low, double high) {
  const double spacings = random_between(seed, low, high);
  return deltap * (random_bits(seed) % 2 ? spacings : round(2 * spacings) / 2);
}

static inline shape_spec random_shape(uint64_t *seed, int dimensions, double deltap, const double shift[3]) {
  shape_spec shape = {.role = random_bits(seed) % 3};
  shape.kind = random_bits(seed) % 4;
  shape.radius = random_length(seed, deltap, 0.5, 12);
  const uint64_t sloping_axes = 1 + random_bits(seed) % 7;
  for (int a = 0; a < 3; a += dimensions == 2 ? 2 : 1) {
    shape.min[a] = shape.center[a] = shape.base[a] = shift[a] + random_length(seed, deltap, -10, 10);
    const double side = random_length(seed, deltap, 0.5, 22);
    shape.max[a] = shape.min[a] + side;
    const bool slopes = sloping_axes >> a & 1 || (dimensions == 2 && sloping_axes == 2);
    shape.top[a] = shape.base[a] + (slopes ? side : 0) * (random_bits(seed) % 2 ? 1 : -1);
    for (int face = 0; face < 2; face++) shape.open[a][face] = random_bits(seed) % 3 == 0;
    shape.velocity[a] = random_between(seed, -1, 1);
  }
  return shape;
}

/* The same seed gives the same scene at any shift. It starts and ends with a box of fluid. */
static inline scene_geometry random_geometry(uint64_t seed, int dimensions, const double shift[3],
                                             shape_spec shapes[RANDOM_SHAPES]) {
  const double deltap = 0.02;
  for (int s = 0; s < RANDOM_SHAPES; s++) shapes[s] = random_shape(&seed, dimensions, deltap, shift);
  shape_spec *last = &shapes[RANDOM_SHAPES - 1];
  shapes[0].kind = last->kind = SHAPE_BOX;
  shapes[0].role = last->role = ROLE_FLUID;
  for (int a = 0; a < 3; a += dimensions == 2 ? 2 : 1) last->max[a] = last->min[a] + 2 * deltap;
  return geometry_of(dimensions, deltap, shapes, RANDOM_SHAPES);
}
