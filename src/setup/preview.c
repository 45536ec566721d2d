#include "setup/preview.h"

#include "base/log.h"
#include "base/text.h"
#include "base/vector.h"
#include "case/sections/shape_hints.h"
#include "geometry/lattice/stack.h"
#include "geometry/mesh/lattice_mesh.h"
#include "setup/placement.h"
#include "setup/sensor_points.h"

#include <stdlib.h>

enum { MAX_SAMPLED_ROWS = 200 }; /* across each side of a mesh */

static hint_text bounds_text(const scene_geometry *geometry, const shape_spec *shape) {
  double min[3], max[3];
  shape_nominal_bounds(shape, geometry->dimensions, min, max);
  return span_text(min, max, geometry->dimensions);
}

void preview_describe(const simulation_case *setup, const uint64_t *shape_particles, log_function *log) {
  const scene_geometry *geometry = &setup->geometry;
  for (size_t s = 0; s < geometry->shape_count; s++) {
    if (geometry->shapes[s].role == ROLE_VOID) continue;
    const uint64_t count = shape_particles[s];
    log("%s: %s %s particles, %.6g %s, within %s", shape_label(geometry, s).text, text_count(count).text,
        geometry->shapes[s].role == ROLE_FLUID ? "fluid" : "wall",
        (double)count * pow(geometry->deltap, geometry->dimensions), geometry->dimensions == 3 ? "m3" : "m2",
        bounds_text(geometry, &geometry->shapes[s]).text);
  }
  double *beds = sensor_gauge_beds(setup);
  for (size_t g = 0; g < setup->gauge_count; g++)
    log("gauge \"%s\": its bed is at z = %.7g", setup->gauges[g].name, beds[g]);
  free(beds);
}

/* In spacings, between faces that a row meets squarely: one that grazes a corner says nothing of a thickness. */
static double thinnest_on_row(const lattice_mesh *mesh, const double through[3], int axis) {
  size_t count;
  mesh_crossing *crossings = mesh_crossings(mesh, through, axis, &count);
  double thinnest = INFINITY;
  for (size_t c = 0; c + 1 < count; c++) {
    double *in = crossings[c].normal, *out = crossings[c + 1].normal;
    if (crossings[c].winding == 0 || crossings[c + 1].winding != 0 || (c > 0 && crossings[c - 1].winding != 0))
      continue;
    vector_normalize(in), vector_normalize(out);
    if (fabs(vector_dot(in, out)) > 0.95 && fabs(in[axis]) > 0.5)
      thinnest = fmin(thinnest, (crossings[c + 1].at - crossings[c].at) * fabs(in[axis]));
  }
  free(crossings);
  return thinnest;
}

static double thinnest_of_mesh(const shape_sites *shape) {
  const scene_geometry *geometry = shape->geometry;
  double low[3], size[3], thinnest = INFINITY;
  for (int axis = 0; axis < 3; axis++) {
    low[axis] = (shape->spec->min[axis] - geometry->origin[axis]) / geometry->deltap - 0.5;
    size[axis] = (shape->spec->max[axis] - shape->spec->min[axis]) / geometry->deltap;
  }
  if (geometry->dimensions == 2) low[1] = size[1] = 0;
  for (int axis = 0; axis < 3; axis += geometry->dimensions == 2 ? 2 : 1) {
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    const int rows_u = (int)fmin(2 * size[u] + 1, MAX_SAMPLED_ROWS),
              rows_v = (int)fmin(2 * size[v] + 1, MAX_SAMPLED_ROWS);
    for (int i = 0; i < rows_u; i++)
      for (int j = 0; j < rows_v; j++) {
        double through[3] = {0};
        through[u] = low[u] + size[u] * (i + 0.5) / rows_u;
        through[v] = low[v] + size[v] * (j + 0.5) / rows_v;
        thinnest = fmin(thinnest, thinnest_on_row(shape->spec->mesh, through, axis));
      }
  }
  return thinnest * geometry->deltap;
}

