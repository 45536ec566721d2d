#include "setup/shape_warnings.h"

#include "base/log.h"
#include "case/shape_hints.h"
#include "geometry/cloud.h"
#include "geometry/mesh.h"
#include "geometry/stack.h"

#include <math.h>

static const double NOTABLE_HOLE_SHARE = 0.05, SPACING_TOLERANCE = 0.2;

static bool is_free(column_stack *stack, const int64_t column[2], int64_t k) {
  stack_find_walls(stack, column[0], column[1]);
  return !run_list_holds(&stack->walls, k);
}

/* Finds a column on one side of the lake's bounds that is wet at the surface, with no wall beyond it. */
static bool find_open_edge(column_stack *stack, const shape_sites *lake, int axis, int side, int64_t column[2]) {
  const site_box *bounds = &lake->bounds;
  const int64_t top = bounds->end[2] - 1;
  column[axis] = side ? bounds->end[axis] - 1 : bounds->first[axis];
  for (column[!axis] = bounds->first[!axis]; column[!axis] < bounds->end[!axis]; column[!axis]++) {
    const int64_t ground = stack_ground(stack->scene, column[0], column[1]);
    int64_t beyond[2] = {column[0], column[1]};
    beyond[axis] += side ? 1 : -1;
    if (ground > -FAR_SITE && ground <= top && is_free(stack, column, top) && is_free(stack, beyond, top)) return true;
  }
  return false;
}

static void warn_of_open_edge(const simulation_case *setup, const scene_sites *scene, size_t shape) {
  const scene_geometry *geometry = &setup->geometry;
  const shape_sites *lake = &scene->shapes[shape];
  column_stack stack = {.scene = scene};
  int64_t column[2];
  bool is_found = false;
  for (int way = 0; way < 2 * (geometry->dimensions - 1) && !is_found; way++)
    is_found = !lake->spec->open[way / 2][way % 2] && !setup->model.periodic[way / 2] &&
               find_open_edge(&stack, lake, way / 2, way % 2, column);
  stack_release(&stack);
  if (!is_found) return;
  double spot[2];
  for (int a = 0; a < 2; a++) spot[a] = geometry->origin[a] + ((double)column[a] + 0.5) * geometry->deltap;
  log_warning("open_lake",
              "%s: the lake %s reaches the edge of the terrain at %s, and will run off there. Lower its level, give "
              "the terrain a rim, or fill it from a point.",
              setup->path, shape_label(geometry, shape).text, spot_text(spot, geometry->dimensions).text);
}

void shape_warnings_log(const simulation_case *setup, const scene_sites *scene) {
  const scene_geometry *geometry = &setup->geometry;
  const hint_scales scales = hint_scales_of(setup);
  for (size_t s = 0; s < geometry->shape_count; s++) {
    const shape_spec *shape = &geometry->shapes[s];
    const hint_text hint = shape_hint(geometry, &scales, s);
    if (hint.text[0]) log_warning("shape_units", "%s: %s.", setup->path, hint.text);
    if (shape->mesh && shape->mesh->hole_share > NOTABLE_HOLE_SHARE)
      log_warning("mesh_holes",
                  "%s: the mesh of %s has holes of %.0f%% of its area, which were closed to make a solid. For a thin "
                  "wall along its surface, give it a thickness.",
                  setup->path, shape_label(geometry, s).text, 100 * shape->mesh->hole_share);
    if (shape->cloud && fabs(shape->cloud->spacing - 1) > SPACING_TOLERANCE)
      log_warning("particle_spacing",
                  "%s: the particles of %s are %.4g m apart, but deltap, which sets their mass, is %.4g m. Unless they "
                  "are disordered, make the two agree.",
                  setup->path, shape_label(geometry, s).text, shape->cloud->spacing * geometry->deltap,
                  geometry->deltap);
    if (shape_slides_across(shape, geometry->dimensions))
      log_warning("wall_velocity",
                  "%s: the velocity of %s points across its face. A wall's velocity only makes its surface slide, so "
                  "it will stay in place and pump the water. To move it, use motion.",
                  setup->path, shape_label(geometry, s).text);
    if (shape->kind == SHAPE_LAKE && !shape->lake) warn_of_open_edge(setup, scene, s);
  }
}
