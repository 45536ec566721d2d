#include "case/sections/body_limits.h"

#include "case/sections/body_mass.h"
#include "physics/time_step.h"

static const double MAX_ADDED_MASS_RATIO = 2000; /* which makes the step 28 times shorter */

/* The greatest (angular frequency x step)^2 and rate of decay x step. */
static const double MAX_RINGING = 0.25, MAX_DECAY = 0.25;
static const double MAX_LINE_RINGING = 1; /* of lines with mass, which are damped */

/* The least is as short a step as the classic scheme takes for its lightest body. */
static const double CFL_REDUCTION = 0.9, MIN_DEFAULT_CFL = 0.01;

/* A particle's arm is taken by the nearest image, so none may get farther than half a period from the centre. */
static spume_status check_period(const shape_entry *entry, const simulation_case *setup, const body_spec *body,
                                 int axis) {
  const floating_spec *spec = &body->floating;
  const double low = setup->domain_min[axis], high = setup->domain_max[axis], slack = setup->model.deltap / 2;
  const double min = body->reference[axis] + spec->min[axis], max = body->reference[axis] + spec->max[axis];
  if (min < low - slack || max > high + slack)
    return REFUSE_KEY(NULL,
                      "this body spans %c = %.10g to %.10g, across a periodic face of the domain (%.10g to %.10g). "
                      "Start it inside; it may cross later",
                      'x' + axis, min, max, low, high);
  const int next = (axis + 1) % 3, last = (axis + 2) % 3;
  const bool swings = spec->can_rotate[next] || spec->can_rotate[last];
  const double reach = swings ? spec->radius : fmax(-spec->min[axis], spec->max[axis]);
  if (reach < (high - low) / 2 + slack) return SPUME_OK;
  return REFUSE_KEY(NULL,
                    "this body can reach %.4g m along %c from its centre of mass, which is more than half the period. "
                    "Lengthen the domain%s",
                    reach, 'x' + axis, swings ? ", or leave out of free the turns that swing it along that axis" : "");
}

