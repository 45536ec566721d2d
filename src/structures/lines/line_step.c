/* The second-order backward differentiation formula, which is stable at any stiffness and damps what a step cannot
 * resolve. Newton's method solves it. The tensions are unknowns of their own, which keeps that quick for a stiff line,
 * and each pass corrects which segments are taut and which nodes touch the bed. */
#include "structures/lines/line_step.h"

#include "base/vector.h"
#include "structures/lines/line_system.h"

#include <stdlib.h>

/* The change of a segment, over its length, at which Newton's method stops. */
static const double TOLERANCE = 1e-5;

static const double BED_DAMPING = 0.4; /* of the critical */

/* A condition that has let go this often in one step then holds, which breaks any cycle. */
enum { MAX_RELEASES = 4, SPARE_PASSES = 20 };

/* A spring and damper that only act one way. Within a step the force is stiffness x (extent - free_extent). */
typedef struct {
  double stiffness, free_extent, force;
  double direction[3], extent; /* as last linearized */
  bool is_active;
  int releases;
} one_way_spring;

typedef struct {
  double guess[3], moved[3]; /* the node's place at the step's end is the sum */
  double past_position[3];   /* its velocity is (place - past_position) / tau */
  node_equation loads;       /* at the guess: all but the segments and the bed's reaction, and with its inertia */
  double lossy[3], lossy_stiffness[3][3]; /* the part of those that has no potential */
  double gap;                             /* from the bed, at the guess */
  one_way_spring segment, bed;
} node_step;

typedef struct {
  const line_spec *line;
  const line_surroundings *around;
  line_state *state;
  node_step *nodes;
  node_equation *equations;
  int last_free;
  double dt, tau, lead; /* a rate is (y - y_n - lead (y_n - y_n-1)) / tau */
} step_work;

static double past_value(const step_work *step, double now, double before) { return now + step->lead * (now - before); }

static void place_of(const node_step *node, double place[3]) {
  for (int axis = 0; axis < 3; axis++) place[axis] = node->guess[axis] + node->moved[axis];
}

static double distance_between(const double from[3], const double to[3]) {
  double along[3];
  vector_between(from, to, along);
  return vector_length(along);
}

/* `past` is the formula's past value of the deflection. The damper acts only on a deflection that is positive. */
static one_way_spring spring_make(const step_work *step, double stiffness, double damping_time, double rest,
                                  double past, double force) {
  const double ratio = damping_time / step->tau;
  return (one_way_spring){.stiffness = stiffness * (1 + ratio),
                          .free_extent = rest + ratio / (1 + ratio) * fmax(past, 0),
                          .force = force,
                          .is_active = force > 0};
}

static double stretch_of(const step_work *step, int node, const double from[3], const double to[3]) {
  return fmax(distance_between(from, to) - line_segment_rest(step->line, step->state, node), 0);
}

static void prepare_segment(const step_work *step, int k) {
  const line_node *node = &step->state->nodes[k];
  const double past = past_value(step, stretch_of(step, k, node[-1].position, node->position),
                                 stretch_of(step, k, node[-1].last_position, node->last_position));
  step->nodes[k].segment = spring_make(step, line_segment_stiffness(step->line, k), step->line->damping_time,
                                       line_segment_rest(step->line, step->state, k), past, node->tension);
}

/* Morison's drag, and its derivative by the node's place. */
static void add_drag(const step_work *step, int k, const double along[3], const double velocity[3]) {
  const line_spec *line = step->line;
  const node_water *water = &step->around->water[k];
  node_step *node = &step->nodes[k];
  double across[3];
  vector_between(velocity, water->velocity, across);
  const double axial = vector_dot(across, along);
  for (int axis = 0; axis < 3; axis++) across[axis] -= axial * along[axis];
  const double speed = vector_normalize(across),
               scale = water->density * line->diameter * line_node_length(line, k) / 2;
  const double rate[2] = {
      [ACROSS] = scale * line->drag[ACROSS] * speed, [ALONG] = scale * M_PI * line->drag[ALONG] * fabs(axial)};
  for (int axis = 0; axis < 3; axis++)
    node->lossy[axis] += rate[ACROSS] * speed * across[axis] + rate[ALONG] * axial * along[axis];
  stiffness_add(node->lossy_stiffness, along, rate[ACROSS] / step->tau, 2 * rate[ALONG] / step->tau);
  stiffness_add(node->lossy_stiffness, across, 0, rate[ACROSS] / step->tau);
}

static void limit_length(double vector[3], double most) {
  const double length = vector_length(vector);
  for (int axis = 0; axis < 3 && length > most; axis++) vector[axis] *= most / length;
}

