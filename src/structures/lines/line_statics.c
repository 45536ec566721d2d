/* The equilibrium is the least of an energy, under the conditions that segments only pull and the bed only pushes. A
 * primal-dual interior-point method finds it from a straight line, however slack or stiff the line is: each condition
 * has a force and a clearance, which stay positive while their product, the barrier, is taken towards zero. */
#include "structures/lines/line_statics.h"

#include "base/vector.h"
#include "structures/lines/line_step.h"
#include "structures/lines/line_system.h"

#include <stdlib.h>

/* The last barrier, over a segment's weight times its length, and what each stage leaves of the one before. */
static const double LAST_BARRIER = 1e-9, BARRIER_RATIO = 0.25;
static const double FADING = 0.6;
enum { STAGE_STEPS = 100, LAST_STAGE_STEPS = 200, RELAXING_STEPS = 1000 };

typedef struct {
  double force, clearance;
  double stiffness, new_force; /* linearized: the force if nothing moved, and its rate with the closing of the gap */
  double direction[3];
} condition;

typedef struct {
  condition segment, bed; /* the segment that ends at the node. A bed that is not there has no force */
  double crossing;        /* 1 if the node has just crossed the water's surface, and fading with each step since */
  double curvature;       /* of the bed under the node's last moves, likewise fading, 1/m */
  double moved;           /* in the last step */
} node_conditions;

typedef struct {
  const line_spec *line;
  bed_map *map;
  const double *gravity;
  line_node *nodes;
  node_conditions *conditions;
  node_equation *equations;
  double barrier;
} line_search;

/* For a force that closes `gap` by `compliance` for each newton. */
static void linearize(condition *held, double barrier, double gap, double compliance) {
  held->stiffness = 1 / (compliance + held->clearance / held->force);
  held->new_force = held->force + held->stiffness * (barrier / held->force - gap - compliance * held->force);
}

/* Under its rest length a segment's length is continued as a parabola, which is smooth where two nodes meet. */
static void add_segment(const line_search *search, int node) {
  const double rest = line_segment_length(search->line);
  condition *segment = &search->conditions[node].segment;
  vector_between(search->nodes[node - 1].position, search->nodes[node].position, segment->direction);
  const double length = vector_length(segment->direction), scale = fmax(length, rest);
  for (int axis = 0; axis < 3; axis++) segment->direction[axis] /= scale;
  const double gap = length > rest ? rest - length : (rest - length) * (rest + length) / (2 * rest);
  linearize(segment, search->barrier, gap, rest / search->line->axial_stiffness);
  const double across = segment->force / scale;
  equations_add_segment(&search->equations[node], segment->direction, segment->new_force, across,
                        segment->stiffness + (length > rest ? 0 : across));
}

static void add_node(const line_search *search, int node) {
  const line_spec *line = search->line;
  const double *position = search->nodes[node].position, depth = fabs(line->water.level - position[2]);
  node_equation *equation = &search->equations[node];
  node_conditions *own = &search->conditions[node];
  line_node_weight(line, node, line_water_density(&line->water, position[2]), search->gravity, equation->force);
  /* The first keeps slack nodes on a level bed determined. The second keeps a floating one from leaping over the
   * surface. */
  stiffness_add(equation->stiffness, (double[3]){0}, 10 * LAST_BARRIER * LINE_GRAVITY * line->mass_per_length, 0);
  if (2 * depth < line->water.surface_width) own->crossing = 1;
  if (line->water.density > 0)
    equation->stiffness[2][2] += own->crossing * line->water.density * line_area(line) * line_segment_length(line) *
                                 fabs(search->gravity[2]) / fmax(2 * depth, line->water.surface_width);
  if (own->bed.force == 0) return;
  double turn[3];
  memcpy(turn, own->bed.direction, sizeof turn);
  const double gap = line_node_gap(line, search->map, search->gravity, search->nodes[line->segments].position, position,
                                   own->bed.direction);
  linearize(&own->bed, search->barrier, gap, 1 / line_bed_stiffness(line));
  /* Without this, a node would leap to and fro over a crease for ever. */
  vector_between(own->bed.direction, turn, turn);
  if (own->moved > 0) own->curvature = fmax(FADING * own->curvature, vector_length(turn) / own->moved);
  stiffness_add(equation->stiffness, own->bed.direction, own->bed.force * own->curvature, own->bed.stiffness);
  for (int axis = 0; axis < 3; axis++) equation->force[axis] += own->bed.new_force * own->bed.direction[axis];
}

