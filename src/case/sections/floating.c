#include "case/sections/floating.h"

#include "base/heap.h"
#include "base/vector.h"
#include "case/sections/bodies.h"
#include "case/sections/rows.h"
#include "geometry/lattice/mass.h"
#include "physics/time_step.h"

#include <string.h>

#define FLOATING(field) SHAPE(floating.field)
#define MOORING(field) offsetof(mooring_entry, field)
#define FOR_BODY FOR_ROLE(ROLE_FLOATING), .unless = "part_of"

/* The slides along x, y and z, then the turns about them. */
static const char *const FREEDOMS[] = {"x", "y", "z", "roll", "pitch", "yaw", NULL};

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
    {"free", KEY_SUBSET, FLOATING(is_free), "the degrees of freedom", .choices = FREEDOMS, FOR_BODY},
    {"velocity", KEY_VECTOR, FLOATING(velocity), "the initial velocity, m/s", RANGE(-MAX_SPEED, MAX_SPEED), FOR_BODY},
    {"spin", KEY_ANGLES, FLOATING(spin), "the initial spin, degrees/s", RANGE(-1e9, 1e9), FOR_BODY},
    {"linear_damping", KEY_NUMBER, FLOATING(linear_damping), "a drag, N s/m", RANGE(0, 1e30), FOR_BODY},
    {"angular_damping", KEY_NUMBER, FLOATING(angular_damping), "a drag on spin, N m s/rad", RANGE(0, 1e30), FOR_BODY},
    {"friction", KEY_NUMBER, FLOATING(friction), "Coulomb's coefficient in contact", .default_value = 0.5, RANGE(0, 2),
     FOR_BODY},
    {0}};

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

/* ---- Mass, centre and inertia: those of the body's particles, which are what the water holds up ---- */

static const double MAX_COLUMNS = 2e7; /* of one shape: a second or two to weigh */

/* Weighs each particle by its density, or by 1 if the body has a mass. */
static spume_status spread_body(const parsed_case *parsed, const scene_sites *scene, site_fitter *fitter, size_t first,
                                mass_moments *spread) {
  const uint32_t *bodies = parsed->setup.shape_bodies;
  const double usual = isnan(parsed->shapes[first].floating.density) ? 1 : parsed->shapes[first].floating.density;
  *spread = mass_moments_about(&scene->shapes[first].bounds);
  for (size_t shape = first; shape < scene->shape_count; shape++) {
    if (bodies[shape] != bodies[first]) continue;
    const shape_entry *entry = &parsed->shapes[shape];
    const double columns = site_box_columns(&scene->shapes[shape].bounds), before = spread->count;
    if (columns > MAX_COLUMNS)
      return REFUSE_KEY(NULL,
                        "seen from above, this covers %.3g particles, and a floating shape may cover %g. Check its "
                        "units, or raise deltap",
                        columns, MAX_COLUMNS);
    mass_moments_add_shape(spread, scene, fitter, (uint32_t)shape,
                           isnan(entry->floating.density) ? usual : entry->floating.density);
    if (spread->count == before)
      return REFUSE_KEY(NULL,
                        "this floating shape has no particles: it is thinner than deltap (%g m), or later shapes take "
                        "all its space. Lower deltap, or move it",
                        scene->shapes[shape].geometry->deltap);
  }
  return SPUME_OK;
}

/* About the particles' own centre. A 2D body only pitches, so it gets that moment about every axis. */
static inertia_tensor inertia_of(const mass_moments *spread, double mass, const scene_geometry *geometry) {
  inertia_tensor inertia = {0};
  for (int a = 0; a < 3; a++)
    for (int b = 0; b < 3; b++) {
      const double central = (spread->second[a][b] - spread->first[a] * spread->first[b] / spread->mass) / spread->mass;
      const double moment = mass * central * geometry->deltap * geometry->deltap;
      if (geometry->dimensions == 3) inertia.at[a][b] -= moment;
      for (int c = 0; c < 3 && a == b && (a != 1 || geometry->dimensions == 3); c++) inertia.at[c][c] += moment;
    }
  return inertia;
}