/* Coulomb's. Under its limit it is a spring and a damper, as stiff as they can be when taken from the step's start. */
static void add_friction(const step_work *step, int k) {
  line_node *node = &step->state->nodes[k];
  const double *normal = step->nodes[k].bed.direction, most = step->line->friction * node->reaction;
  const double rate = step->line->mass_per_length * line_node_length(step->line, k) / step->dt;
  const double rising = vector_dot(node->velocity, normal), lifting = vector_dot(node->grip, normal);
  double friction[3];
  for (int axis = 0; axis < 3; axis++) {
    const double sliding = node->velocity[axis] - rising * normal[axis];
    node->grip[axis] -= lifting * normal[axis] + 0.1 * rate * sliding;
    friction[axis] = node->grip[axis] - 0.5 * rate * sliding;
  }
  limit_length(node->grip, most);
  limit_length(friction, most);
  for (int axis = 0; axis < 3; axis++) step->nodes[k].lossy[axis] += friction[axis];
}

static void prepare_bed(const step_work *step, int k) {
  const line_spec *line = step->line;
  node_step *node = &step->nodes[k];
  const double *end = step->last_free < line->segments ? step->nodes[line->segments].guess : (double[3]){0};
  const double stiffness = line_bed_stiffness(line), mass = line->mass_per_length * line_segment_length(line);
  double normal[3], back[3];
  node->gap = line_node_gap(line, step->around->map, step->around->gravity, end, node->guess, normal);
  vector_between(node->past_position, node->guess, back);
  node->bed = spring_make(step, stiffness, 2 * BED_DAMPING * sqrt(mass / stiffness), 0,
                          vector_dot(back, normal) - node->gap, step->state->nodes[k].reaction);
  memcpy(node->bed.direction, normal, sizeof normal);
  if (line->friction > 0) add_friction(step, k);
}

/* The node before a held end also has the inertia of the end's half segment, so that the body feels none directly. */
static void prepare_node(const step_work *step, int k) {
  const line_spec *line = step->line;
  const line_node *old = &step->state->nodes[k];
  const double density = step->around->water[k].density;
  node_step *node = &step->nodes[k];
  double along[3], velocity[3], excess[3], weight[3];
  vector_between(node[-1].guess, node[k < line->segments].guess, along);
  vector_normalize(along);
  for (int axis = 0; axis < 3; axis++) {
    velocity[axis] = (node->guess[axis] - node->past_position[axis]) / step->tau;
    excess[axis] = (velocity[axis] - past_value(step, old->velocity[axis], old->last_velocity[axis])) * step->tau;
  }
  add_drag(step, k, along, velocity);
  if (k > step->last_free) return;
  prepare_bed(step, k);

  const bool carries_end = k == step->last_free && k < line->segments;
  const double scale = line_node_length(line, k) * (carries_end ? 1.5 : 1) / (step->tau * step->tau);
  const double displaced = density * line_area(line);
  stiffness_add(node->loads.stiffness, along, scale * (line->mass_per_length + displaced * line->added_mass[ACROSS]),
                scale * (line->mass_per_length + displaced * line->added_mass[ALONG]));
  line_node_weight(line, k, density, step->around->gravity, node->loads.force);
  line_node_weight(line, k, line_water_density(&line->water, old->position[2]), step->around->gravity, weight);
  for (int row = 0; row < 3; row++) {
    node->lossy[row] += node->loads.force[row] - weight[row]; /* buoyancy that the waves have changed */
    node->loads.force[row] = weight[row] + node->lossy[row] - vector_dot(node->loads.stiffness[row], excess);
    for (int column = 0; column < 3; column++) node->loads.stiffness[row][column] += node->lossy_stiffness[row][column];
  }
}

/* The spring's force at its present extent, which is negative if it is held to be active though it is not. */
static double engage(one_way_spring *spring) {
  spring->is_active |= spring->extent > spring->free_extent && spring->releases == 0;
  return spring->is_active ? spring->stiffness * (spring->extent - spring->free_extent) : 0;
}

static void assemble(const step_work *step) {
  for (int k = 1; k <= step->line->segments; k++) {
    node_step *node = &step->nodes[k];
    node_equation *equation = &step->equations[k];
    one_way_spring *segment = &node->segment, *bed = &node->bed;
    *equation = node->loads;
    bed->extent = k > step->last_free ? -INFINITY : -node->gap - vector_dot(node->moved, bed->direction);
    const double reaction = engage(bed);
    for (int row = 0; row < 3; row++) {
      equation->force[row] += reaction * bed->direction[row] - vector_dot(node->loads.stiffness[row], node->moved);
      segment->direction[row] = node->guess[row] - node[-1].guess[row] + (node->moved[row] - node[-1].moved[row]);
    }
    if (bed->is_active) stiffness_add(equation->stiffness, bed->direction, 0, bed->stiffness);
    segment->extent = vector_normalize(segment->direction);
    const double tension = engage(segment);
    if (segment->is_active)
      equations_add_segment(equation, segment->direction, tension,
                            segment->force / MAX(segment->extent, segment->free_extent), segment->stiffness);
  }
}

