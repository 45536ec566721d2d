/* What holds a floating body back: its moorings and its damping. */
#include "base/heap.h"
#include "base/vector.h"
#include "case/bodies.h"
#include "case/resolve.h"
#include "physics/time_step.h"

/* The greatest (angular frequency x step)^2 and rate of decay x step. Contact takes the rest of the stable range. */
static const double MAX_RINGING = 0.25, MAX_DECAY = 0.25;

static spume_status add_mooring(const case_document *document, simulation_case *setup, mooring_entry *entry) {
  const config_setting_t *setting = entry->head.setting;
  TRY(case_find_body(document, setup, setting, "body", entry->body, &entry->number));
  body_spec *body = &setup->bodies[entry->number];
  floating_spec *spec = &body->floating;
  if (!body->is_floating)
    return document_fail(document, setting, "body",
                         "\"%s\" has a motion, which no line can change. Name a floating shape", entry->body);
  spec->moorings = heap_resize(spec->moorings, spec->mooring_count + 1, sizeof *spec->moorings);
  mooring_spec *line = &spec->moorings[spec->mooring_count++];
  *line = (mooring_spec){
      .name = heap_copy_text(entry->head.name), .stiffness = entry->stiffness, .damping = entry->damping};
  vector_between(body->reference, entry->anchor, line->anchor);
  if (!isnan(entry->fairlead[0])) vector_between(body->reference, entry->fairlead, line->arm);
  if (vector_length(line->arm) > 2 * spec->radius)
    return document_fail(document, setting, "fairlead",
                         "this is %.4g m from the centre of \"%s\", which reaches only %.4g m. Give the point on the "
                         "body, where it starts",
                         vector_length(line->arm), body->name, spec->radius);
  double along[3];
  vector_between(line->arm, line->anchor, along);
  line->rest_length = isnan(entry->rest_length) ? vector_length(along) : entry->rest_length;
  return SPUME_OK;
}

spume_status resolve_moorings(const case_document *document, case_draft *draft) {
  mooring_entry *entries = draft->moorings.entries;
  for (size_t index = 0; index < draft->moorings.count; index++)
    TRY(add_mooring(document, &draft->setup, &entries[index]));
  return SPUME_OK;
}

/* Adds `value` x `rate` to what is used of `most`. */
static spume_status check_share(const case_document *document, const entry_head *entry, const char *key, double value,
                                double rate, double most, double *used) {
  const double allowed = (most - *used) / rate;
  *used += value * rate;
  if (value <= allowed) return SPUME_OK;
  return document_fail(
      document, entry->setting, key,
      "%g would move the body faster than a time step can follow. Give at most %.3g, or lower time.cfl", value,
      0.995 * allowed);
}

spume_status check_restraints(const case_document *document, const case_draft *draft, size_t shape) {
  const entry_head *head = &((const shape_entry *)draft->shapes.entries)[shape].head;
  const floating_spec *body = &case_body_of(&draft->setup, shape)->floating;
  const double dt = time_step_choose(&draft->setup.model, &(flow_extremes){0});
  double ringing = 0, decay = 0, turning = 0;
  for (int axis = 0; axis < 3; axis++) {
    double spin[3];
    inertia_spin(&body->inertia, (bool[]){true, true, true}, (double[]){axis == 0, axis == 1, axis == 2}, spin);
    turning += spin[axis];
  }
  TRY(check_share(document, head, "linear_damping", body->linear_damping, dt / body->mass, MAX_DECAY, &decay));
  TRY(check_share(document, head, "angular_damping", body->angular_damping, dt * turning, MAX_DECAY, &decay));
  const mooring_entry *entry = draft->moorings.entries;
  for (const mooring_spec *line = body->moorings; line < body->moorings + body->mooring_count; line++, entry++) {
    while (entry->number != draft->setup.shape_bodies[shape]) entry++;
    const double rate = dt * floating_mobility(body, line->arm);
    TRY(check_share(document, &entry->head, "stiffness", line->stiffness, dt * rate, MAX_RINGING, &ringing));
    TRY(check_share(document, &entry->head, "damping", line->damping, rate, MAX_DECAY, &decay));
  }
  return SPUME_OK;
}
