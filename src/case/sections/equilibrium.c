#include "case/sections/equilibrium.h"

#include "base/heap.h"
#include "case/line_site.h"
#include "case/sections/bodies.h"
#include "case/sections/equilibrium_room.h"
#include "case/sections/rows.h"
#include "structures/hydrostatics.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const double DEGREES = 180 / M_PI;
static const double NEGLIGIBLE_DENSITY = 0.01; /* of the water's */

bool case_seeks_equilibrium(const parsed_case *parsed) {
  for (size_t s = 0; s < parsed->shape_count; s++)
    if (parsed->shapes[s].floating.seeks_equilibrium) return true;
  return false;
}

void equilibrium_prepare_trial(parsed_case *trial) {
  for (shape_entry *entry = trial->shapes; entry < trial->shapes + trial->shape_count; entry++)
    entry->shape.fits_square_faces |=
        !entry->shape.is_stepped && (entry->shape.role == ROLE_FLOATING || entry->shape.role == ROLE_VOID);
}

/* ---- Finding it ---- */

#define REFUSE(...) REFUSE_KEY("equilibrium", __VA_ARGS__)

static bool lies_within(const simulation_case *setup, const body_spec *body, const shape_spec *shape) {
  double min[3], max[3];
  shape_nominal_bounds(shape, setup->geometry.dimensions, min, max);
  for (int axis = 0; axis < 3; axis += setup->geometry.dimensions == 2 ? 2 : 1) {
    const double low = body->reference[axis] + body->floating.min[axis],
                 high = body->reference[axis] + body->floating.max[axis];
    if (axis == 2 ? min[axis] >= high || max[axis] <= low : min[axis] <= low || max[axis] >= high) return false;
  }
  return true;
}

static spume_status find_water(const simulation_case *setup, const shape_entry *entry, const body_spec *body,
                               floating_problem *problem) {
  const double *gravity = setup->model.gravity, margin = 2 * setup->geometry.deltap;
  if (gravity[0] != 0 || gravity[1] != 0 || gravity[2] >= 0)
    return REFUSE("this needs gravity to point straight down. Remove it, and place the body yourself");
  for (const shape_spec *shape = setup->geometry.shapes; shape < setup->geometry.shapes + setup->geometry.shape_count;
       shape++) {
    if (shape->role == ROLE_FLUID && lies_within(setup, body, shape))
      return REFUSE(
          "the body holds water of its own, or is wider than the water. Remove this key, and place it yourself");
  }
  const line_bed across = {.anchor = {body->reference[0] + body->floating.min[0] - margin, body->reference[1]},
                           .fairlead = {body->floating.max[0] - body->floating.min[0] + 2 * margin}};
  scene_sites scene = case_scene_make(setup);
  const line_water water = case_water_along(setup, &scene, &across);
  scene_sites_release(&scene);
  if (water.density == 0) return REFUSE("there is no water under or beside this body. Move it over the water");
  for (int fluid = 0; fluid < setup->model.fluid_count; fluid++) {
    const double density = setup->model.fluids[fluid].density;
    if (density != water.density && density > NEGLIGIBLE_DENSITY * water.density)
      return REFUSE("this allows for one liquid, and the case has two. Remove it, and place the body yourself");
  }
  problem->level = water.level, problem->density = water.density, problem->gravity[2] = gravity[2];
  return SPUME_OK;
}

static spume_status find_freedoms(const simulation_case *setup, const shape_entry *entry, uint32_t number,
                                  floating_problem *problem) {
  if (!problem->body->can_translate[2])
    return REFUSE("the body is not free in z. Add that to free, or remove this key");
  memcpy(problem->can_turn, problem->body->can_rotate, sizeof problem->can_turn);
  for (const joint_spec *joint = setup->joints; joint < setup->joints + setup->joint_count; joint++) {
    if (joint->body != number && joint->other != number) continue;
    problem->can_turn[0] = problem->can_turn[1] = false;
    if (joint->type != JOINT_SLIDER || fabs(joint->axes[0][2]) < 1)
      return REFUSE(
          "the joint \"%s\" does not let the body rise freely, as only an upright slider does. Remove this key",
          joint->name);
  }
  return SPUME_OK;
}

