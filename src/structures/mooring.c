#include "structures/mooring.h"

#include "structures/lines/line_dynamics.h"
#include "structures/lines/line_statics.h"

#include <stdlib.h>

/* What every line keeps. A line_state follows if it has mass. */
enum { IS_BROKEN, SPRING_DISSIPATED, COMMON_VALUES };

size_t mooring_values(const mooring_spec *mooring) {
  return COMMON_VALUES + (mooring_has_mass(mooring) ? line_state_bytes(&mooring->line) / sizeof(double) : 0);
}

line_state *mooring_line_state(const mooring_spec *mooring, const double *states) {
  return (line_state *)(states + mooring->first_value + COMMON_VALUES);
}

bool mooring_is_broken(const mooring_spec *mooring, const double *states) {
  return states[mooring->first_value + IS_BROKEN] != 0;
}

/* Also gives the fairlead's arm as it is turned now. */
static void locate(const mooring_spec *mooring, const rigid_state *body, double fairlead[3], double arm[3]) {
  double moved[3];
  rigid_point_displacement(body, mooring->arm, moved);
  for (int axis = 0; axis < 3; axis++) {
    fairlead[axis] = mooring->arm[axis] - mooring->anchor[axis] + moved[axis];
    arm[axis] = mooring->arm[axis] + moved[axis] - body->displacement[axis];
  }
}

void mooring_fairlead(const mooring_spec *mooring, const rigid_state *body, double fairlead[3]) {
  locate(mooring, body, fairlead, (double[3]){0});
}

typedef struct {
  double inward[3], arm[3];
  double stretch, shortening, tension; /* the second is a rate */
} spring_state;

static spring_state spring_at(const mooring_spec *mooring, const rigid_state *body) {
  spring_state spring = {0};
  double fairlead[3], spin_velocity[3];
  locate(mooring, body, fairlead, spring.arm);
  vector_between(fairlead, (double[3]){0}, spring.inward);
  spring.stretch = fmax(vector_normalize(spring.inward) - mooring->rest_length, 0);
  if (spring.stretch == 0) return spring;
  vector_cross(body->spin, spring.arm, spin_velocity);
  spring.shortening = vector_dot(body->velocity, spring.inward) + vector_dot(spin_velocity, spring.inward);
  spring.tension = fmax(mooring->stiffness * spring.stretch - mooring->damping * spring.shortening, 0);
  return spring;
}

static double spring_energy(const mooring_spec *mooring, const spring_state *spring) {
  return mooring->stiffness * spring->stretch * spring->stretch / 2;
}

static double add_load(const double arm[3], const double direction[3], double size, double force[3], double moment[3]) {
  double unit_moment[3];
  vector_cross(arm, direction, unit_moment);
  for (int axis = 0; axis < 3; axis++) {
    force[axis] += size * direction[axis];
    moment[axis] += size * unit_moment[axis];
  }
  return size;
}

double mooring_pull(const mooring_spec *mooring, const double *states, const rigid_state *body, double force[3],
                    double moment[3]) {
  if (mooring_is_broken(mooring, states)) return 0;
  if (!mooring_has_mass(mooring)) {
    const spring_state spring = spring_at(mooring, body);
    return add_load(spring.arm, spring.inward, spring.tension, force, moment);
  }
  double fairlead[3], arm[3], direction[3];
  locate(mooring, body, fairlead, arm);
  memcpy(direction, mooring_line_state(mooring, states)->pull, sizeof direction);
  const double tension = vector_normalize(direction);
  return add_load(arm, direction, tension, force, moment);
}

void mooring_start(const mooring_spec *mooring, bed_map *map, const double gravity[3], const rigid_state *body,
                   double *states) {
  if (!mooring_has_mass(mooring)) return;
  double fairlead[3];
  mooring_fairlead(mooring, body, fairlead);
  line_settle(&mooring->line, map, gravity, fairlead, mooring_line_state(mooring, states));
}

double mooring_static_pull(const mooring_spec *mooring, bed_map *map, const double gravity[3], const rigid_state *body,
                           double force[3], double moment[3]) {
  mooring_spec alone = *mooring;
  rigid_state held = RIGID_AT_REST;
  alone.first_value = 0;
  memcpy(held.displacement, body->displacement, sizeof held.displacement);
  memcpy(held.orientation, body->orientation, sizeof held.orientation);
  double *states = heap_allocate(mooring_values(&alone), sizeof *states);
  mooring_start(&alone, map, gravity, &held, states);
  const double tension = mooring_pull(&alone, states, &held, force, moment);
  free(states);
  return tension;
}

/* These two return the greatest tension anywhere along the line. */
static double advance_spring(const mooring_spec *mooring, const rigid_state *body, double dt, double *states) {
  const spring_state spring = spring_at(mooring, body);
  double *dissipated = &states[mooring->first_value + SPRING_DISSIPATED];
  *dissipated += (mooring->stiffness * spring.stretch - spring.tension) * spring.shortening * dt;
  if (spring.tension > mooring->breaking_load) *dissipated += spring_energy(mooring, &spring);
  return spring.tension;
}

static double advance_line(const mooring_spec *mooring, const line_surroundings *around, const rigid_state *body,
                           double dt, line_state *state) {
  double fairlead[3];
  mooring_fairlead(mooring, body, fairlead);
  return line_advance(&mooring->line, around, fairlead, dt, state);
}

double mooring_advance(const mooring_spec *mooring, const line_surroundings *around, const rigid_state *body, double dt,
                       double *states) {
  if (mooring_is_broken(mooring, states)) {
    if (mooring_has_mass(mooring)) line_advance(&mooring->line, around, NULL, dt, mooring_line_state(mooring, states));
    return 0;
  }
  const double tension = mooring_has_mass(mooring)
                             ? advance_line(mooring, around, body, dt, mooring_line_state(mooring, states))
                             : advance_spring(mooring, body, dt, states);
  const bool breaks = tension > mooring->breaking_load;
  states[mooring->first_value + IS_BROKEN] = breaks;
  return breaks ? tension : 0;
}

mooring_energy moorings_energy(const mooring_spec *moorings, size_t count, const double *states,
                               const rigid_state *poses, const double gravity[3]) {
  mooring_energy energy = {0};
  for (const mooring_spec *mooring = moorings; mooring < moorings + count; mooring++) {
    energy.dissipated += states[mooring->first_value + SPRING_DISSIPATED];
    if (mooring_has_mass(mooring)) {
      const line_state *state = mooring_line_state(mooring, states);
      energy.stored += line_energy(&mooring->line, state, gravity);
      energy.dissipated += state->dissipated;
    } else if (!mooring_is_broken(mooring, states)) {
      const spring_state spring = spring_at(mooring, &poses[mooring->body]);
      energy.stored += spring_energy(mooring, &spring);
    }
  }
  return energy;
}
