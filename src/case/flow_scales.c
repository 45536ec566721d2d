#include "case/flow_scales.h"

#include "base/vector.h"
#include "case/sweep.h"
#include "geometry/shapes/cloud.h"

#include <math.h>

enum { FORMULA_SAMPLES = 1000, GRAVITY_EXTREMES = 7 };

/* Gravity is without its part along periodic axes. */
typedef struct {
  double gravity, fall; /* the greatest; the fall is from the highest fluid or floating body to the lowest */
  double up[3][2];      /* the greatest share of "up" that points to the low and to the high side of each axis */
} fall_scales;

/* A box of fluid may be drawn from far below the ground, which cuts it. */
static void bound_above_ground(const shape_spec *terrain, double min[3], const double max[3]) {
  for (int axis = 0; axis < 2; axis++)
    if (terrain->min[axis] > min[axis] || terrain->max[axis] < max[axis]) return;
  min[2] = fmin(fmax(min[2], terrain->min[2]), max[2]);
}

/* An inlet may fill the walls to their top. */
static double fall_along(const simulation_case *setup, const double up[3]) {
  const scene_geometry *geometry = &setup->geometry;
  double highest = -INFINITY, lowest = INFINITY;
  const shape_spec *terrain = NULL;
  for (size_t index = 0; index < geometry->shape_count; index++)
    if (geometry->shapes[index].terrain && !geometry->shapes[index].where) terrain = &geometry->shapes[index];
  for (size_t index = 0; index < geometry->shape_count; index++) {
    const shape_spec *shape = &geometry->shapes[index];
    if (shape->role == ROLE_VOID) continue;
    double min[3], max[3], top = 0, bottom = 0;
    shape_nominal_bounds(shape, geometry->dimensions, min, max);
    if (terrain && shape->role == ROLE_FLUID) bound_above_ground(terrain, min, max);
    for (int axis = 0; axis < 3; axis++) {
      top += fmax(up[axis] * min[axis], up[axis] * max[axis]);
      bottom += fmin(up[axis] * min[axis], up[axis] * max[axis]);
    }
    lowest = fmin(lowest, bottom);
    if (shape->role == ROLE_FLUID || shape->floats || case_has_inlet(setup)) highest = fmax(highest, top);
  }
  return highest - lowest;
}

static void gravity_at(const simulation_case *setup, double time, double gravity[3]) {
  case_gravity_at(setup, time, gravity);
  for (int axis = 0; axis < 3; axis++)
    if (setup->model.periodic[axis]) gravity[axis] = 0;
}

/* When gravity is greatest towards each of the six sides, and in all. */
static void find_extreme_times(const simulation_case *setup, double times[GRAVITY_EXTREMES]) {
  const numeric_table *table = &setup->gravity_table;
  double greatest[GRAVITY_EXTREMES] = {0};
  for (size_t row = 0; row < table->rows; row++) {
    const double time = fmax(table->values[row * table->columns], 0);
    double g[3];
    gravity_at(setup, time, g);
    const double measures[GRAVITY_EXTREMES] = {g[0], -g[0], g[1], -g[1], g[2], -g[2], vector_length(g)};
    for (int k = 0; k < GRAVITY_EXTREMES; k++)
      if (measures[k] > greatest[k]) greatest[k] = measures[k], times[k] = time;
  }
}

static fall_scales measure_fall(const simulation_case *setup) {
  double times[GRAVITY_EXTREMES] = {0};
  find_extreme_times(setup, times);
  fall_scales scales = {0};
  for (int k = 0; k < (setup->gravity_table.rows ? GRAVITY_EXTREMES : 1); k++) {
    double gravity[3], up[3];
    gravity_at(setup, times[k], gravity);
    const double strength = vector_length(gravity);
    if (strength == 0) continue;
    for (int axis = 0; axis < 3; axis++) {
      up[axis] = -gravity[axis] / strength;
      scales.up[axis][0] = fmax(scales.up[axis][0], -up[axis]);
      scales.up[axis][1] = fmax(scales.up[axis][1], up[axis]);
    }
    scales.gravity = fmax(scales.gravity, strength);
    scales.fall = fmax(scales.fall, fall_along(setup, up));
  }
  return scales;
}

typedef struct {
  double speed, least_pressure, greatest_pressure;
} start_range;

/* Values that are not finite are passed over: they may lie outside the shape, and generating refuses those inside. The
 * hydrostatic pressure counts as 0, since the fall allows for it. */
static void sample_formulas(const shape_spec *shape, int dimensions, start_range *range) {
  /* Steps in irrational ratios, so that no wave can hide between the samples. */
  const double steps[3] = {0.8191725134, 0.6710436067, 0.5497004779};
  double min[3], max[3], point[VARIABLE_COUNT] = {0};
  shape_nominal_bounds(shape, dimensions, min, max);
  for (int sample = 1; sample <= FORMULA_SAMPLES; sample++) {
    double velocity[3];
    for (int axis = 0; axis < 3; axis++)
      point[axis] = min[axis] + (max[axis] - min[axis]) * fmod(sample * steps[axis], 1);
    for (int axis = 0; axis < 3; axis++)
      velocity[axis] =
          shape->varying_velocity[axis] ? formula_value(shape->varying_velocity[axis], point) : shape->velocity[axis];
    if (isfinite(vector_length(velocity))) range->speed = fmax(range->speed, vector_length(velocity));
    const double pressure = shape->pressure ? formula_value(shape->pressure, point) : 0;
    if (!isfinite(pressure)) continue;
    range->least_pressure = fmin(range->least_pressure, pressure);
    range->greatest_pressure = fmax(range->greatest_pressure, pressure);
  }
}