static double clearance_change(const condition *held, double barrier) {
  return (barrier - held->clearance * held->new_force) / held->force;
}

/* Completes `new_force`, and returns the share of the step, up to `share`, that keeps the condition's two positive. */
static double limit_step(condition *held, double barrier, double closing, double share) {
  if (held->force == 0) return share;
  held->new_force += held->stiffness * closing;
  const double fall = fmax(1 - held->new_force / held->force, -clearance_change(held, barrier) / held->clearance);
  return share * fall > 0.9 ? 0.9 / fall : share;
}

static void take_step(condition *held, double barrier, double share) {
  if (held->force == 0) return;
  held->clearance += share * clearance_change(held, barrier);
  held->force += share * (held->new_force - held->force);
}

/* Returns the greatest change of a segment over its length, or INFINITY if the step had to be cut short. */
static double newton_step(const line_search *search) {
  const line_spec *line = search->line;
  const int count = line->segments;
  node_equation *equations = search->equations;
  memset(equations, 0, (size_t)(count + 1) * sizeof *equations);
  for (int k = 1; k < count; k++) add_node(search, k);
  for (int k = 1; k <= count; k++) add_segment(search, k);
  equations_solve(equations, count, count - 1);

  double share = 1, greatest = 0;
  for (int k = 1; k <= count; k++) {
    node_conditions *own = &search->conditions[k];
    double change[3];
    vector_between(equations[k - 1].force, equations[k].force, change);
    greatest = fmax(greatest, vector_length(change) / line_segment_length(line));
    share = limit_step(&own->segment, search->barrier, vector_dot(change, own->segment.direction), share);
    share = limit_step(&own->bed, search->barrier, -vector_dot(equations[k].force, own->bed.direction), share);
  }
  if (share * greatest > 0.5) share = 0.5 / greatest;
  for (int k = 1; k <= count; k++) {
    node_conditions *own = &search->conditions[k];
    double *position = search->nodes[k].position;
    const bool was_wet = position[2] < line->water.level;
    for (int axis = 0; axis < 3; axis++) position[axis] += share * equations[k].force[axis];
    own->moved = share * vector_length(equations[k].force);
    own->crossing = was_wet != (position[2] < line->water.level) ? 1 : FADING * own->crossing;
    take_step(&own->segment, search->barrier, share);
    take_step(&own->bed, search->barrier, share);
  }
  return share < 1 ? INFINITY : greatest;
}

/* Straight, under a tension that no load can bend much. */
static void start_search(line_search *search, const double fairlead[3]) {
  const line_spec *line = search->line;
  const double mass = fmax(line->mass_per_length, line->water.density * line_area(line)) * line->length;
  const double tension = mass * fmax(vector_length(search->gravity), LINE_GRAVITY) +
                         line->axial_stiffness * fmax(vector_length(fairlead) / line->length - 1, 0);
  search->barrier = tension * line_segment_length(line);
  for (int k = 1; k <= line->segments; k++) {
    double *position = search->nodes[k].position;
    for (int axis = 0; axis < 3; axis++) position[axis] = (double)k / line->segments * fairlead[axis];
    search->conditions[k].segment = (condition){.force = tension, .clearance = line_segment_length(line)};
    if (k < line->segments && isfinite(line->bed.level))
      search->conditions[k].bed = (condition){.force = search->barrier / line->length, .clearance = line->length};
  }
}

/* Of a force and its clearance, one is only what is left of the barrier. */
static double final_force(const line_spec *line, const condition *held) {
  return held->force > LINE_GRAVITY * line->mass_per_length * held->clearance ? held->force : 0;
}

/* On a rugged bed the search may not end. The line then creeps the rest of the way, in ever shorter steps from rest. */
static void relax(const line_spec *line, bed_map *map, const double gravity[3], const double fairlead[3],
                  line_state *state) {
  line_spec plain = *line;
  plain.end_compliance = plain.damping_time = plain.friction = 0;
  node_water *water = heap_allocate((size_t)line->segments + 1, sizeof *water);
  for (int step = RELAXING_STEPS; step > 0; step--) {
    for (int k = 0; k <= line->segments; k++)
      water[k].density = line_water_density(&line->water, state->nodes[k].position[2]);
    const double dt = sqrt(line_segment_length(line) / LINE_GRAVITY) * (0.01 + 0.5 * step / RELAXING_STEPS);
    line_step(&plain, &(line_surroundings){map, gravity, water}, fairlead, dt, state);
    for (int k = 0; k <= line->segments; k++) memset(state->nodes[k].velocity, 0, sizeof state->nodes[k].velocity);
    state->last_dt = state->dissipated = 0;
  }
  free(water);
}

