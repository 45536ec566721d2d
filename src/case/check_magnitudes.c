/* Values that are each within their range, but orders of magnitude from the rest of the case. */
#include "base/vector.h"
#include "case/flow_scales.h"
#include "case/resolve.h"
#include "physics/time_step.h"

#include <math.h>
#include <string.h>

static const double GREATEST_MACH = 100;
static const double MAX_STEPS = 1e11;                         /* months at the fastest */
static const double SHORTEST_STEP = 1e-6, LONGEST_STEP = 1e3; /* in the steps that the sound speed asks for */

/* The model numbers only the fluids that a shape names. */
static const config_setting_t *setting_of_fluid(const case_draft *draft, int fluid) {
  const shape_spec *shapes = draft->setup.geometry.shapes;
  size_t shape = 0;
  while (shapes[shape].role != ROLE_FLUID || shapes[shape].fluid != fluid) shape++;
  const fluid_entry *entry = draft->fluids.entries;
  while (strcasecmp(entry->head.name, ((const shape_entry *)draft->shapes.entries)[shape].fluid) != 0) entry++;
  return entry->head.setting;
}

static spume_status check_sound_speeds(const case_document *document, const case_draft *draft) {
  const physics_model *model = &draft->setup.model;
  const double speed = flow_default_sound_speed(&draft->setup) / 10;
  for (int fluid = 0; fluid < model->fluid_count; fluid++)
    if (speed > GREATEST_MACH * model->fluids[fluid].sound_speed)
      return document_fail(document, setting_of_fluid(draft, fluid), "sound_speed",
                           "%g m/s is far under the %.3g m/s that the flow can reach. Give about ten times that, or "
                           "remove it",
                           model->fluids[fluid].sound_speed, speed);
  return SPUME_OK;
}

static spume_status check_step(const case_document *document, const case_draft *draft) {
  const physics_model *model = &draft->setup.model;
  const double step = time_step_choose(model, &(flow_extremes){0}), end = draft->setup.end_time;
  const double acoustic = time_step_cfl(model) * model->h_over_dp * model->deltap / model_sound_speed(model);
  const bool never_ends = step < SHORTEST_STEP * acoustic && end > MAX_STEPS * step;
  if (!never_ends && (step <= end || step <= LONGEST_STEP * acoustic)) return SPUME_OK;
  if (model->fixed_dt > 0)
    return document_fail(document, config_setting_get_member(document_root(document), "time"), "dt",
                         "%g s would make %.3g steps of the run, where the sound speed asks for steps of %.3g s. Give "
                         "about that, or 0 to let it adapt",
                         step, end / step, acoustic);
  int thickest = 0;
  for (int fluid = 1; fluid < model->fluid_count; fluid++)
    if (model_viscosity_bound(model, fluid) > model_viscosity_bound(model, thickest)) thickest = fluid;
  return document_fail(document, setting_of_fluid(draft, thickest), NULL,
                       "a viscosity of up to %.3g m^2/s allows steps of %.3g s, so the run would take %.3g of them. "
                       "Check the units%s",
                       model_viscosity_bound(model, thickest), step, end / step,
                       model->fluids[thickest].is_non_newtonian ? ", or set max_viscosity" : "");
}

/* The same limit as on the pressure at the start. */
static spume_status check_outlets(const case_document *document, const case_draft *draft) {
  const simulation_case *setup = &draft->setup;
  const fluid_properties *densest = &setup->model.fluids[model_wall_fluid(&setup->model)];
  const zone_entry *entry = draft->zones[ZONE_OUTLET].entries;
  for (const zone_spec *zone = setup->zones; zone < setup->zones + setup->zone_count; zone++) {
    if (zone->kind != ZONE_OUTLET) continue;
    const double setting = zone_setting_greatest(&zone->setting), bottom = fmax(zone->min[2], setup->domain_min[2]);
    const double pressure =
        zone->has_level ? densest->density * vector_length(setup->model.gravity) * (setting - bottom) : setting;
    if (pressure > 0 && model_density_deviation_at(densest, pressure) > 1)
      return document_fail(document, entry->head.setting, zone->has_level ? "level" : "pressure",
                           "this asks for %.3g Pa, which would more than double the fluid's density. Check the units, "
                           "or raise sound_speed",
                           pressure);
    entry++;
  }
  return SPUME_OK;
}

spume_status check_magnitudes(const case_document *document, const case_draft *draft) {
  TRY(check_sound_speeds(document, draft));
  TRY(check_step(document, draft));
  return check_outlets(document, draft);
}
