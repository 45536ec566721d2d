/* Shapes that hold more sites than ids can number, or than could be visited. */
#include "base/text.h"
#include "case/particle_limit.h"
#include "case/resolve.h"
#include "case/shape_hints.h"
#include "geometry/lattice/walk.h"

static const uint64_t MAX_SHAPE_SITES = UINT64_C(1) << SHAPE_SITE_BITS;
static const uint64_t MAX_TESTED_SITES = UINT64_C(1) << 35; /* some formulas of z must be asked about each one */

static spume_status check_shape(const case_document *document, const simulation_case *setup, const shape_entry *entry,
                                const shape_sites *sites) {
  const shape_spec *shape = sites->spec;
  const bool is_tested = shape->where && formula_uses(shape->where, VARIABLE_Z);
  const uint64_t limit = is_tested ? MAX_TESTED_SITES : MAX_SHAPE_SITES;
  if (shape->cloud || (shape->role == ROLE_VOID && !is_tested) || site_box_sites(&sites->bounds) <= (double)limit)
    return SPUME_OK;
  return REFUSE_KEY(NULL,
                    "at deltap = %g the bounds of this shape hold more lattice sites than the limit of %s%s. Use a "
                    "coarser deltap or a smaller geometry, and check that lengths are in metres%s",
                    setup->model.deltap, text_count(limit).text, is_tested ? " for a shape with where" : "",
                    shape_hint_for_case(setup).text);
}

spume_status case_refuse_particles(const simulation_case *setup, double particles) {
  return status_fail(SPUME_BAD_INPUT,
                     "%s: deltap = %g gives about %.3g particles, and the limit is %s. " COARSER_ADVICE, setup->path,
                     setup->geometry.deltap, particles, text_count(MAX_PARTICLES).text);
}

/* Floating bodies and inlets are walked while the case loads, which is before the survey could refuse it. */
static spume_status check_total(const case_draft *draft, scene_sites *scene) {
  const shape_entry *entries = draft->shapes.entries;
  bool is_walked = scene->has_floating;
  for (size_t s = 0; s < scene->shape_count; s++) {
    is_walked |= entries[s].shape.role == ROLE_INLET;
    if (scene->shapes[s].kind == SHAPE_LAKE) scene->shapes[s].bounds = (site_box){0}; /* not filled yet */
  }
  if (!is_walked || site_box_sites(&scene->bounds) <= (double)MAX_PARTICLES) return SPUME_OK;
  const scene_estimate estimate = scene_sites_estimate(scene);
  if (estimate.sure_sites <= (double)MAX_PARTICLES) return SPUME_OK;
  const spume_status status = case_refuse_particles(&draft->setup, estimate.sites);
  const hint_text hint = shape_hint_for_case(&draft->setup);
  return hint.text[0] ? status_fail(status, "%s%s.", status_message(), hint.text + 1) : status;
}

spume_status check_lattice(const case_document *document, const case_draft *draft) {
  const shape_entry *entries = draft->shapes.entries;
  const site_box window = case_site_window(&draft->setup);
  scene_sites scene = scene_sites_make_within(&draft->setup.geometry, &window);
  spume_status status = SPUME_OK;
  for (size_t shape = 0; shape < scene.shape_count && status == SPUME_OK; shape++)
    status = check_shape(document, &draft->setup, &entries[shape], &scene.shapes[shape]);
  if (status == SPUME_OK) status = check_total(draft, &scene);
  scene_sites_release(&scene);
  return status;
}