void line_settle(const line_spec *line, bed_map *map, const double gravity[3], const double fairlead[3],
                 line_state *state) {
  const size_t count = (size_t)line->segments + 1;
  const double segment = line_segment_length(line);
  const double last_barrier = LAST_BARRIER * LINE_GRAVITY * line->mass_per_length * segment * segment;
  memset(state, 0, line_state_bytes(line));
  line_search search = {.line = line,
                        .map = map,
                        .gravity = gravity,
                        .nodes = state->nodes,
                        .conditions = heap_allocate(count, sizeof *search.conditions),
                        .equations = heap_allocate(count, sizeof *search.equations)};
  for (start_search(&search, fairlead); search.barrier > last_barrier; search.barrier *= BARRIER_RATIO)
    for (int step = 0; step < STAGE_STEPS && newton_step(&search) > 0.02; step++) continue;
  double change = INFINITY;
  for (int step = 0; step < LAST_STAGE_STEPS && change > 1e-9; step++) change = newton_step(&search);
  for (size_t k = 1; k < count; k++) {
    state->nodes[k].tension = final_force(line, &search.conditions[k].segment);
    state->nodes[k].reaction = final_force(line, &search.conditions[k].bed);
  }
  free(search.conditions);
  free(search.equations);
  if (change > 1e-5) relax(line, map, gravity, fairlead, state);
  state->end_shortening = fmin(line->end_compliance * state->nodes[line->segments].tension, segment / 2);
  line_find_pull(line, &(line_surroundings){map, gravity, NULL}, (double[3]){0}, state);
}

enum { LEAST_CHOSEN = 40, MOST_CHOSEN = 1280 };
static const double TOLERANCE = 0.006; /* of the pull */

/* The pull is off by up to half a segment's weight where the line folds onto the bed or the surface, and by half its
 * buoyancy where it leaves the water. Those errors come and go with the number of segments, so a finer line may hide
 * them. */
static double fold_error(const line_spec *line, const line_state *state, const double gravity[3]) {
  double worst = 0;
  for (int k = line->segments - 1; k > 0; k--) {
    const line_node *node = &state->nodes[k];
    double bend[3], before[3], after[3], change[3];
    for (int axis = 0; axis < 3; axis++)
      bend[axis] = node[-1].position[axis] - 2 * node->position[axis] + node[1].position[axis];
    line_node_weight(line, k, line_water_density(&line->water, node[-1].position[2]), gravity, before);
    line_node_weight(line, k, line_water_density(&line->water, node[1].position[2]), gravity, after);
    vector_between(before, after, change);
    const double angle = fmin(vector_length(bend) / line_segment_length(line), 1);
    worst = fmax(worst, fmax(angle * fmax(vector_length(before), vector_length(after)), vector_length(change)) / 2);
    if (node->tension == 0) break; /* the fairlead feels nothing beyond a slack segment */
  }
  return worst;
}

typedef struct {
  double pull[3], fold_error;
} trial_result;

static trial_result try_segments(line_spec line, int segments, bed_map *map, const double gravity[3],
                                 const double fairlead[3]) {
  line.segments = segments;
  line_state *state = heap_allocate(1, line_state_bytes(&line));
  line_settle(&line, map, gravity, fairlead, state);
  const trial_result result = {{state->pull[0], state->pull[1], state->pull[2]}, fold_error(&line, state, gravity)};
  free(state);
  return result;
}

int line_choose_segments(const line_spec *line, bed_map *map, const double gravity[3], const double fairlead[3]) {
  const double negligible = 1e-6 * LINE_GRAVITY * line->mass_per_length * line->length;
  int segments = LEAST_CHOSEN;
  trial_result coarse = try_segments(*line, segments, map, gravity, fairlead);
  for (; segments < MOST_CHOSEN; segments *= 2) {
    const trial_result fine = try_segments(*line, 2 * segments, map, gravity, fairlead);
    double change[3];
    vector_between(coarse.pull, fine.pull, change);
    const double pull = vector_length(fine.pull);
    if (pull < negligible || fmax(coarse.fold_error, 2 * vector_length(change)) <= TOLERANCE * pull) break;
    coarse = fine;
  }
  return segments;
}
