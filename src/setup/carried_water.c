#include "setup/carried_water.h"

#include "base/hash.h"
#include "base/vector.h"
#include "geometry/lattice/lookup.h"
#include "geometry/shapes/padding.h"
#include "geometry/thin/true_mass.h"
#include "particles/particle.h"

#include <stdlib.h>

enum { REACH = 2, SIDE = 2 * REACH + 1, AROUND = SIDE * SIDE * SIDE, MAX_MEASURED_SITES = 4000 };
static const double SUPPORT = 2.8, MAX_SCALE = 2;

typedef struct {
  const scene_geometry *geometry;
  const chord_finder *solids;
  site_lookup sites;
  site_box period; /* a wall that ends with it has no wet end there */
  uint32_t shape;
  int64_t steps[AROUND][3];
  double weights[AROUND]; /* the standard scheme's F. The area hardly depends on the kernel */
} area_survey;

static void weigh_steps(area_survey *survey) {
  double moment = 0;
  for (int n = 0; n < AROUND; n++) {
    int64_t *step = survey->steps[n];
    step[0] = n / (SIDE * SIDE) - REACH, step[1] = n / SIDE % SIDE - REACH, step[2] = n % SIDE - REACH;
    const double distance = vector_length((double[]){(double)step[0], (double)step[1], (double)step[2]});
    const bool counts = distance > 0 && distance < SUPPORT && (!step[1] || survey->geometry->dimensions == 3);
    survey->weights[n] = counts ? pow(1 - distance / SUPPORT, 3) : 0;
    moment += survey->weights[n] * (double)(step[0] * step[0]);
  }
  for (int n = 0; n < AROUND; n++) survey->weights[n] /= moment;
}

static void step_from(const area_survey *survey, const int64_t site[3], int n, int64_t next[3]) {
  for (int a = 0; a < 3; a++) next[a] = site[a] + survey->steps[n][a];
}

static bool can_be_wet(area_survey *survey, const int64_t site[3]) {
  if (!site_box_holds(&survey->period, site)) return false;
  const site_span *span = lookup_site(&survey->sites, site);
  return !span || survey->geometry->shapes[span->shape].role != ROLE_WALL ||
         !chord_finder_joins(survey->solids, survey->shape, span->shape);
}

/* In the classic scheme each wall particle measures its own wetted area, and an inner one would take that of either
 * face. */
static double depth_at(const scene_geometry *geometry, const padded_site *padded) {
  return geometry->has_wall_volumes || fminf(padded->to_face[0], padded->to_face[1]) <= 1 ? padded->depth : 0;
}

/* What kernels/classic/wall_loads.h would find for a particle under water. */
static double carried_by_wall(area_survey *survey, const padded_site *padded) {
  double normal[3] = {0};
  for (int n = 0; n < AROUND; n++) {
    int64_t near[3];
    step_from(survey, padded->site, n, near);
    if (survey->weights[n] == 0 || !can_be_wet(survey, near)) continue;
    for (int a = 0; a < 3; a++) normal[a] += survey->weights[n] * (double)survey->steps[n][a];
  }
  return 2 * vector_length(normal) * depth_at(survey->geometry, padded);
}

/* What kernels/standard/wall_loads.h would find for fluid at a site, if the nearest padded site is `own`. */
static double carried_by_fluid(const area_survey *survey, const int64_t site[3], const padded_site *own) {
  double normal[3] = {0}, greatest = 0;
  const padded_site *nearest = NULL;
  for (int n = 0; n < AROUND; n++) {
    int64_t near[3];
    step_from(survey, site, n, near);
    const padded_site *padded =
        survey->weights[n] > 0 ? padding_find(survey->geometry->shapes[survey->shape].padding, near) : NULL;
    if (!padded) continue;
    if (survey->weights[n] > greatest) greatest = survey->weights[n], nearest = padded;
    if (nearest != own &&
        greatest > survey->weights[AROUND / 2 + ((own->site[0] - site[0]) * SIDE + own->site[1] - site[1]) * SIDE +
                                   own->site[2] - site[2]])
      return 0;
    for (int a = 0; a < 3; a++) normal[a] += survey->weights[n] * (double)survey->steps[n][a];
  }
  return nearest == own ? 2 * vector_length(normal) * own->depth : 0;
}

static double carried_at(area_survey *survey, const padded_site *padded) {
  if (!survey->geometry->has_wall_volumes) return carried_by_wall(survey, padded);
  double volume = 0;
  for (int n = 0; n < AROUND && padded->depth > 0; n++) {
    int64_t near[3];
    step_from(survey, padded->site, n, near);
    if (survey->weights[n] > 0 && can_be_wet(survey, near)) volume += carried_by_fluid(survey, near, padded);
  }
  return volume;
}

/* A large shape is measured at a sample of its sites. */
static double measure_carried(area_survey *survey) {
  const shape_padding *padding = survey->geometry->shapes[survey->shape].padding;
  const size_t stride = padding->count / MAX_MEASURED_SITES + 1;
  double volume = 0, depths = 0, sampled_depths = 0;
  for (size_t n = 0; n < padding->count; n++) {
    const double depth = depth_at(survey->geometry, &padding->sites[n]);
    depths += depth;
    if (hash_add(0, n) % stride == 0) volume += carried_at(survey, &padding->sites[n]), sampled_depths += depth;
  }
  return sampled_depths > 0 ? volume * depths / sampled_depths : 0;
}

static double added_volume(const scene_sites *scene, site_fitter *fitter, chord_finder *finder, uint32_t shape) {
  mass_moments particles = mass_moments_about(&scene->shapes[shape].bounds), truth = particles;
  mass_moments_add_shape(&particles, scene, fitter, shape, 1);
  true_mass_add_shape(&truth, finder, shape, 1);
  return particles.volume - truth.volume;
}

double *carried_water_scales(const simulation_case *setup) {
  const scene_geometry *geometry = &setup->geometry;
  double *scales = heap_allocate(geometry->shape_count, sizeof *scales);
  bool has_padding = false;
  for (size_t s = 0; s < geometry->shape_count; s++) has_padding |= geometry->shapes[s].padding != NULL;
  if (!has_padding) return scales;
  scene_sites scene = scene_sites_make(geometry);
  site_fitter *fitter = fitter_make(&scene);
  chord_finder finder = chord_finder_make(geometry, setup->body_count ? setup->shape_bodies : NULL);
  area_survey survey = {
      .geometry = geometry, .solids = &finder, .sites.scene = &scene, .period = case_site_window(setup)};
  weigh_steps(&survey);
  for (; survey.shape < geometry->shape_count; survey.shape++) {
    const shape_spec *shape = &geometry->shapes[survey.shape];
    const double carried = shape->padding && shape->fill == FILL_SOLID ? measure_carried(&survey) : 0;
    const double scale = carried > 0 ? added_volume(&scene, fitter, &finder, survey.shape) / carried : 1;
    scales[survey.shape] = fmax(fmin(scale, MAX_SCALE), 0);
  }
  lookup_release(&survey.sites);
  chord_finder_release(&finder);
  fitter_release(fitter);
  scene_sites_release(&scene);
  return scales;
}

uint64_t carried_water_id_bits(const scene_geometry *geometry, const double *scales, uint32_t shape,
                               const int64_t site[3]) {
  const padded_site *padded = padding_find(geometry->shapes[shape].padding, site);
  if (!padded) return 0;
  const double steps = round(scales[shape] * depth_at(geometry, padded) * PADDING_STEPS);
  return (uint64_t)fmin(1 + steps, MAX_PADDING_CODE) << (ID_INDEX_BITS + ID_SHAPE_BITS);
}