/* A spring with no rest length takes the length that it starts with, and so pulls with nothing. */
static void find_lines(const parsed_case *trial, uint32_t number, floating_problem *problem) {
  const simulation_case *setup = &trial->setup;
  problem->lines = (const mooring_spec **)heap_allocate(setup->mooring_count, sizeof(const mooring_spec *));
  for (size_t k = 0; k < setup->mooring_count; k++)
    if (setup->moorings[k].body == number &&
        (mooring_has_mass(&setup->moorings[k]) || !isnan(trial->moorings[k].rest_length)))
      problem->lines[problem->line_count++] = &setup->moorings[k];
}

/* Whether a later shape of the water could fill this one's space, at some height. */
static bool is_refilled(const simulation_case *setup, size_t shape, double density) {
  const scene_geometry *geometry = &setup->geometry;
  double low[3], high[3], min[3], max[3];
  shape_nominal_bounds(&geometry->shapes[shape], geometry->dimensions, low, high);
  for (const shape_spec *later = geometry->shapes + shape + 1; later < geometry->shapes + geometry->shape_count;
       later++) {
    if (later->role != ROLE_FLUID || setup->model.fluids[later->fluid].density != density) continue;
    shape_nominal_bounds(later, geometry->dimensions, min, max);
    bool meets = true;
    for (int axis = 0; axis < geometry->dimensions - 1; axis++)
      meets &= min[axis] < high[axis] && max[axis] > low[axis];
    if (meets) return true;
  }
  return false;
}

static void find_hull(const simulation_case *setup, const uint32_t *carriers, uint32_t number, solid_scene *solids,
                      floating_problem *problem) {
  bool *keeps_dry = heap_allocate(setup->geometry.shape_count, sizeof *keeps_dry);
  for (size_t s = 0; s < setup->geometry.shape_count; s++)
    keeps_dry[s] = carriers[s] == number && setup->geometry.shapes[s].role == ROLE_VOID &&
                   !is_refilled(setup, s, problem->density);
  problem->hull = displacing_body_make(solids, number, keeps_dry, &problem->flooded);
  free(keeps_dry);
}

static spume_status settle(const parsed_case *trial, const uint32_t *carriers, size_t shape, solid_scene *solids,
                           bed_map *bed, rigid_state *pose) {
  const simulation_case *setup = &trial->setup;
  const shape_entry *entry = &trial->shapes[shape];
  const uint32_t number = setup->shape_bodies[shape];
  floating_problem problem = {.body = &setup->bodies[number].floating, .bed = bed};
  TRY(find_water(setup, entry, &setup->bodies[number], &problem));
  TRY(find_freedoms(setup, entry, number, &problem));
  find_lines(trial, number, &problem);
  find_hull(setup, carriers, number, solids, &problem);
  const floating_outcome outcome = hydrostatics_settle(&problem, pose);
  free(problem.hull.chords);
  free(problem.flooded.chords);
  free((void *)problem.lines);
  if (outcome == BODY_FLOODS)
    return REFUSE("the water would fill this body's hold. Add a \"void\" shape that covers the hold, and list it after "
                  "both the body and the water");
  if (outcome == BODY_SINKS)
    return REFUSE("this body sinks. Check its %.6g kg, and give a hollow hull a void; or remove this key",
                  problem.body->mass);
  return outcome == BODY_FLOATS
             ? SPUME_OK
             : REFUSE("no heel was found at which this body rests. Remove this key, and place it yourself");
}

/* ---- Moving the keys ---- */

typedef struct {
  const double *centre; /* as it was typed */
  rigid_state pose;
  bool turns;
  int dimensions;
} body_move;

static void move_point(const body_move *move, double point[3]) {
  double arm[3], moved[3];
  vector_between(move->centre, point, arm);
  rigid_point_displacement(&move->pose, arm, moved);
  for (int axis = 0; axis < 3; axis++) point[axis] += moved[axis];
}