/* In metres; infinite for a shape that is made of whole layers. */
static double thinnest_part(const shape_sites *shape) {
  const shape_spec *spec = shape->spec;
  double side[3];
  if (spec->fill == FILL_OUTSIDE) return INFINITY;
  switch (spec->kind) {
  case SHAPE_BOX:
    vector_between(spec->min, spec->max, side);
    return fmin(fmin(side[0], side[2]), shape->geometry->dimensions == 3 ? side[1] : INFINITY);
  case SHAPE_SPHERE: return 2 * spec->radius;
  case SHAPE_TORUS: return 2 * spec->tube_radius;
  case SHAPE_CYLINDER:
  case SHAPE_CONE:
    vector_between(spec->base, spec->top, side);
    return fmin(2 * fmax(spec->radius, spec->top_radius), vector_length(side));
  case SHAPE_MESH: return spec->thickness > 0 ? spec->thickness : thinnest_of_mesh(shape);
  default: return INFINITY;
  }
}

static void warn_if_thin(const simulation_case *setup, const scene_sites *scene, size_t shape) {
  const double thinnest = thinnest_part(&scene->shapes[shape]), spacing = setup->model.deltap;
  if (thinnest >= spacing * (1 - 1e-4)) return;
  log_warning("thin_shape",
              "%s: %s is only %.3g m thick in places, less than the spacing of %.3g m, so it may have holes there or "
              "be missing. Thicken it, or use a finer spacing.",
              setup->path, shape_label(&setup->geometry, shape).text, thinnest, spacing);
}

/* Whether all sites within a spacing are a wall's, as one on a wall's face reads the water beside it. */
static bool is_buried(const simulation_case *setup, const scene_sites *scene, const double position[3]) {
  const scene_geometry *geometry = &setup->geometry;
  column_stack stack = {.scene = scene};
  bool is_inside = true;
  for (int corner = 0; corner < 8 && is_inside; corner++) {
    int64_t site[3];
    for (int a = 0; a < 3; a++) site[a] = site_at_or_past(geometry, a, position[a]) - (corner >> a & 1);
    if (geometry->dimensions == 2) site[1] = 0;
    stack_find_walls(&stack, site[0], site[1]);
    is_inside = run_list_holds(&stack.walls, site[2]) || site[2] < stack_ground(scene, site[0], site[1]);
  }
  stack_release(&stack);
  return is_inside;
}

static void warn_of_buried_probes(const simulation_case *setup, const scene_sites *scene) {
  for (const sensor_spec *probe = setup->probes; probe < setup->probes + setup->probe_count; probe++)
    if (is_buried(setup, scene, probe->position))
      log_warning(
          "buried_sensor",
          "%s: the probe \"%s\" is inside a wall, where it reads little or nothing. Move it to the wall's face.",
          setup->path, probe->name);
}

static void warn_of_buried_gauges(const simulation_case *setup, const scene_sites *scene) {
  const double top = setup->geometry.origin[2] + ((double)scene->bounds.end[2] - 0.5) * setup->model.deltap;
  for (const sensor_spec *gauge = setup->gauges; gauge < setup->gauges + setup->gauge_count; gauge++)
    if (sensor_bed_in(setup, scene, gauge->position) > top)
      log_warning("buried_sensor",
                  "%s: the gauge \"%s\" stands inside a wall, and reads only water on top of that. Move it into the "
                  "open.",
                  setup->path, gauge->name);
}

void preview_warn(const simulation_case *setup) {
  scene_sites scene = period_scene_make(setup);
  for (size_t s = 0; s < scene.shape_count; s++) warn_if_thin(setup, &scene, s);
  warn_of_buried_probes(setup, &scene);
  warn_of_buried_gauges(setup, &scene);
  scene_sites_release(&scene);
}
