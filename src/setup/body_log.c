#include "setup/body_log.h"

#include "base/log.h"
#include "case/shape_text.h"
#include "geometry/column.h"
#include "geometry/mass.h"
#include "physics/time_step.h"

#include <math.h>

enum { BODIES_ON_SCREEN = 8 };
static const double NOTABLE_ROUNDING = 0.05;

typedef struct {
  const simulation_case *setup;
  const shape_sites *shape;
  uint32_t body, other; /* the other shape that was last met */
  double sites;
  shape_column column;
} overlap_walk;

static void count_overlap(overlap_walk *walk, const column_patch *patch, const site_span *span) {
  for (int64_t i = patch->first[0]; i < patch->end[0]; i++)
    for (int64_t j = patch->first[1]; j < patch->end[1]; j++) {
      shape_column_find(&walk->column, walk->shape, i, j);
      run_list *runs = &walk->column.filled;
      run_list_clip(runs, (site_run){span->first, span->end});
      for (size_t r = 0; r < runs->count; r++) walk->sites += (double)(runs->items[r].end - runs->items[r].first);
      if (runs->count) walk->other = span->shape;
    }
}

static void find_overlap(void *context, const column_patch *patch) {
  overlap_walk *walk = context;
  const simulation_case *setup = walk->setup;
  for (const site_span *span = patch->spans; span < patch->spans + patch->span_count; span++)
    if (setup->geometry.shapes[span->shape].role == ROLE_WALL && setup->shape_bodies[span->shape] != walk->body)
      count_overlap(walk, patch, span);
}

/* Looks for solids in the shape's sites, in the scene without it. */
static void warn_of_overlap(const simulation_case *setup, const scene_sites *scene, size_t number) {
  const shape_sites shape = scene->shapes[number];
  overlap_walk walk = {.setup = setup, .shape = &shape, .body = setup->shape_bodies[number]};
  scene->shapes[number].bounds = (site_box){0};
  scene_sites_visit(scene, &shape.bounds, find_overlap, &walk);
  scene->shapes[number] = shape;
  shape_column_release(&walk.column);
  if (walk.sites == 0) return;
  log_warning("body_overlap",
              "%s: the floating %s overlaps %s at the start, by %.0f particles, which are cut out of the %s. Move them "
              "apart, unless that hole is meant.",
              setup->path, shape_label(&setup->geometry, number).text, shape_label(&setup->geometry, walk.other).text,
              walk.sites, walk.other < number ? "latter" : "former");
}

static void warn_of_rounding(const simulation_case *setup, const scene_sites *scene, size_t number) {
  const scene_geometry *geometry = &setup->geometry;
  const double stated = shape_stated_volume(&geometry->shapes[number], geometry->dimensions);
  if (isnan(stated)) return;
  scene_sites alone = scene_sites_make_alone(scene, number);
  mass_spread spread = spread_about(&alone.shapes->bounds);
  spread_add_shape(&spread, &alone, 0, 1);
  scene_sites_release(&alone);
  const double density_deviation = spread.count * pow(geometry->deltap, geometry->dimensions) / stated - 1;
  if (fabs(density_deviation) <= NOTABLE_ROUNDING) return;
  log_warning("body_volume",
              "%s: the particles of the floating %s fill %.1f%% %s than its volume. With a density, its mass is off by "
              "as much; with a mass, its draught is. Lower deltap, or make its sides whole spacings.",
              setup->path, shape_label(geometry, number).text, 100 * fabs(density_deviation),
              density_deviation > 0 ? "more" : "less");
}

static void log_body(const simulation_case *setup, const body_spec *body) {
  const floating_spec *spec = &body->floating;
  const int dimensions = setup->geometry.dimensions;
  const double volume = spec->particle_count * pow(setup->geometry.deltap, dimensions);
  (body < setup->bodies + BODIES_ON_SCREEN ? log_info : log_to_file)(
      "Body %s: %.0f particles, %.6g m%d, %.6g kg%s (%.5g kg/m3), centre of mass (%.9g, %.9g, %.9g) m, inertia (%.5g, "
      "%.5g, %.5g) kg m%s",
      body->name, spec->particle_count, volume, dimensions, spec->mass, dimensions == 2 ? "/m" : "",
      spec->mass / volume, body->reference[0], body->reference[1], body->reference[2],
      dimensions == 2 ? 0 : spec->inertia.at[0][0], spec->inertia.at[1][1],
      dimensions == 2 ? 0 : spec->inertia.at[2][2], dimensions == 2 ? "" : "2");
}

void body_log_masses(const simulation_case *setup) {
  for (size_t b = 0; b < setup->body_count; b++)
    if (setup->bodies[b].is_floating) log_body(setup, &setup->bodies[b]);
  const physics_model *model = &setup->model;
  if (model->fixed_dt == 0 && time_step_cfl(model) < model->cfl)
    log_info("Note: a floating body is light for this spacing, so time.cfl is %.3g in effect.", time_step_cfl(model));
}

void body_log_warnings(const simulation_case *setup, const scene_sites *scene) {
  for (size_t shape = 0; shape < scene->shape_count; shape++) {
    if (!setup->geometry.shapes[shape].floats) continue;
    warn_of_overlap(setup, scene, shape);
    warn_of_rounding(setup, scene, shape);
  }
}
