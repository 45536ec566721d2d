#include "base/heap.h"
#include "case/flow_scales.h"
#include "case/resolve.h"
#include "case/words.h"

#include <math.h>
#include <string.h>

static const double DEFAULT_REGULARIZATION = 100;

static spume_status find_fluid(const case_document *document, const entry_list *list, shape_entry *entry,
                               fluid_entry **found) {
  fluid_entry *fluids = list->entries;
  if (!entry->fluid) entry->fluid = heap_copy_text(fluids[0].head.name);
  word_search search = {.typed = entry->fluid};
  for (*found = fluids; *found < fluids + list->count; ++*found) {
    const char *name = (*found)->head.name;
    if (!name) return document_fail(document, (*found)->head.setting, NULL, "a fluid after the first needs a name");
    if (strcasecmp(name, entry->fluid) == 0) return SPUME_OK;
    word_offer(&search, name);
  }
  return REFUSE_KEY("fluid", "no entry of fluids is called \"%s\". %s", entry->fluid,
                    word_guess(&search, "Add it to that list").text);
}

/* Numbers the fluids that shapes use, in the order of the case. */
static spume_status number_fluids(const case_document *document, case_draft *draft, size_t used[MAX_FLUIDS]) {
  fluid_entry *fluids = draft->fluids.entries;
  shape_entry *entries = draft->shapes.entries;
  shape_spec *shapes = draft->setup.geometry.shapes;
  unsigned in_use = 0;
  for (size_t index = 0; index < draft->shapes.count; index++) {
    if (shapes[index].role != ROLE_FLUID) continue;
    fluid_entry *fluid;
    TRY(find_fluid(document, &draft->fluids, &entries[index], &fluid));
    shapes[index].fluid = (int)(fluid - fluids);
    in_use |= 1U << shapes[index].fluid;
  }
  for (size_t index = 0; index < draft->shapes.count; index++)
    shapes[index].fluid = __builtin_popcount(in_use & ((1U << shapes[index].fluid) - 1));
  for (size_t index = 0; index < draft->fluids.count; index++)
    if (in_use >> index & 1) used[draft->setup.model.fluid_count++] = index;
  if (in_use) return SPUME_OK;
  return document_fail(document, document_root(document), "geometry", "no shape has role = \"fluid\". Add one");
}

static spume_status check_law(const case_document *document, const fluid_entry *entry) {
  const fluid_properties *law = &entry->properties;
  if (!isnan(law->consistency) && law->kinematic_viscosity > 0)
    return REFUSE_KEY("consistency", "this and kinematic_viscosity both set the viscosity. Give only one");
  if (!law->is_non_newtonian && !(isnan(law->regularization) && isnan(law->max_viscosity)))
    return REFUSE_KEY(isnan(law->regularization) ? "max_viscosity" : "regularization",
                      "this has no effect without a yield_stress or a flow_index other than 1. Remove it");
  const double consistency = fmax(law->consistency, law->density * law->kinematic_viscosity);
  if (law->flow_index != 1 && consistency == 0)
    return REFUSE_KEY("flow_index", "this has no effect on a fluid with no viscosity. Add consistency, in Pa s^n");
  if (law->flow_index == 1 && law->max_viscosity <= consistency)
    return REFUSE_KEY(
        "max_viscosity",
        "%g Pa s is not above the fluid's least viscosity, %g Pa s, so yield_stress would have no effect. Raise it",
        law->max_viscosity, consistency);
  return SPUME_OK;
}

/* Leaves the entry with one way to state its viscosity, so that the resolved text passes the same checks. */
static spume_status resolve_law(const case_document *document, fluid_entry *entry) {
  fluid_properties *law = &entry->properties;
  law->is_non_newtonian = law->yield_stress > 0 || law->flow_index != 1;
  TRY(check_law(document, entry));
  if (law->is_non_newtonian) {
    if (isnan(law->regularization)) law->regularization = DEFAULT_REGULARIZATION;
    if (isnan(law->consistency)) law->consistency = law->density * law->kinematic_viscosity;
    law->kinematic_viscosity = 0;
  } else if (!isnan(law->consistency)) {
    law->kinematic_viscosity = law->consistency / law->density;
    law->consistency = NAN;
  }
  return SPUME_OK;
}

static void fill_model(physics_model *model, const fluid_entry *fluids, const size_t used[MAX_FLUIDS]) {
  for (int fluid = 0; fluid < model->fluid_count; fluid++) {
    fluid_properties *law = &model->fluids[fluid];
    *law = fluids[used[fluid]].properties;
    if (isnan(law->consistency)) law->consistency = law->density * law->kinematic_viscosity;
    if (isnan(law->regularization)) law->regularization = DEFAULT_REGULARIZATION;
    if (isnan(law->max_viscosity)) law->max_viscosity = 0;
  }
}

static spume_status resolve_sound_speeds(const case_document *document, case_draft *draft, fluid_entry *entry) {
  fluid_properties *densest = &entry->properties;
  if (isnan(densest->sound_speed)) densest->sound_speed = flow_default_sound_speed(&draft->setup);
  if (densest->sound_speed == 0)
    return REFUSE_KEY(NULL,
                      "with no initial velocity, and no gravity other than along a periodic axis, sound_speed has "
                      "no default. Set it to about 10 times the greatest speed that you expect");
  fluid_entry *fluids = draft->fluids.entries;
  for (size_t index = 0; index < draft->fluids.count; index++) {
    fluid_properties *law = &fluids[index].properties;
    /* The weight of the densest fluid then compresses a light one by at most a tenth. */
    if (isnan(law->sound_speed))
      law->sound_speed = densest->sound_speed * fmax(1, sqrt(0.05 * densest->density / law->density));
  }
  return SPUME_OK;
}

spume_status resolve_fluids(const case_document *document, case_draft *draft) {
  physics_model *model = &draft->setup.model;
  fluid_entry *fluids = draft->fluids.entries;
  size_t used[MAX_FLUIDS] = {0};
  TRY(number_fluids(document, draft, used));
  for (size_t index = 0; index < draft->fluids.count; index++) TRY(resolve_law(document, &fluids[index]));
  fill_model(model, fluids, used);
  TRY(resolve_sound_speeds(document, draft, &fluids[used[model_wall_fluid(model)]]));
  fill_model(model, fluids, used);
  return SPUME_OK;
}