/* A new string: where the point that is now at x, y, z was along the axis. */
static char *coordinate_before(const body_move *move, int axis) {
  const double *centre = move->centre, heave = move->pose.displacement[2];
  if (!move->turns) return axis == 2 ? heap_format("(z%+.12g)", -heave) : heap_format("%c", 'x' + axis);
  double turn[3][3];
  rigid_matrix(move->pose.orientation, turn);
  const double offset =
      centre[axis] - turn[0][axis] * centre[0] - turn[1][axis] * centre[1] - turn[2][axis] * (centre[2] + heave);
  if (move->dimensions == 2) return heap_format("(%.15g*x%+.15g*z%+.15g)", turn[0][axis], turn[2][axis], offset);
  return heap_format("(%.15g*x%+.15g*y%+.15g*z%+.15g)", turn[0][axis], turn[1][axis], turn[2][axis], offset);
}

/* A `where` is in the case's coordinates, so it is rewritten to keep the same part of the shape. */
static spume_status move_where(const body_move *move, shape_entry *entry) {
  char *moved = heap_copy_text("");
  for (const char *text = formula_text(entry->where), *end; *text; text = end) {
    for (end = text + 1; isalnum((unsigned char)*text) && isalnum((unsigned char)*end);) end++;
    const int axis = end == text + 1 ? tolower((unsigned char)*text) - 'x' : -1;
    char *word = axis >= 0 && axis < 3 ? coordinate_before(move, axis) : heap_format("%.*s", (int)(end - text), text);
    char *longer = heap_format("%s%s", moved, word);
    free(word);
    free(moved);
    moved = longer;
  }
  free(entry->where);
  const spume_status status = formula_parse(moved, WORDS(PLACE_VARIABLES), &entry->where);
  free(moved);
  return status == SPUME_OK ? status
                            : REFUSE_KEY("where", "this is too long to be moved to the body's equilibrium. Shorten it");
}

static void turn_shape(const body_move *move, shape_entry *entry) {
  double orientation[4] = {1}, turned[4], angles[3];
  const double sign = move->dimensions == 2 ? -1 : 1;
  if (isnan(entry->rotate[0])) memcpy(entry->pivot, move->centre, sizeof entry->pivot);
  for (int axis = 0; axis < 3 && !isnan(entry->rotate[0]); axis++) {
    double rotation[3] = {0};
    rotation[axis] = sign * entry->rotate[axis] / DEGREES;
    rigid_rotate(orientation, rotation);
  }
  quaternion_multiply(move->pose.orientation, orientation, turned);
  rigid_angles(turned, angles);
  for (int axis = 0; axis < 3; axis++)
    entry->rotate[axis] = move->dimensions == 2 && axis != 1 ? 0 : sign * DEGREES * angles[axis];
}

static spume_status move_shape(const body_move *move, shape_entry *entry) {
  if (move->turns) turn_shape(move, entry);
  double pivot[3] = {0}, place[3];
  if (!isnan(entry->pivot[0])) memcpy(pivot, entry->pivot, sizeof pivot);
  for (int axis = 0; axis < 3; axis++)
    place[axis] = pivot[axis] + (isnan(entry->translate[0]) ? 0 : entry->translate[axis]);
  move_point(move, place);
  vector_between(pivot, place, entry->translate);
  entry->shape.fits_square_faces = !entry->shape.is_stepped;
  return entry->where ? move_where(move, entry) : SPUME_OK;
}

static void move_mass(const body_move *move, const floating_spec *body, floating_entry *typed) {
  typed->seeks_equilibrium = false;
  if (!isnan(typed->center[0])) move_point(move, typed->center);
  if (isnan(typed->inertia[0]) || move->dimensions == 2 || !move->turns) return;
  const inertia_tensor inertia = inertia_rotated(&body->inertia, move->pose.orientation);
  for (int axis = 0; axis < 3; axis++) {
    typed->inertia[axis] = inertia.at[axis][axis];
    typed->products[axis] = inertia.at[(axis + 1) % 3][(axis + 2) % 3];
  }
}

