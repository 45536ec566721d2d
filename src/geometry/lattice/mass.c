#include "geometry/lattice/mass.h"

#include "base/vector.h"
#include "geometry/lattice/walk.h"

typedef struct {
  mass_moments *spread;
  uint32_t shape;
  double weight;
} spread_walk;

mass_moments mass_moments_about(const site_box *bounds) {
  mass_moments spread = {0};
  for (int a = 0; a < 3; a++) spread.origin[a] = (double)(bounds->first[a] + bounds->end[a] - 1) / 2;
  bounds_clear(spread.min, spread.max);
  return spread;
}

/* A block of `sides` particles, the lowest of them at `first`. */
static void add_block(const spread_walk *walk, const double first[3], const double sides[3]) {
  mass_moments *spread = walk->spread;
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

void mass_moments_add_shape(mass_moments *spread, const scene_sites *scene, uint32_t shape, double weight) {
  spread_walk walk = {spread, shape, weight};
  if (scene->shapes[shape].spec->cloud)
    scene_points_visit_shape(scene, shape, &(point_visitor){NULL, add_point, &walk});
  else if (site_box_sites(&scene->shapes[shape].bounds) > 0)
    scene_sites_visit(scene, &scene->shapes[shape].bounds, add_patch, &walk);
}
