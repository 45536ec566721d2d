#include "geometry/mass.h"

#include "base/vector.h"
#include "geometry/points.h"

typedef struct {
  mass_spread *spread;
  uint32_t shape;
  double weight;
} spread_walk;

mass_spread spread_about(const site_box *bounds) {
  mass_spread spread = {0};
  for (int a = 0; a < 3; a++) spread.origin[a] = (double)(bounds->first[a] + bounds->end[a] - 1) / 2;
  bounds_clear(spread.min, spread.max);
  return spread;
}

/* A block of `sides` particles, the lowest of them at `first`. */
static void add_block(const spread_walk *walk, const double first[3], const double sides[3]) {
  mass_spread *spread = walk->spread;
  const double count = sides[0] * sides[1] * sides[2], mass = count * walk->weight;
  double center[3];
  for (int a = 0; a < 3; a++) center[a] = first[a] - spread->origin[a] + (sides[a] - 1) / 2;
  spread->count += count;
  spread->mass += mass;
  for (int a = 0; a < 3; a++) {
    spread->first[a] += mass * center[a];
    for (int b = 0; b < 3; b++) spread->second[a][b] += mass * center[a] * center[b];
    spread->second[a][a] += mass * sides[a] * sides[a] / 12;
    spread->min[a] = fmin(spread->min[a], center[a] - sides[a] / 2);
    spread->max[a] = fmax(spread->max[a], center[a] + sides[a] / 2);
  }
}

static void add_patch(void *context, const column_patch *patch) {
  const spread_walk *walk = context;
  for (const site_span *span = patch->spans; span < patch->spans + patch->span_count; span++)
    if (span->shape == walk->shape)
      add_block(walk, (double[]){(double)patch->first[0], (double)patch->first[1], (double)span->first},
                (double[]){(double)(patch->end[0] - patch->first[0]), (double)(patch->end[1] - patch->first[1]),
                           (double)(span->end - span->first)});
}

static void add_point(void *context, uint32_t shape, const cloud_point *point) {
  (void)shape;
  add_block(context, point->at, (double[]){1, 1, 1});
}

void spread_add_shape(mass_spread *spread, const scene_sites *scene, uint32_t shape, double weight) {
  spread_walk walk = {spread, shape, weight};
  if (scene->shapes[shape].spec->cloud)
    scene_points_visit_shape(scene, shape, &(point_visitor){NULL, add_point, &walk});
  else if (site_box_sites(&scene->shapes[shape].bounds) > 0)
    scene_sites_visit(scene, &scene->shapes[shape].bounds, add_patch, &walk);
}

double shape_stated_volume(const shape_spec *shape, int dimensions) {
  if (shape->where) return NAN;
  double sides[3], axis[3];
  vector_between(shape->min, shape->max, sides);
  vector_between(shape->base, shape->top, axis);
  const double radius = shape->radius, top = shape->kind == SHAPE_CONE ? shape->top_radius : radius;
  if (shape->kind == SHAPE_BOX) return sides[0] * sides[2] * (dimensions == 3 ? sides[1] : 1);
  if (shape->kind == SHAPE_SPHERE) return M_PI * radius * radius * (dimensions == 3 ? 4 * radius / 3 : 1);
  if (dimensions == 2) return NAN;
  if (shape->kind == SHAPE_CYLINDER || shape->kind == SHAPE_CONE)
    return M_PI * vector_length(axis) * (radius * radius + radius * top + top * top) / 3;
  return shape->kind == SHAPE_TORUS ? 2 * M_PI * M_PI * radius * shape->tube_radius * shape->tube_radius : NAN;
}