static spume_status shorten_step(const shape_entry *entry, const floating_spec *body, physics_model *model) {
  const double density = model->fluids[model_wall_fluid(model)].density;
  const double added_mass_ratio = floating_added_mass_ratio(body, model->deltap, model->dimensions, density);
  if (added_mass_ratio <= model->added_mass_ratio) return SPUME_OK;
  if (added_mass_ratio > MAX_ADDED_MASS_RATIO)
    return REFUSE_KEY(isnan(entry->floating.mass) ? "density" : "mass",
                      "the layer of fluid around this body has %.3g times its mass or inertia, and the limit is %g. "
                      "Check that these are in kg/m3, kg and kg m2, or lower deltap",
                      added_mass_ratio, MAX_ADDED_MASS_RATIO);
  model->added_mass_ratio = added_mass_ratio;
  physics_model adaptive = *model;
  adaptive.fixed_dt = 0;
  const double dt = time_step_choose(&adaptive, &(flow_extremes){0});
  if (model->fixed_dt <= dt || time_step_cfl(model) == model->cfl) return SPUME_OK;
  return REFUSE_KEY(NULL, "this body is too light for a fixed step of %g s. Make time.dt at most %.3g s, or remove it",
                    model->fixed_dt, 0.995 * dt);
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

static double greatest_of(const double values[3]) { return fmax(fmax(values[0], values[1]), values[2]); }

/* Refuses a stiffness or a damping that the final time step cannot follow. */
static spume_status check_restraints(const parsed_case *parsed, size_t shape) {
  const entry_head *head = &parsed->shapes[shape].head;
  const floating_spec *body = &parsed->setup.bodies[parsed->setup.shape_bodies[shape]].floating;
  const double dt = time_step_choose(&parsed->setup.model, &(flow_extremes){0});
  double ringing = 0, decay = 0, turning = 0;
  for (int axis = 0; axis < 3; axis++) {
    double spin[3];
    inertia_spin(&body->inertia, (bool[]){true, true, true}, (double[]){axis == 0, axis == 1, axis == 2}, spin);
    turning += spin[axis];
  }
  TRY(check_share(head, "linear_damping", greatest_of(body->damping), dt / body->mass, MAX_DECAY, &decay));
  TRY(check_share(head, "angular_damping", greatest_of(body->damping + 3), dt * turning, MAX_DECAY, &decay));
  for (size_t k = 0; k < parsed->mooring_count; k++) {
    const mooring_entry *entry = &parsed->moorings[k];
    const mooring_spec *line = &parsed->setup.moorings[k];
    if (line->body != parsed->setup.shape_bodies[shape] || mooring_has_mass(line)) continue;
    const double rate = dt * floating_mobility(body, line->arm);
    TRY(check_share(&entry->head, "stiffness", line->stiffness, dt * rate, MAX_RINGING, &ringing));
    TRY(check_share(&entry->head, "damping", line->damping, rate, MAX_DECAY, &decay));
  }
  return SPUME_OK;
}

static spume_status check_all_restraints(const parsed_case *parsed) {
  for (size_t shape = 0; shape < parsed->shape_count; shape++)
    if (shape_entry_starts_body(&parsed->shapes[shape])) TRY(check_restraints(parsed, shape));
  return SPUME_OK;
}

/* The standard scheme's steps are long, so its default cfl gives way to a stiff mooring or a strong damper. */
static spume_status follow_restraints(parsed_case *parsed) {
  physics_model *model = &parsed->setup.model;
  const bool may_shorten = model->scheme == SCHEME_STANDARD && model->fixed_dt == 0 &&
                           !setting_member(setting_member(parsed->root, "time"), "cfl");
  spume_status status = check_all_restraints(parsed);
  while (status != SPUME_OK && may_shorten && model->cfl > MIN_DEFAULT_CFL) {
    model->cfl *= CFL_REDUCTION;
    parsed->setup.has_lowered_cfl = true;
    status = check_all_restraints(parsed);
  }
  return status;
}

/* A line with mass is seldom taut, so it yields to the step instead. A body's lines share what that can follow. */
static void soften_lines(simulation_case *setup) {
  const double dt = time_step_choose(&setup->model, &(flow_extremes){0});
  int counts[MAX_BODIES] = {0};
  mooring_spec *const end = setup->moorings + setup->mooring_count;
  for (const mooring_spec *line = setup->moorings; line < end; line++) counts[line->body] += mooring_has_mass(line);
  for (mooring_spec *line = setup->moorings; line < end; line++) {
    if (!mooring_has_mass(line)) continue;
    const body_spec *body = &setup->bodies[line->body];
    const double mobility = body->is_floating ? counts[line->body] * floating_mobility(&body->floating, line->arm) : 0;
    line_suit_step(&line->line, dt, mobility > 0 ? MAX_LINE_RINGING / (dt * dt * mobility) : INFINITY);
  }
}

spume_status resolve_floating_limits(parsed_case *parsed) {
  for (size_t shape = 0; shape < parsed->shape_count; shape++) {
    const shape_entry *entry = &parsed->shapes[shape];
    if (!shape_entry_starts_body(entry)) continue;
    const body_spec *body = case_body_of(&parsed->setup, shape);
    for (int axis = 0; axis < 3; axis++)
      if (parsed->setup.model.periodic[axis]) TRY(check_period(entry, &parsed->setup, body, axis));
    /* A thin body is light beside its particles, which only the classic scheme's step depends on. */
    if (parsed->setup.model.scheme == SCHEME_STANDARD && body_is_thickened(&parsed->setup, shape)) continue;
    TRY(shorten_step(entry, &body->floating, &parsed->setup.model));
  }
  TRY(follow_restraints(parsed));
  if (parsed->mooring_count) soften_lines(&parsed->setup);
  return SPUME_OK;
}
