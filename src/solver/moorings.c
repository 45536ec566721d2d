#include "solver/moorings.h"

#include "base/heap.h"
#include "base/log.h"
#include "case/line_site.h"
#include "solver/mounted_sensors.h"

#include <stdlib.h>

enum { LINES_ON_SCREEN = 8 };

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared
#define EACH_MOORING(setup, mooring)                                                                                   \
  for (const mooring_spec *mooring = (setup)->moorings; (mooring) < (setup)->moorings + (setup)->mooring_count;        \
       (mooring)++)
// NOLINTEND(bugprone-macro-parentheses)

/* A new string. */
static char *label_of(const simulation_case *setup, const mooring_spec *mooring) {
  return mooring->name ? heap_format("\"%s\"", mooring->name) : heap_format("moorings[%td]", mooring - setup->moorings);
}

/* The fluid's bounds at the start, less the spacing over which the particles' reading fades at an open side. */
static void bound_water(mooring_system *moorings) {
  const simulation_case *setup = moorings->setup;
  const scene_geometry *geometry = &setup->geometry;
  bounds_clear(moorings->wet_min, moorings->wet_max);
  for (const shape_spec *shape = geometry->shapes; shape < geometry->shapes + geometry->shape_count; shape++) {
    if (shape->role != ROLE_FLUID) continue;
    double min[3], max[3];
    shape_nominal_bounds(shape, geometry->dimensions, min, max);
    bounds_add(moorings->wet_min, moorings->wet_max, min);
    bounds_add(moorings->wet_min, moorings->wet_max, max);
  }
  for (int axis = 0; axis < 3; axis++) {
    const bool is_endless = setup->model.periodic[axis] || (axis == 1 && geometry->dimensions == 2);
    moorings->wet_min[axis] = is_endless ? -INFINITY : moorings->wet_min[axis] + geometry->deltap;
    moorings->wet_max[axis] = is_endless || axis == 2 ? INFINITY : moorings->wet_max[axis] - geometry->deltap;
  }
}

static bool is_softened(const line_spec *line) {
  return line->end_compliance > 0.1 * line->length / line->axial_stiffness;
}

static void log_line(const mooring_system *moorings, const mooring_spec *mooring) {
  const simulation_case *setup = moorings->setup;
  const line_spec *line = &mooring->line;
  const line_state *state = mooring_line_state(mooring, moorings->states);
  log_function *print = mooring < setup->moorings + LINES_ON_SCREEN ? log_info : log_to_file;
  double grounded = 0;
  for (int k = 1; k < line->segments; k++)
    if (state->nodes[k].reaction > 1e-6 * LINE_GRAVITY * line->mass_per_length * line_node_length(line, k))
      grounded += line_node_length(line, k);
  char *label = label_of(setup, mooring);
  char *bed = line->bed.has_walls      ? heap_format("%.3g m of it on the walls", grounded)
              : isinf(line->bed.level) ? heap_copy_text("no bed")
                                       : heap_format("%.3g m of it on a level bed at z = %.9g m", grounded,
                                                     line->bed.anchor[2] + line->bed.level);
  char *water = line->water.density > 0 ? heap_format("water up to z = %.9g m", line->bed.anchor[2] + line->water.level)
                                        : heap_copy_text("no water");
  char *spring =
      is_softened(line) ? heap_format(", on a spring of %.3g N/m", 1 / line->end_compliance) : heap_copy_text("");
  print("Line %s: %d segments, %s, %s, static tension %.6g N%s%s", label, line->segments, bed, water,
        vector_length(state->pull), setup->model.dimensions == 2 ? "/m" : "", spring);
  free(spring);
  free(water);
  free(bed);
  free(label);
}

mooring_system moorings_make(const simulation_case *setup, subdomain *local, double *states, const rigid_state *poses,
                             bool has_resumed) {
  mooring_system moorings = {.setup = setup,
                             .local = local,
                             .states = states,
                             .bed = case_bed_make(setup),
                             .water = heap_allocate(case_mooring_nodes(setup), sizeof *moorings.water)};
  bound_water(&moorings);
  bool has_springs = false;
  EACH_MOORING(setup, mooring) {
    if (has_resumed || !mooring_has_mass(mooring)) continue;
    mooring_start(mooring, moorings.bed, setup->model.gravity, &poses[mooring->body], states);
    log_line(&moorings, mooring);
    has_springs |= is_softened(&mooring->line);
  }
  if (has_springs)
    log_info("Note: a line that is on a spring would be too stiff for a time step when taut. The spring lowers the "
             "peak of a snap load, and less so with a lower time.cfl.");
  return moorings;
}

