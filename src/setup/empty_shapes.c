#include "setup/empty_shapes.h"

#include "base/log.h"
#include "case/shape_text.h"
#include "setup/period.h"

static bool has_sites_alone(const scene_sites *scene, size_t shape) {
  scene_sites alone = scene_sites_make_alone(scene, shape);
  const bool has_sites = scene_sites_estimate(&alone).sites > 0;
  scene_sites_release(&alone);
  return has_sites;
}

static const char *why_empty(const simulation_case *setup, const scene_sites *scene, size_t shape) {
  const shape_spec *spec = scene->shapes[shape].spec;
  if (spec->kind == SHAPE_LAKE) return "it is shallower than deltap, or other shapes take its space. Raise its level.";
  if (has_sites_alone(scene, shape) || (spec->cloud && !spec->where))
    return scene->terrains.count && spec->role == ROLE_FLUID
               ? "it lies under the terrain, or later shapes take all of its space. Raise it, or list it after them."
               : "later shapes take all of its space. List it after them, or move it.";
  if (spec->where) return "its formula, where, is true at none of its sites. Correct that.";
  if (spec->kind == SHAPE_PLANE)
    return "its surface misses its bounds, by default those of the other shapes. Move it, or set min and max.";
  return period_clipped_axis(setup, shape) >= 0
             ? "it has no lattice site within the period of the domain. Move it inside, or make it larger."
             : "it is thinner than deltap and falls between the lattice sites. Use a finer deltap, or make it larger.";
}

spume_status empty_shapes_refuse(const simulation_case *setup, const scene_sites *scene) {
  for (size_t s = 0; s < scene->shape_count; s++)
    if (scene->shapes[s].role == ROLE_FLUID)
      return status_fail(SPUME_BAD_INPUT, "%s: there is no fluid particle at deltap = %g. The fluid %s gets none: %s",
                         setup->path, setup->geometry.deltap, shape_label(&setup->geometry, s).text,
                         why_empty(setup, scene, s));
  return status_fail(SPUME_BAD_INPUT, "%s: there is no fluid particle. Add a shape with role = \"fluid\" to geometry.",
                     setup->path);
}

static void warn_of_empty_shapes(const simulation_case *setup, const scene_sites *scene, const case_survey *survey) {
  for (size_t s = 0; s < scene->shape_count; s++)
    if (scene->shapes[s].role != ROLE_VOID && !survey->shape_particles[s])
      log_warning("empty_shape", "%s: %s gets no particle at deltap = %g: %s", setup->path,
                  shape_label(&setup->geometry, s).text, setup->geometry.deltap, why_empty(setup, scene, s));
}

/* A wall may run past the seam, as a tank's layers do. */
static void warn_of_clipped_fluid(const simulation_case *setup, const case_survey *survey) {
  for (size_t s = 0; s < setup->geometry.shape_count; s++) {
    const int a = period_clipped_axis(setup, s);
    if (a >= 0 && setup->geometry.shapes[s].role == ROLE_FLUID && survey->shape_particles[s])
      log_warning("cut_fluid",
                  "%s: the fluid %s reaches outside the period along %c, %.10g to %.10g, and is cut off there. It does "
                  "not wrap: for that, add a shape on the other side.",
                  setup->path, shape_label(&setup->geometry, s).text, 'x' + a, setup->domain_min[a],
                  setup->domain_max[a]);
  }
}

void empty_shapes_warn(const simulation_case *setup, const scene_sites *scene, const case_survey *survey) {
  warn_of_empty_shapes(setup, scene, survey);
  warn_of_clipped_fluid(setup, survey);
}
