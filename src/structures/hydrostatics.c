#include "structures/hydrostatics.h"

enum { MAX_ROUNDS = 50, MAX_REFINEMENTS = 60 };

/* The moment is followed in steps of the first until it changes sign. The second is close enough, in radians. */
static const double TURN_STEP = 2 * M_PI / 180, TURN_TOLERANCE = 1e-5;

/* Of the weight times the body's radius. The hull's chords leave about this much moment on a ball. */
static const double NO_MOMENT = 3e-5;

/* Of the body's mass: less water than this in its holds is let pass. */
static const double BILGE = 0.01;

typedef struct {
  const floating_problem *problem;
  rigid_state start, pose;
  int freedom;
  bool has_sunk;
} settling;

static void find_loads(const floating_problem *problem, const rigid_state *state, double loads[FREEDOMS]) {
  solid_pose pose = {.displacement = {0, 0, state->displacement[2]}};
  rigid_matrix(state->orientation, pose.rotation);
  double arm[3];
  const double displaced = problem->density * displaced_volume(&problem->hull, &pose, problem->level, arm);
  vector_cross(arm, (double[]){0, 0, -displaced * problem->gravity[2]}, loads + 3);
  loads[0] = loads[1] = 0, loads[2] = (problem->body->mass - displaced) * problem->gravity[2];
  for (size_t k = 0; k < problem->line_count; k++)
    mooring_static_pull(problem->lines[k], problem->bed, problem->gravity, state, loads, loads + 3);
}

typedef double load_function(settling *search, double at);

/* By the Illinois rule, between two places whose loads have opposite signs. Leaves the pose at the root. */
static void find_root(settling *search, load_function *load, double places[2], double loads[2], double tolerance) {
  for (int k = 0; k < MAX_REFINEMENTS && fabs(places[1] - places[0]) > tolerance && loads[1] != 0; k++) {
    const double place = places[1] - loads[1] * (places[1] - places[0]) / (loads[1] - loads[0]),
                 found = load(search, place);
    if ((found > 0) == (loads[1] > 0))
      loads[0] /= 2;
    else
      places[0] = places[1], loads[0] = loads[1];
    places[1] = place, loads[1] = found;
  }
}

static double lift_at(settling *search, double heave) {
  double loads[FREEDOMS];
  search->pose.displacement[2] = heave;
  find_loads(search->problem, &search->pose, loads);
  return loads[2];
}

/* From the last heave, in growing strides. A body that nothing lifts once it is well under has sunk. */
static void settle_heave(settling *search) {
  const floating_problem *problem = search->problem;
  const double radius = problem->body->radius, deepest = problem->level - problem->hull.height - 2 * radius;
  double places[2] = {0, search->pose.displacement[2]}, loads[2] = {0, lift_at(search, places[1])};
  double stride = copysign(radius / 50, loads[1]);
  do {
    search->has_sunk |= !isfinite(loads[1] + stride) ||
                        (loads[1] < 0 && places[1] < deepest - (problem->line_count ? 1e3 * radius : 0));
    if (search->has_sunk) return;
    places[0] = places[1], loads[0] = loads[1];
    places[1] += stride, stride *= 2;
    loads[1] = lift_at(search, places[1]);
  } while ((loads[0] > 0) == (loads[1] > 0) && loads[0] != 0);
  find_root(search, lift_at, places, loads, 1e-8 * radius);
}

static double moment_at(settling *search, double angle) {
  double rotation[3] = {0}, loads[FREEDOMS];
  rotation[search->freedom - 3] = angle;
  memcpy(search->pose.orientation, search->start.orientation, sizeof search->pose.orientation);
  rigid_rotate(search->pose.orientation, rotation);
  settle_heave(search);
  find_loads(search->problem, &search->pose, loads);
  return loads[search->freedom];
}

/* Returns the angle that it has turned by, or NAN if it would spin on. */
static double settle_turn(settling *search, int freedom) {
  const floating_spec *body = search->problem->body;
  const double slight = NO_MOMENT * body->mass * -search->problem->gravity[2] * body->radius;
  search->start = search->pose, search->freedom = freedom;
  double places[2] = {0}, loads[2] = {0, moment_at(search, 0)};
  if (fabs(loads[1]) < slight) {
    /* It may be balanced and yet unstable, as a square log is with a face up. */
    places[1] = TURN_STEP, loads[1] = moment_at(search, TURN_STEP);
    if (loads[1] < 2 * slight) {
      moment_at(search, 0);
      return 0;
    }
  }
  const double stride = copysign(TURN_STEP, loads[1]);
  do {
    if (fabs(places[1]) > 2 * M_PI || search->has_sunk) return NAN;
    places[0] = places[1], loads[0] = loads[1];
    places[1] += stride;
    loads[1] = moment_at(search, places[1]);
  } while ((loads[0] > 0) == (loads[1] > 0));
  find_root(search, moment_at, places, loads, TURN_TOLERANCE);
  return places[1];
}

static double flood_mass(const floating_problem *problem, const rigid_state *state, double level) {
  solid_pose pose = {.displacement = {0, 0, state->displacement[2]}};
  rigid_matrix(state->orientation, pose.rotation);
  return problem->density * displaced_volume(&problem->flooded, &pose, level, (double[3]){0});
}

static bool stands_in_hold(const floating_problem *problem, const rigid_state *state) {
  const double mass = flood_mass(problem, state, problem->level);
  return mass > BILGE * problem->body->mass &&
         mass > flood_mass(problem, state, problem->level - 1e-3 * problem->body->radius);
}

floating_outcome hydrostatics_settle(const floating_problem *problem, rigid_state *pose) {
  settling search = {.problem = problem, .pose = RIGID_AT_REST};
  settle_heave(&search);
  for (int round = 0; round < MAX_ROUNDS && !search.has_sunk; round++) {
    double turned = 0;
    for (int axis = 0; axis < 2; axis++)
      if (problem->can_turn[axis]) turned += fabs(settle_turn(&search, 3 + axis));
    if (isnan(turned)) break;
    *pose = search.pose;
    if (turned < 10 * TURN_TOLERANCE && !search.has_sunk)
      return stands_in_hold(problem, pose) ? BODY_FLOODS : BODY_FLOATS;
  }
  if (!search.has_sunk) return BODY_NEVER_SETTLES;
  const rigid_state drawn = RIGID_AT_REST;
  return flood_mass(problem, &drawn, INFINITY) > BILGE * problem->body->mass ? BODY_FLOODS : BODY_SINKS;
}