static spume_status place_center(const shape_entry *entry, const scene_geometry *geometry, const mass_moments *spread,
                                 body_spec *body) {
  const double deltap = geometry->deltap, *typed = entry->floating.center;
  for (int axis = 0; axis < 3; axis += geometry->dimensions == 2 ? 2 : 1) {
    const double origin = lattice_to_metres(geometry, axis, spread->origin[axis]);
    const double min = origin + spread->min[axis] * deltap, max = origin + spread->max[axis] * deltap;
    const double center = isnan(typed[0]) ? origin + spread->first[axis] / spread->mass * deltap : typed[axis];
    if (center < min - deltap || center > max + deltap)
      return REFUSE_KEY("center_of_mass",
                        "%c is %.10g, outside the body, which spans %.10g to %.10g. Give the point where it starts, "
                        "after any scale, rotate and translate",
                        'x' + axis, center, min, max);
    body->reference[axis] = center;
    body->floating.min[axis] = min - center;
    body->floating.max[axis] = max - center;
  }
  return SPUME_OK;
}

static spume_status take_inertia(const shape_entry *entry, const scene_geometry *geometry, floating_spec *body) {
  const floating_entry *typed = &entry->floating;
  const bool has_products = !isnan(typed->products[0]), is_2d = geometry->dimensions == 2;
  if (has_products && (is_2d || isnan(typed->inertia[0])))
    return REFUSE_KEY("inertia_products", "this has no effect %s. Remove it", is_2d ? "in 2D" : "without inertia");
  if (isnan(typed->inertia[0])) return SPUME_OK;
  const double greatest = body->mass * pow(body->radius + geometry->deltap, 2);
  for (int axis = 0; axis < 3; axis++) {
    const int next = (axis + 1) % 3, last = (axis + 2) % 3;
    body->inertia.at[axis][axis] = typed->inertia[is_2d ? 1 : axis];
    body->inertia.at[next][last] = body->inertia.at[last][next] = has_products ? typed->products[axis] : 0;
    if (body->inertia.at[axis][axis] > greatest)
      return REFUSE_KEY("inertia",
                        "%g is more than the %.4g kg m2 that the body would have with all its mass at its farthest "
                        "corner. Check the units, and give it about the centre of mass",
                        body->inertia.at[axis][axis], greatest);
  }
  if (inertia_is_possible(&body->inertia)) return SPUME_OK;
  return REFUSE_KEY("inertia", "no body has this inertia: each principal moment must be positive, and at most the sum "
                               "of the other two. Correct it");
}

static void find_corner(const floating_spec *body, int corner, double arm[3]) {
  for (int axis = 0; axis < 3; axis++) arm[axis] = corner >> axis & 1 ? body->max[axis] : body->min[axis];
}

static spume_status weigh(parsed_case *parsed, const scene_sites *scene, site_fitter *fitter, size_t shape) {
  const shape_entry *entry = parsed->shapes + shape;
  const scene_geometry *geometry = &parsed->setup.geometry;
  body_spec *body = &parsed->setup.bodies[parsed->setup.shape_bodies[shape]];
  floating_spec *spec = &body->floating;
  mass_moments spread;
  TRY(spread_body(parsed, scene, fitter, shape, &spread));
  spec->particle_count = spread.count;
  spec->volume = spread.volume * pow(geometry->deltap, geometry->dimensions);
  spec->mass =
      isnan(entry->floating.mass) ? spread.mass * pow(geometry->deltap, geometry->dimensions) : entry->floating.mass;
  spec->inertia = inertia_of(&spread, spec->mass, geometry);
  TRY(place_center(entry, geometry, &spread, body));
  double arm[3];
  for (int corner = 0; corner < 8; corner++) {
    find_corner(spec, corner, arm);
    spec->radius = fmax(spec->radius, vector_length(arm));
  }
  TRY(take_inertia(entry, geometry, spec));
  for (int corner = 0; corner < 8; corner++) {
    find_corner(spec, corner, arm);
    spec->mobility = fmax(spec->mobility, floating_mobility(spec, arm));
  }
  return SPUME_OK;
}

