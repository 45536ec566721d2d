/* Floating shapes into bodies: their parts, freedoms and start. resolve_mass.c weighs them. */
#include "case/bodies.h"
#include "case/resolve.h"
#include "case/rows.h"
#include "physics/time_step.h"

#include <string.h>

static const double MAX_LIGHTNESS = 2000; /* which makes the step 28 times shorter */

static spume_status resolve_freedoms(const case_document *document, shape_entry *entry, int dimensions,
                                     floating_spec *body) {
  floating_entry *typed = &entry->floating;
  const bool is_given = config_setting_get_member(entry->head.setting, "free");
  for (int k = 0; k < 6; k++) {
    const bool exists = dimensions == 3 || k % 2 == 0;
    if (typed->is_free[k] && !exists)
      return REFUSE_KEY("free", "a 2D case has no %s. Its bodies can be free in x, z and pitch", FREEDOMS[k]);
    if (!is_given) typed->is_free[k] = exists;
    if (!typed->is_free[k] && (k < 3 ? typed->velocity : typed->spin)[k % 3] != 0)
      return REFUSE_KEY(k < 3 ? "velocity" : "spin", "the body is not free in %s. Add that to free, or give 0 there",
                        FREEDOMS[k]);
  }
  for (int axis = 0; axis < 3; axis++) {
    body->can_translate[axis] = typed->is_free[axis];
    body->can_rotate[axis] = typed->is_free[3 + axis];
    body->velocity[axis] = typed->velocity[axis];
    body->spin[axis] = typed->spin[axis] * M_PI / 180;
  }
  if (dimensions == 2) body->spin[1] = 0 - body->spin[1]; /* anticlockwise with x to the right and z up */
  return SPUME_OK;
}

static spume_status add_body(const case_document *document, case_draft *draft, shape_entry *entry, size_t shape) {
  const floating_entry *typed = &entry->floating;
  if (isnan(typed->density) && isnan(typed->mass))
    return REFUSE_KEY(NULL, "a floating body needs density or mass. Add one, or join it to another with part_of");
  if (!isnan(typed->density) && !isnan(typed->mass))
    return REFUSE_KEY("mass", "density already gives the mass. Remove one of the two");
  body_spec *body;
  TRY(case_add_body(document, draft, shape, &body));
  body->is_floating = true;
  body->floating.linear_damping = typed->linear_damping;
  body->floating.angular_damping = typed->angular_damping;
  body->floating.friction = typed->friction;
  return resolve_freedoms(document, entry, draft->setup.model.dimensions, &body->floating);
}

static spume_status add_part(const case_document *document, case_draft *draft, const shape_entry *entry, size_t shape) {
  const shape_entry *entries = draft->shapes.entries, *whole = entries;
  const char *name = entry->floating.whole;
  while (whole < entry && !(whole->head.name && strcasecmp(whole->head.name, name) == 0)) whole++;
  if (whole == entry || whole->shape.role != ROLE_FLOATING)
    return REFUSE_KEY("part_of", "no floating shape before this one is called \"%s\". Name one that is listed earlier",
                      name);
  if (whole->floating.whole)
    return REFUSE_KEY("part_of", "\"%s\" is itself a part. Name its body, \"%s\"", name, whole->floating.whole);
  if (!isnan(whole->floating.mass) && !isnan(entry->floating.density))
    return REFUSE_KEY("density", "the mass of \"%s\" is that of all its parts. Remove this, or give that a density",
                      name);
  draft->setup.shape_bodies[shape] = draft->setup.shape_bodies[whole - entries];
  return SPUME_OK;
}

spume_status resolve_floating(const case_document *document, case_draft *draft) {
  shape_entry *entries = draft->shapes.entries;
  bool has_any = false;
  for (size_t shape = 0; shape < draft->shapes.count; shape++) {
    shape_entry *entry = &entries[shape];
    if (entry->shape.role != ROLE_FLOATING) continue;
    has_any = true;
    TRY(entry->floating.whole ? add_part(document, draft, entry, shape) : add_body(document, draft, entry, shape));
  }
  if (has_any) TRY(resolve_masses(document, draft));
  return resolve_moorings(document, draft);
}

/* A particle's arm is taken by the nearest image, so none may get farther than half a period from the centre. */
static spume_status check_period(const case_document *document, const shape_entry *entry, const simulation_case *setup,
                                 const body_spec *body, int axis) {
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

static spume_status shorten_step(const case_document *document, const shape_entry *entry, const floating_spec *body,
                                 physics_model *model) {
  const double density = model->fluids[model_wall_fluid(model)].density;
  const double added_mass_ratio = floating_added_mass_ratio(body, model->deltap, model->dimensions, density);
  if (added_mass_ratio <= model->added_mass_ratio) return SPUME_OK;
  if (added_mass_ratio > MAX_LIGHTNESS)
    return REFUSE_KEY(isnan(entry->floating.mass) ? "density" : "mass",
                      "the layer of fluid around this body has %.3g times its mass or inertia, and the limit is %g. "
                      "Check that these are in kg/m3, kg and kg m2, or lower deltap",
                      added_mass_ratio, MAX_LIGHTNESS);
  model->added_mass_ratio = added_mass_ratio;
  physics_model adaptive = *model;
  adaptive.fixed_dt = 0;
  const double dt = time_step_choose(&adaptive, &(flow_extremes){0});
  if (model->fixed_dt <= dt || time_step_cfl(model) == model->cfl) return SPUME_OK;
  return REFUSE_KEY(NULL, "this body is too light for a fixed step of %g s. Make time.dt at most %.3g s, or remove it",
                    model->fixed_dt, 0.995 * dt);
}

spume_status resolve_floating_limits(const case_document *document, case_draft *draft) {
  const shape_entry *entries = draft->shapes.entries;
  for (size_t shape = 0; shape < draft->shapes.count; shape++) {
    const shape_entry *entry = &entries[shape];
    if (!shape_entry_starts_body(entry)) continue;
    const body_spec *body = case_body_of(&draft->setup, shape);
    for (int axis = 0; axis < 3; axis++)
      if (draft->setup.model.periodic[axis]) TRY(check_period(document, entry, &draft->setup, body, axis));
    TRY(shorten_step(document, entry, &body->floating, &draft->setup.model));
  }
  for (size_t shape = 0; shape < draft->shapes.count; shape++)
    if (shape_entry_starts_body(&entries[shape])) TRY(check_restraints(document, draft, shape));
  return SPUME_OK;
}