void moorings_release(mooring_system *moorings) {
  bed_map_release(moorings->bed);
  free(moorings->water);
}

void moorings_read_water(const mooring_system *moorings, const step_conditions *conditions) {
  const simulation_case *setup = moorings->setup;
  const size_t count = case_mooring_nodes(setup);
  if (count == 0) return;
  const double *datum = moorings->local->space.context.grid.datum;
  double(*places)[3] = heap_allocate(count, sizeof *places);
  EACH_MOORING(setup, mooring)
  for (size_t k = 0; k < mooring_nodes(mooring); k++)
    for (int axis = 0; axis < 3; axis++)
      places[mooring->first_node + k][axis] = mooring->line.bed.anchor[axis] - datum[axis] +
                                              mooring_line_state(mooring, moorings->states)->nodes[k].position[axis];
  line_nodes_read(*places, count, sensor_sum_starts(setup).lines, conditions, moorings->local);
  free(places);
}

static bool is_in_modelled_water(const mooring_system *moorings, const line_spec *line, const double position[3]) {
  for (int axis = 0; axis < 3; axis++) {
    const double at = line->bed.anchor[axis] + position[axis];
    if (at < moorings->wet_min[axis] || at > moorings->wet_max[axis]) return false;
  }
  return true;
}

/* Where the particles cannot tell, the line's still water stands in. */
static void take_water(mooring_system *moorings, const mooring_spec *mooring, const exact_sum *sums) {
  const physics_model *model = &moorings->setup->model;
  const double scale = moorings->local->space.context.physics.sound_speed_squared;
  const line_spec *line = &mooring->line;
  sums += mooring->first_node * NODE_SUMS;
  for (size_t k = 0; k < mooring_nodes(mooring); k++, sums += NODE_SUMS) {
    const double *position = mooring_line_state(mooring, moorings->states)->nodes[k].position;
    node_water *water = &moorings->water[mooring->first_node + k];
    water->density = model->fluids[model_wall_fluid(model)].density * exact_value(sums[SUM_NODE_DENSITY]);
    for (int axis = 0; axis < 3; axis++) water->velocity[axis] = scale * exact_value(sums[SUM_NODE_VELOCITY + axis]);
    if (exact_value(sums[SUM_NODE_BURIED]) > 0 || !is_in_modelled_water(moorings, line, position))
      water->density = fmax(water->density, line_water_density(&line->water, position[2]));
  }
}

/* Over `dt`, up to `time`. */
static void advance(mooring_system *moorings, const rigid_state *poses, double time, double dt) {
  const simulation_case *setup = moorings->setup;
  double gravity[3];
  case_gravity_at(setup, time, gravity);
  EACH_MOORING(setup, mooring) {
    const line_surroundings around = {moorings->bed, gravity, moorings->water + mooring->first_node};
    const double load = mooring_advance(mooring, &around, &poses[mooring->body], dt, moorings->states);
    if (load == 0) continue;
    char *label = label_of(setup, mooring);
    log_warning("broken_line", "at t = %.6g s the line %s broke under %.6g N%s, and has let go of \"%s\".", time, label,
                load, setup->model.dimensions == 2 ? "/m" : "", setup->bodies[mooring->body].name);
    free(label);
  }
}

void moorings_pull(mooring_system *moorings, const exact_sum *sums, const rigid_state *poses, body_step *steps) {
  const simulation_case *setup = moorings->setup;
  if (setup->mooring_count == 0) return;
  EACH_MOORING(setup, mooring) take_water(moorings, mooring, sums);
  if (steps->is_at_middle) advance(moorings, poses, steps->time + steps->dt / 2, steps->dt / 2);
  EACH_MOORING(setup, mooring) {
    body_step *step = &steps[mooring->body];
    mooring_pull(mooring, moorings->states, &poses[mooring->body], step->force, step->moment);
  }
}

void moorings_follow(mooring_system *moorings, const rigid_state *poses, const body_step *step) {
  if (moorings->setup->mooring_count)
    advance(moorings, poses, step->time + step->dt, step->is_at_middle ? step->dt / 2 : step->dt);
}