/* Takes the force that the solution gives. Returns whether the spring has engaged or let go. */
static bool update_spring(one_way_spring *spring, double extension) {
  const double force = spring->stiffness * (spring->extent + extension - spring->free_extent);
  const bool was_active = spring->is_active;
  spring->is_active = force > 0 || (was_active && spring->releases == MAX_RELEASES);
  spring->releases += was_active && !spring->is_active;
  spring->force = was_active ? fmax(force, 0) : 0;
  return spring->is_active != was_active;
}

/* Returns whether another is needed. */
static bool newton_pass(const step_work *step) {
  const int count = step->line->segments;
  const double tolerance = TOLERANCE * line_segment_length(step->line);
  assemble(step);
  equations_solve(step->equations, count, step->last_free);
  bool goes_on = false;
  for (int k = 1; k <= count; k++) {
    node_step *node = &step->nodes[k];
    const double *shift = step->equations[k].force;
    double change[3];
    vector_between(step->equations[k - 1].force, shift, change);
    for (int axis = 0; axis < 3; axis++) node->moved[axis] += shift[axis];
    goes_on |= update_spring(&node->segment, vector_dot(change, node->segment.direction));
    goes_on |= update_spring(&node->bed, -vector_dot(shift, node->bed.direction));
    goes_on |= vector_dot(change, change) > tolerance * tolerance;
  }
  return goes_on;
}

/* The work done against drag, friction, the bed and the segment's damper. */
static double loss_at(const step_work *step, int k) {
  const line_node *old = &step->state->nodes[k];
  node_step *node = &step->nodes[k];
  double place[3], before[3], travel[3], loss = 0;
  place_of(node, place);
  place_of(node - 1, before);
  vector_between(old->position, place, travel);
  for (int axis = 0; axis < 3; axis++)
    loss -= travel[axis] * (node->lossy[axis] - vector_dot(node->lossy_stiffness[axis], node->moved) +
                            (old->reaction + node->bed.force) / 2 * node->bed.direction[axis]);
  const double stretch = stretch_of(step, k, before, place);
  const double last_stretch = stretch_of(step, k, old[-1].position, old->position);
  const double lengthening = distance_between(before, place) - distance_between(old[-1].position, old->position);
  return loss + (old->tension + node->segment.force) / 2 * lengthening -
         line_segment_stiffness(step->line, k) * (stretch - last_stretch) * (stretch + last_stretch) / 2;
}

static void finish(const step_work *step) {
  const int count = step->line->segments;
  line_state *state = step->state;
  for (int k = 1; k <= count; k++) state->dissipated += loss_at(step, k);
  for (int k = 1; k <= count; k++) {
    line_node *node = &state->nodes[k];
    memcpy(node->last_position, node->position, sizeof node->position);
    memcpy(node->last_velocity, node->velocity, sizeof node->velocity);
    place_of(&step->nodes[k], node->position);
    for (int axis = 0; axis < 3; axis++)
      node->velocity[axis] = (node->position[axis] - step->nodes[k].past_position[axis]) / step->tau;
    node->tension = step->nodes[k].segment.force;
    node->reaction = step->nodes[k].bed.force;
  }
  state->last_dt = step->dt;
  memset(state->pull, 0, sizeof state->pull);
  if (step->last_free < count) line_find_pull(step->line, step->around, step->nodes[count].lossy, state);
}

void line_step(const line_spec *line, const line_surroundings *around, const double fairlead[3], double dt,
               line_state *state) {
  const int count = line->segments;
  /* The formula is unstable if steps keep growing faster than this. With no ratio it is Euler's. */
  const double ratio = dt < 2.4 * state->last_dt ? dt / state->last_dt : 0;
  const step_work step = {.line = line,
                          .around = around,
                          .state = state,
                          .nodes = heap_allocate((size_t)count + 1, sizeof *step.nodes),
                          .equations = heap_allocate((size_t)count + 1, sizeof *step.equations),
                          .last_free = fairlead ? count - 1 : count,
                          .dt = dt,
                          .tau = dt * (1 + ratio) / (1 + 2 * ratio),
                          .lead = ratio * ratio / (1 + 2 * ratio)};
  for (int k = 1; k <= count; k++) {
    const line_node *node = &state->nodes[k];
    for (int axis = 0; axis < 3; axis++) {
      step.nodes[k].guess[axis] = node->position[axis] + dt * node->velocity[axis];
      step.nodes[k].past_position[axis] = past_value(&step, node->position[axis], node->last_position[axis]);
    }
  }
  if (fairlead) memcpy(step.nodes[count].guess, fairlead, sizeof step.nodes->guess);
  for (int k = 1; k <= count; k++) {
    prepare_segment(&step, k);
    prepare_node(&step, k);
  }
  for (int pass = 0; pass < count + SPARE_PASSES && newton_pass(&step); pass++) continue;
  finish(&step);
  free(step.nodes);
  free(step.equations);
}
