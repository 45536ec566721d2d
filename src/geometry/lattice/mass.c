#include "geometry/lattice/mass.h"

#include "base/vector.h"
#include "geometry/lattice/walk.h"

typedef struct {
  mass_moments *moments;
  uint32_t shape;
  double weight;
} moments_walk;

mass_moments mass_moments_about(const site_box *bounds) {
  mass_moments moments = {0};
  for (int a = 0; a < 3; a++) moments.origin[a] = (double)(bounds->first[a] + bounds->end[a] - 1) / 2;
  bounds_clear(moments.min, moments.max);
  return moments;
}

/* A block of `sides` particles, the lowest of them at `first`. */
static void add_block(const moments_walk *walk, const double first[3], const double sides[3]) {
  mass_moments *moments = walk->moments;
  const double count = sides[0] * sides[1] * sides[2], mass = count * walk->weight;
  double center[3];
  for (int a = 0; a < 3; a++) center[a] = first[a] - moments->origin[a] + (sides[a] - 1) / 2;
  moments->count += count;
  moments->mass += mass;
  for (int a = 0; a < 3; a++) {
    moments->first[a] += mass * center[a];
    for (int b = 0; b < 3; b++) moments->second[a][b] += mass * center[a] * center[b];
    moments->second[a][a] += mass * sides[a] * sides[a] / 12;
    moments->min[a] = fmin(moments->min[a], center[a] - sides[a] / 2);
    moments->max[a] = fmax(moments->max[a], center[a] + sides[a] / 2);
  }
}

static void add_patch(void *context, const column_patch *patch) {
  const moments_walk *walk = context;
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

void mass_moments_add_shape(mass_moments *moments, const scene_sites *scene, uint32_t shape, double weight) {
  moments_walk walk = {moments, shape, weight};
  if (scene->shapes[shape].spec->cloud)
    scene_points_visit_shape(scene, shape, &(point_visitor){NULL, add_point, &walk});
  else if (site_box_sites(&scene->shapes[shape].bounds) > 0)
    scene_sites_visit(scene, &scene->shapes[shape].bounds, add_patch, &walk);
}
