#include "case/sections/moorings.h"

#include "base/heap.h"
#include "base/vector.h"
#include "case/sections/bodies.h"
#include "case/sections/rows.h"
#include "physics/time_step.h"

#define MOORING(field) offsetof(mooring_entry, field)

const key_spec MOORING_KEYS[] = {
    {"name", KEY_NAME, NAME, .help = "what --set and bodies.csv call the line"},
    {"body", KEY_NAME, MOORING(body), "the floating shape that it holds", REQUIRED},
    {"anchor", KEY_VECTOR, MOORING(anchor), "the fixed end, m", REQUIRED, ANYWHERE},
    {"fairlead", KEY_VECTOR, MOORING(fairlead), "where the end on the body starts, m", OPTIONAL, ANYWHERE},
    {"stiffness", KEY_NUMBER, MOORING(stiffness), "the tension per metre of stretch, N/m", REQUIRED,
     RANGE(1e-30, 1e30)},
    {"rest_length", KEY_NUMBER, MOORING(rest_length), "the length under which it is slack, m", OPTIONAL, RANGE(0, 1e9)},
    {"damping", KEY_NUMBER, MOORING(damping), "the tension per rate of stretch, N s/m", RANGE(0, 1e30)},
    {0}};

/* The greatest (angular frequency x step)^2 and rate of decay x step. Contact takes the rest of the stable range. */
static const double MAX_RINGING = 0.25, MAX_DECAY = 0.25;

static spume_status add_mooring(simulation_case *setup, mooring_entry *entry) {
  const config_setting_t *setting = entry->head.setting;
  TRY(case_find_body(setup, setting, "body", entry->body, &entry->number));
  body_spec *body = &setup->bodies[entry->number];
  floating_spec *spec = &body->floating;
  if (!body->is_floating)
    return setting_fail(setting, "body", "\"%s\" has a motion, which no line can change. Name a floating shape",
                        entry->body);
  spec->moorings = heap_resize(spec->moorings, spec->mooring_count + 1, sizeof *spec->moorings);
  mooring_spec *line = &spec->moorings[spec->mooring_count++];
  *line = (mooring_spec){
      .name = heap_copy_text(entry->head.name), .stiffness = entry->stiffness, .damping = entry->damping};
  vector_between(body->reference, entry->anchor, line->anchor);
  if (!isnan(entry->fairlead[0])) vector_between(body->reference, entry->fairlead, line->arm);
  if (vector_length(line->arm) > 2 * spec->radius)
    return setting_fail(setting, "fairlead",
                        "this is %.4g m from the centre of \"%s\", which reaches only %.4g m. Give the point on the "
                        "body, where it starts",
                        vector_length(line->arm), body->name, spec->radius);
  double along[3];
  vector_between(line->arm, line->anchor, along);
  line->rest_length = isnan(entry->rest_length) ? vector_length(along) : entry->rest_length;
  return SPUME_OK;
}

spume_status resolve_moorings(parsed_case *parsed) {
  for (size_t index = 0; index < parsed->mooring_count; index++)
    TRY(add_mooring(&parsed->setup, &parsed->moorings[index]));
  return SPUME_OK;
}

/* Adds `value` x `rate` to what is used of `most`. */
static spume_status check_share(const entry_head *entry, const char *key, double value, double rate, double most,
                                double *used) {
  const double allowed = (most - *used) / rate;
  *used += value * rate;
  if (value <= allowed) return SPUME_OK;
  return setting_fail(entry->setting, key,
                      "%g would move the body faster than a time step can follow. Give at most %.3g, or lower time.cfl",
                      value, 0.995 * allowed);
}

static spume_status check_body(const parsed_case *parsed, size_t shape) {
  const entry_head *head = &parsed->shapes[shape].head;
  const floating_spec *body = &case_body_of(&parsed->setup, shape)->floating;
  const double dt = time_step_choose(&parsed->setup.model, &(flow_extremes){0});
  double ringing = 0, decay = 0, turning = 0;
  for (int axis = 0; axis < 3; axis++) {
    double spin[3];
    inertia_spin(&body->inertia, (bool[]){true, true, true}, (double[]){axis == 0, axis == 1, axis == 2}, spin);
    turning += spin[axis];
  }
  TRY(check_share(head, "linear_damping", body->linear_damping, dt / body->mass, MAX_DECAY, &decay));
  TRY(check_share(head, "angular_damping", body->angular_damping, dt * turning, MAX_DECAY, &decay));
  const mooring_entry *entry = parsed->moorings;
  for (const mooring_spec *line = body->moorings; line < body->moorings + body->mooring_count; line++, entry++) {
    while (entry->number != parsed->setup.shape_bodies[shape]) entry++;
    const double rate = dt * floating_mobility(body, line->arm);
    TRY(check_share(&entry->head, "stiffness", line->stiffness, dt * rate, MAX_RINGING, &ringing));
    TRY(check_share(&entry->head, "damping", line->damping, rate, MAX_DECAY, &decay));
  }
  return SPUME_OK;
}

spume_status check_restraints(const parsed_case *parsed) {
  for (size_t shape = 0; shape < parsed->shape_count; shape++)
    if (shape_entry_starts_body(&parsed->shapes[shape])) TRY(check_body(parsed, shape));
  return SPUME_OK;
}