static spume_status resolve_masses(parsed_case *parsed) {
  scene_sites scene = scene_sites_make(&parsed->setup.geometry);
  site_fitter *fitter = fitter_make(&scene);
  spume_status status = SPUME_OK;
  for (size_t shape = 0; shape < parsed->shape_count && status == SPUME_OK; shape++)
    if (shape_entry_starts_body(&parsed->shapes[shape])) status = weigh(parsed, &scene, fitter, shape);
  fitter_release(fitter);
  scene_sites_release(&scene);
  return status;
}

/* ---- Bodies, their parts and their moorings ---- */

static spume_status resolve_freedoms(shape_entry *entry, int dimensions, floating_spec *body) {
  floating_entry *typed = &entry->floating;
  const bool is_given = setting_member(entry->head.setting, "free");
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

static spume_status add_body(parsed_case *parsed, shape_entry *entry, size_t shape) {
  const floating_entry *typed = &entry->floating;
  if (isnan(typed->density) && isnan(typed->mass))
    return REFUSE_KEY(NULL, "a floating body needs density or mass. Add one, or join it to another with part_of");
  if (!isnan(typed->density) && !isnan(typed->mass))
    return REFUSE_KEY("mass", "density already gives the mass. Remove one of the two");
  body_spec *body;
  TRY(case_add_body(parsed, shape, &body));
  body->is_floating = true;
  body->floating.linear_damping = typed->linear_damping;
  body->floating.angular_damping = typed->angular_damping;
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

static spume_status add_mooring(simulation_case *setup, mooring_entry *entry) {
  TRY(case_find_body(setup, entry->head.setting, "body", entry->body, &entry->number));
  body_spec *body = &setup->bodies[entry->number];
  floating_spec *spec = &body->floating;
  if (!body->is_floating)
    return REFUSE_KEY("body", "\"%s\" has a motion, which no line can change. Name a floating shape", entry->body);
  spec->moorings = heap_resize(spec->moorings, spec->mooring_count + 1, sizeof *spec->moorings);
  mooring_spec *line = &spec->moorings[spec->mooring_count++];
  *line = (mooring_spec){
      .name = heap_copy_text(entry->head.name), .stiffness = entry->stiffness, .damping = entry->damping};
  vector_between(body->reference, entry->anchor, line->anchor);
  if (!isnan(entry->fairlead[0])) vector_between(body->reference, entry->fairlead, line->arm);
  if (vector_length(line->arm) > 2 * spec->radius)
    return REFUSE_KEY("fairlead",
                      "this is %.4g m from the centre of \"%s\", which reaches only %.4g m. Give the point on the "
                      "body, where it starts",
                      vector_length(line->arm), body->name, spec->radius);
  double along[3];
  vector_between(line->arm, line->anchor, along);
  line->rest_length = isnan(entry->rest_length) ? vector_length(along) : entry->rest_length;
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
  if (has_any) TRY(resolve_masses(parsed));
  for (size_t index = 0; index < parsed->mooring_count; index++)
    TRY(add_mooring(&parsed->setup, &parsed->moorings[index]));
  return SPUME_OK;
}

/* ---- What a body asks of the domain and the time step ---- */

static const double MAX_ADDED_MASS_RATIO = 2000; /* which makes the step 28 times shorter */

/* The greatest (angular frequency x step)^2 and rate of decay x step. Contact takes the rest of the stable range. */
static const double MAX_RINGING = 0.25, MAX_DECAY = 0.25;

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

/* Refuses a stiffness or a damping that the final time step cannot follow. */
static spume_status check_restraints(const parsed_case *parsed, size_t shape) {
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

spume_status resolve_floating_limits(parsed_case *parsed) {
  for (size_t shape = 0; shape < parsed->shape_count; shape++) {
    const shape_entry *entry = &parsed->shapes[shape];
    if (!shape_entry_starts_body(entry)) continue;
    const body_spec *body = case_body_of(&parsed->setup, shape);
    for (int axis = 0; axis < 3; axis++)
      if (parsed->setup.model.periodic[axis]) TRY(check_period(entry, &parsed->setup, body, axis));
    TRY(shorten_step(entry, &body->floating, &parsed->setup.model));
  }
  return follow_restraints(parsed);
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
