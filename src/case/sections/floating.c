#include "case/sections/floating.h"

#include "case/sections/bodies.h"
#include "case/sections/body_mass.h"
#include "case/sections/rows.h"

#include <string.h>

#define FLOATING(field) SHAPE(floating.field)
#define FOR_BODY FOR_ROLE(ROLE_FLOATING), .unless = "part_of"

const char *const FREEDOM_NAMES[] = {"x", "y", "z", "roll", "pitch", "yaw", NULL};

const key_spec FLOATING_KEYS[] = {
    {"part_of", KEY_NAME, FLOATING(parent), "the earlier floating shape that this is joined to",
     FOR_ROLE(ROLE_FLOATING)},
    {"density", KEY_NUMBER, FLOATING(density), "the shape's density, kg/m3", OPTIONAL, RANGE(1e-6, 1e9),
     FOR_ROLE(ROLE_FLOATING)},
    {"mass", KEY_NUMBER, FLOATING(mass), "the body's mass, kg", OPTIONAL, RANGE(1e-30, 1e30), FOR_BODY},
    {"center_of_mass", KEY_VECTOR, FLOATING(center), "where it starts, m", OPTIONAL, ANYWHERE, FOR_BODY},
    {"inertia", KEY_ANGLES, FLOATING(inertia), "the moments of inertia, kg m2", OPTIONAL, RANGE(1e-50, 1e50), FOR_BODY},
    {"inertia_products", KEY_VECTOR, FLOATING(products), "the tensor's yz, xz and xy entries, kg m2", OPTIONAL,
     RANGE(-1e50, 1e50), FOR_BODY},
    {"free", KEY_SUBSET, FLOATING(is_free), "the degrees of freedom", .choices = FREEDOM_NAMES, FOR_BODY},
    {"equilibrium", KEY_BOOLEAN, FLOATING(seeks_equilibrium), "start where it floats at rest", .is_folded = true,
     FOR_BODY},
    {"velocity", KEY_VECTOR, FLOATING(velocity), "the initial velocity, m/s", RANGE(-MAX_SPEED, MAX_SPEED), FOR_BODY},
    {"spin", KEY_ANGLES, FLOATING(spin), "the initial spin, degrees/s", RANGE(-1e9, 1e9), FOR_BODY},
    {"linear_damping", KEY_VECTOR, FLOATING(linear_damping), "a drag, N s/m", RANGE(0, 1e30), .allows_number = true,
     FOR_BODY},
    {"angular_damping", KEY_ANGLES, FLOATING(angular_damping), "a drag on spin, N m s/rad", RANGE(0, 1e30),
     .allows_number = true, FOR_BODY},
    {"restitution", KEY_NUMBER, FLOATING(restitution), "the share of its speed that a bounce keeps", RANGE(0, 1),
     FOR_BODY},
    {"friction", KEY_NUMBER, FLOATING(friction), "Coulomb's coefficient in contact", .default_value = 0.5, RANGE(0, 2),
     FOR_BODY},
    {0}};

void floating_take_velocities(const floating_entry *typed, int dimensions, floating_spec *body) {
  for (int axis = 0; axis < 3; axis++) {
    body->velocity[axis] = typed->velocity[axis];
    body->spin[axis] = typed->spin[axis] * M_PI / 180;
  }
  if (dimensions == 2) body->spin[1] = 0 - body->spin[1]; /* anticlockwise with x to the right and z up */
}

static spume_status resolve_freedoms(shape_entry *entry, int dimensions, floating_spec *body) {
  floating_entry *typed = &entry->floating;
  const bool is_given = setting_member(entry->head.setting, "free");
  for (int k = 0; k < FREEDOMS; k++) {
    const bool exists = dimensions == 3 || k % 2 == 0;
    if (typed->is_free[k] && !exists)
      return REFUSE_KEY("free", "a 2D case has no %s. Its bodies can be free in x, z and pitch", FREEDOM_NAMES[k]);
    if (!is_given) typed->is_free[k] = exists;
    if (!typed->is_free[k] && (k < 3 ? typed->velocity : typed->spin)[k % 3] != 0)
      return REFUSE_KEY(k < 3 ? "velocity" : "spin", "the body is not free in %s. Add that to free, or give 0 there",
                        FREEDOM_NAMES[k]);
  }
  for (int axis = 0; axis < 3; axis++) {
    body->can_translate[axis] = typed->is_free[axis];
    body->can_rotate[axis] = typed->is_free[3 + axis];
  }
  floating_take_velocities(typed, dimensions, body);
  return SPUME_OK;
}

static spume_status add_body(parsed_case *parsed, shape_entry *entry, size_t shape) {
  const floating_entry *typed = &entry->floating;
  if (isnan(typed->density) && isnan(typed->mass))
    return REFUSE_KEY(NULL, "a floating body needs density or mass. Add one, or join it to another with part_of");
  if (!isnan(typed->density) && !isnan(typed->mass))
    return REFUSE_KEY("mass", "density already gives the mass. Remove one of the two");
  body_spec *body;
  TRY(case_add_body(parsed, shape, &body));
  body->is_floating = true;
  memcpy(body->floating.damping, typed->linear_damping, sizeof typed->linear_damping);
  memcpy(body->floating.damping + 3, typed->angular_damping, sizeof typed->angular_damping);
  body->floating.restitution = typed->restitution;
  body->floating.friction = typed->friction;
  return resolve_freedoms(entry, parsed->setup.model.dimensions, &body->floating);
}

static spume_status add_part(parsed_case *parsed, const shape_entry *entry, size_t shape) {
  const shape_entry *entries = parsed->shapes, *parent = entries;
  const char *name = entry->floating.parent;
  while (parent < entry && !(parent->head.name && strcasecmp(parent->head.name, name) == 0)) parent++;
  if (parent == entry || parent->shape.role != ROLE_FLOATING)
    return REFUSE_KEY("part_of", "no floating shape before this one is called \"%s\". Name one that is listed earlier",
                      name);
  if (parent->floating.parent)
    return REFUSE_KEY("part_of", "\"%s\" is itself a part. Name its body, \"%s\"", name, parent->floating.parent);
  if (!isnan(parent->floating.mass) && !isnan(entry->floating.density))
    return REFUSE_KEY("density", "the mass of \"%s\" is that of all its parts. Remove this, or give that a density",
                      name);
  parsed->setup.shape_bodies[shape] = parsed->setup.shape_bodies[parent - entries];
  return SPUME_OK;
}

spume_status resolve_floating(parsed_case *parsed) {
  bool has_any = false;
  for (size_t shape = 0; shape < parsed->shape_count; shape++) {
    shape_entry *entry = &parsed->shapes[shape];
    if (entry->shape.role != ROLE_FLOATING) continue;
    has_any = true;
    TRY(entry->floating.parent ? add_part(parsed, entry, shape) : add_body(parsed, entry, shape));
  }
  return has_any ? resolve_masses(parsed) : SPUME_OK;
}

void warn_of_unused_floating_keys(const shape_entry *entry) {
  const bool *is_free = entry->floating.is_free;
  if (!is_free[0] && !is_free[1] && !is_free[2])
    setting_warn_unused(entry->head.setting, "linear_damping",
                        "this has no effect, as the body is not free to slide. Remove it, or add an axis to free");
  if (is_free[3] || is_free[4] || is_free[5]) return;
  const char *text = "this has no effect, as the body is not free to turn. Remove it, or add a turn to free";
  setting_warn_unused(entry->head.setting, "inertia", text);
  setting_warn_unused(entry->head.setting, "inertia_products", text);
  setting_warn_unused(entry->head.setting, "angular_damping", text);
}