static void sample_file(const lattice_cloud *cloud, start_range *range) {
  for (const cloud_point *point = cloud->points; point < cloud->points + cloud->count; point++) {
    range->speed =
        fmax(range->speed, vector_length((double[]){point->velocity[0], point->velocity[1], point->velocity[2]}));
    range->least_pressure = fmin(range->least_pressure, point->pressure);
    range->greatest_pressure = fmax(range->greatest_pressure, point->pressure);
  }
}

/* The greatest of a fluid, an inlet, a wall or a floating body, or what the range of pressures, zero included,
 * could give. */
static double speed_at_start(const simulation_case *setup) {
  start_range range = {0};
  for (size_t index = 0; index < setup->geometry.shape_count; index++) {
    const shape_spec *shape = &setup->geometry.shapes[index];
    range.speed = fmax(range.speed, fmax(vector_length(shape->velocity), sweep_speed(setup, index)));
    if (shape->cloud && shape->role == ROLE_FLUID) sample_file(shape->cloud, &range);
    if (shape_starts_by_formula(shape)) sample_formulas(shape, setup->geometry.dimensions, &range);
  }
  for (const zone_spec *zone = setup->zones; zone < setup->zones + setup->zone_count; zone++) {
    const double greatest = zone_setting_greatest(&zone->setting);
    if (zone->kind == ZONE_INLET) range.speed = fmax(range.speed, greatest * zone->inlet.to_speed);
    if (zone->kind == ZONE_OUTLET && !zone->has_level)
      range.greatest_pressure = fmax(range.greatest_pressure, greatest);
  }
  for (size_t index = 0; index < setup->body_count; index++) {
    const floating_spec *body = &setup->bodies[index].floating;
    range.speed = fmax(range.speed, vector_length(body->velocity) + vector_length(body->spin) * body->radius);
  }
  const double density = setup->model.fluids[model_wall_fluid(&setup->model)].density;
  return fmax(range.speed, sqrt(2 * (range.greatest_pressure - range.least_pressure) / density));
}

double flow_default_sound_speed(const simulation_case *setup) {
  const fall_scales scales = measure_fall(setup);
  const double speed = speed_at_start(setup);
  return 10 * sqrt(speed * speed + 2 * scales.gravity * scales.fall);
}

/* Nominal along a periodic axis. Returns the longest side along any other. */
static double bound_particles(const simulation_case *setup, double until, double min[3], double max[3]) {
  const scene_geometry *geometry = &setup->geometry;
  const bool *periodic = setup->model.periodic;
  double longest = 0;
  bounds_clear(min, max);
  for (size_t index = 0; index < geometry->shape_count; index++) {
    if (geometry->shapes[index].role == ROLE_VOID) continue;
    double low[3], high[3], nominal_low[3], nominal_high[3];
    shape_nominal_bounds(&geometry->shapes[index], geometry->dimensions, nominal_low, nominal_high);
    sweep_bounds(setup, index, until, low, high);
    for (int axis = 0; axis < 3; axis++) {
      min[axis] = fmin(min[axis], periodic[axis] ? nominal_low[axis] : low[axis]);
      max[axis] = fmax(max[axis], periodic[axis] ? nominal_high[axis] : high[axis]);
      if (!periodic[axis]) longest = fmax(longest, max[axis] - min[axis]);
    }
  }
  return longest;
}

/* How far a floating body can stick out of the shapes' bounds while its centre is within them. */
static double overhang(const simulation_case *setup) {
  double radius = 0;
  for (size_t index = 0; index < setup->body_count; index++)
    radius = fmax(radius, setup->bodies[index].floating.radius);
  return radius;
}

void flow_default_domain(const simulation_case *setup, double until, double min[3], double max[3]) {
  const fall_scales scales = measure_fall(setup);
  const double size = bound_particles(setup, until, min, max), speed = speed_at_start(setup);
  const double margin = fmax(4 * model_list_cutoff(&setup->model), 0.1 * scales.fall) + overhang(setup) +
                        (scales.gravity > 0 ? 0 : 2.5 * size);
  const double splash = scales.gravity > 0 ? 2 * scales.fall + speed * speed / (2 * scales.gravity) : 0;
  for (int axis = 0; axis < 3; axis++) {
    if (setup->model.periodic[axis]) continue;
    min[axis] -= margin + splash * scales.up[axis][0];
    max[axis] += margin + splash * scales.up[axis][1];
  }
  if (setup->geometry.dimensions == 2) min[1] = max[1] = 0;
}
