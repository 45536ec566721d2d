/* Keys that a case gives, but that the rest of it leaves with no effect. Those that are refused for that are among the
 * steps of resolving; these get a warning. */
#include "case/resolve.h"
#include "case/warning.h"
#include "geometry/lattice/fit.h"

#include <string.h>

typedef struct {
  const case_document *document;
  case_draft *draft;
} idle_search;

/* About the `key` of `group`, if that is given, or with NULL about the group itself. */
static void warn(const idle_search *search, const config_setting_t *group, const char *key, const char *text) {
  const config_setting_t *setting = key ? config_setting_get_member(group, key) : group;
  if (!setting || document_is_from_resolved_file(search->document, setting)) return;
  case_warn(search->document, &search->draft->setup, setting, NULL, "%s", text);
}

static void search_groups(const idle_search *search, bool has_wall) {
  const physics_model *model = &search->draft->setup.model;
  const config_setting_t *root = document_root(search->document), *sph = config_setting_get_member(root, "sph");
  if (model->fixed_dt > 0)
    warn(search, config_setting_get_member(root, "time"), "cfl",
         "this has no effect, as dt fixes the step. Remove one of the two");
  if (model->density_diffusion == DIFFUSION_NONE)
    warn(search, sph, "density_diffusion_coefficient",
         "this has no effect with density_diffusion = \"none\". Remove it, or choose a term");
  if (has_wall) return;
  const char *text = "this has no effect, as the case has no wall or floating shape. Remove it";
  warn(search, sph, "walls", text);
  warn(search, config_setting_get_member(root, "output"), "walls", text);
}

static bool is_in_use(const case_draft *draft, const fluid_entry *fluid) {
  const shape_entry *shapes = draft->shapes.entries;
  for (size_t shape = 0; shape < draft->shapes.count && fluid->head.name; shape++)
    if (shapes[shape].fluid && strcasecmp(shapes[shape].fluid, fluid->head.name) == 0) return true;
  return false;
}

static void search_fluids(const idle_search *search) {
  const fluid_entry *fluids = search->draft->fluids.entries;
  for (const fluid_entry *fluid = fluids; fluid < fluids + search->draft->fluids.count; fluid++)
    if (!is_in_use(search->draft, fluid))
      warn(search, fluid->head.setting, NULL,
           "this has no effect, as no shape is filled with it. Name it in a shape's fluid, or remove it");
}

/* A velocity across a face pumps the water, and has a warning of its own. */
static void search_sliding(const idle_search *search, const shape_entry *entry, const shape_spec *shape) {
  const physics_model *model = &search->draft->setup.model;
  if (resolve_has_shear_stress(model) || shape_slides_across(shape, model->dimensions)) return;
  warn(search, entry->head.setting, "velocity",
       model->artificial_viscosity > 0
           ? "only the artificial viscosity lets this wall drag the fluid. Give the fluid a kinematic_viscosity"
           : "this wall drags nothing, as the case has no viscosity of any kind. Give the fluid a kinematic_viscosity");
}

static void search_sinusoid(const idle_search *search, const motion_entry *motion) {
  if (!isnan(motion->angle_phase) && vector_length(motion->sizes) == 0)
    warn(search, motion->setting, "phase",
         "this has no effect, as the wall only turns, and angle_phase is the phase of that. Remove it");
}

static void search_freedoms(const idle_search *search, const shape_entry *entry) {
  const bool *is_free = entry->floating.is_free;
  if (!is_free[0] && !is_free[1] && !is_free[2])
    warn(search, entry->head.setting, "linear_damping",
         "this has no effect, as the body is not free to slide. Remove it, or add an axis to free");
  if (is_free[3] || is_free[4] || is_free[5]) return;
  const char *text = "this has no effect, as the body is not free to turn. Remove it, or add a turn to free";
  warn(search, entry->head.setting, "inertia", text);
  warn(search, entry->head.setting, "inertia_products", text);
  warn(search, entry->head.setting, "angular_damping", text);
}

void find_idle_keys(const case_document *document, case_draft *draft) {
  const idle_search search = {document, draft};
  const shape_entry *entries = draft->shapes.entries;
  bool has_wall = false;
  for (size_t index = 0; index < draft->shapes.count; index++) {
    const shape_entry *entry = &entries[index];
    const shape_spec *shape = &draft->setup.geometry.shapes[index];
    has_wall |= shape->role == ROLE_WALL;
    if (shape->is_stepped && !(has_wall && shape_may_slope(shape)))
      warn(&search, entry->head.setting, "stepped",
           "this has no effect, as no wall would be fitted to this shape's surface. Remove it");
    if (shape->role == ROLE_WALL && shape_has_velocity(shape)) search_sliding(&search, entry, shape);
    if (entry->motion.setting && entry->motion.type == MOTION_SINUSOIDAL) search_sinusoid(&search, &entry->motion);
    if (shape_entry_starts_body(entry)) search_freedoms(&search, entry);
  }
  search_fluids(&search);
  search_groups(&search, has_wall);
}