static void move_sensors(const body_move *move, const sensor_spec *sensors, uint32_t number, bool has_height,
                         entry_list *list) {
  sensor_entry *entries = list->entries;
  for (size_t k = 0; k < list->count; k++) {
    if (!sensors[k].is_mounted || sensors[k].body != number) continue;
    if (!has_height) entries[k].position[2] = move->centre[2];
    move_point(move, entries[k].position);
    if (!has_height) entries[k].position[2] = 0;
  }
}

/* With its parts, its voids, its fairleads and its sensors. */
static spume_status move_body(const parsed_case *trial, const uint32_t *carriers, size_t first, const rigid_state *pose,
                              parsed_case *parsed) {
  const simulation_case *setup = &trial->setup;
  const uint32_t number = setup->shape_bodies[first];
  const body_spec *body = &setup->bodies[number];
  const body_move move = {body->reference, *pose, vector_length(pose->orientation + 1) > 0, setup->geometry.dimensions};
  move_mass(&move, &body->floating, &parsed->shapes[first].floating);
  for (size_t s = first; s < parsed->shape_count; s++)
    if (carriers[s] == number) TRY(move_shape(&move, &parsed->shapes[s]));
  for (size_t k = 0; k < parsed->mooring_count; k++)
    if (setup->moorings[k].body == number && !isnan(parsed->moorings[k].fairlead[0]))
      move_point(&move, parsed->moorings[k].fairlead);
  move_sensors(&move, setup->gauges, number, false, &parsed->gauges);
  move_sensors(&move, setup->probes, number, true, &parsed->probes);
  return SPUME_OK;
}

static void add_note(simulation_case *setup, const body_spec *body, const rigid_state *pose) {
  double angles[3];
  rigid_angles(pose->orientation, angles);
  setup->notes = heap_resize((void *)setup->notes, setup->note_count + 1, sizeof *setup->notes);
  setup->notes[setup->note_count++] =
      heap_format("Body %s starts at its equilibrium: %s by %.4g m, with a roll of %.2f and a pitch of %.2f degrees",
                  body->name, pose->displacement[2] > 0 ? "raised" : "lowered", fabs(pose->displacement[2]),
                  DEGREES * angles[0] + 0.0, DEGREES * angles[1] + 0.0);
}

static spume_status place_bodies(const parsed_case *trial, solid_scene *solids, bed_map *bed, uint32_t *carriers,
                                 solid_pose *poses, parsed_case *parsed) {
  TRY(equilibrium_find_carriers(trial, solids, carriers));
  for (size_t b = 0; b < trial->setup.body_count; b++) rigid_matrix((double[4]){1}, poses[b].rotation);
  for (size_t s = 0; s < trial->shape_count; s++) {
    if (!trial->shapes[s].floating.seeks_equilibrium) continue;
    rigid_state pose;
    TRY(settle(trial, carriers, s, solids, bed, &pose));
    TRY(move_body(trial, carriers, s, &pose, parsed));
    add_note(&parsed->setup, case_body_of(&trial->setup, s), &pose);
    memcpy(poses[carriers[s]].displacement, pose.displacement, sizeof pose.displacement);
    rigid_matrix(pose.orientation, poses[carriers[s]].rotation);
  }
  for (size_t s = 0; s < trial->shape_count; s++)
    if (trial->shapes[s].floating.seeks_equilibrium)
      TRY(equilibrium_check_room(trial, solids, (shape_places){carriers, poses}, s));
  return SPUME_OK;
}

spume_status equilibrium_place(const parsed_case *trial, parsed_case *parsed) {
  const structure_spec spec = case_structure(&trial->setup);
  solid_scene *solids = structure_make_solids(&spec);
  bed_map *bed = case_bed_make(&trial->setup);
  uint32_t *carriers = heap_allocate(trial->shape_count, sizeof *carriers);
  solid_pose *poses = heap_allocate(trial->setup.body_count, sizeof *poses);
  const spume_status status = place_bodies(trial, solids, bed, carriers, poses, parsed);
  free(poses);
  free(carriers);
  bed_map_release(bed);
  solids_release(solids);
  return status;
}
