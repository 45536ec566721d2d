#include "geometry/lattice/mass.h"

#include "base/vector.h"
#include "geometry/lattice/walk.h"

/* Past this many columns, only a sample of them is fitted. The error in a volume is then under 0.01 of a layer. */
static const double MAX_FITTED_COLUMNS = 4e4;

typedef struct {
  mass_moments *moments;
  uint32_t shape;
  double weight;
  double columns; /* that the one being fitted stands for */
} moments_walk;

mass_moments mass_moments_about(const site_box *bounds) {
  mass_moments moments = {0};
  for (int a = 0; a < 3; a++) moments.origin[a] = (double)(bounds->first[a] + bounds->end[a] - 1) / 2;
  bounds_clear(moments.min, moments.max);
  return moments;
}

/* A box, which may have a negative side, `copies` times over. */
static void add_box(const moments_walk *walk, const double center[3], const double sides[3], double copies) {
  mass_moments *moments = walk->moments;
  const double volume = copies * sides[0] * sides[1] * sides[2], mass = volume * walk->weight;
  moments->volume += volume;
  moments->mass += mass;
  for (int a = 0; a < 3; a++) {
    moments->first[a] += mass * center[a];
    for (int b = 0; b < 3; b++) moments->second[a][b] += mass * center[a] * center[b];
    moments->second[a][a] += mass * sides[a] * sides[a] / 12;
  }
}

/* A block of `sides` particles, the lowest of them at `first`. */
static void add_block(const moments_walk *walk, const double first[3], const double sides[3]) {
  mass_moments *moments = walk->moments;
  double center[3];
  for (int a = 0; a < 3; a++) center[a] = first[a] - moments->origin[a] + (sides[a] - 1) / 2;
  moments->count += sides[0] * sides[1] * sides[2];
  add_box(walk, center, sides, 1);
  for (int a = 0; a < 3; a++) {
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

/* The slab that a face sweeps. */
static void add_face(void *context, const fitted_face *face) {
  const moments_walk *walk = context;
  double center[3], sides[3] = {1, 1, 1};
  for (int a = 0; a < 3; a++) center[a] = (double)face->site[a] - walk->moments->origin[a];
  center[face->axis] += face->sign * (1 + face->growth) / 2;
  sides[face->axis] = face->growth;
  add_box(walk, center, sides, walk->columns);
}

static void add_faces(moments_walk *walk, const scene_sites *scene, site_fitter *fitter) {
  const shape_sites *shape = &scene->shapes[walk->shape];
  if (!fitter || !shape->geometry->has_wall_volumes || shape->role != ROLE_WALL || shape->spec->cloud) return;
  column_sample sample = {0};
  while (site_box_next_sample(&shape->bounds, MAX_FITTED_COLUMNS, &sample)) {
    walk->columns = (double)sample.columns;
    fitter_visit_faces(fitter, walk->shape, sample.i, sample.j, add_face, walk);
  }
}

double mass_fitted_growth(const scene_sites *scene, site_fitter *fitter, uint32_t shape) {
  mass_moments moments = {0};
  add_faces(&(moments_walk){.moments = &moments, .shape = shape}, scene, fitter);
  return moments.volume;
}

void mass_moments_add_shape(mass_moments *moments, const scene_sites *scene, site_fitter *fitter, uint32_t shape,
                            double weight) {
  moments_walk walk = {.moments = moments, .shape = shape, .weight = weight};
  add_faces(&walk, scene, fitter);
  if (scene->shapes[shape].spec->cloud)
    scene_points_visit_shape(scene, shape, &(point_visitor){NULL, add_point, &walk});
  else if (site_box_sites(&scene->shapes[shape].bounds) > 0)
    scene_sites_visit(scene, &scene->shapes[shape].bounds, add_patch, &walk);
}
