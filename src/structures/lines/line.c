#include "structures/lines/line.h"

#include "base/vector.h"

/* In steps: the damping time of a line that is as stiff as its body's step can follow. */
static const double DAMPING_STEPS = 0.25;

double line_water_density(const line_water *water, double z) {
  return water->density > 0 ? water->density * fmin(fmax(0.5 + (water->level - z) / water->surface_width, 0), 1) : 0;
}

void line_node_weight(const line_spec *line, int node, double water_density, const double gravity[3],
                      double weight[3]) {
  const double mass = (line->mass_per_length - water_density * line_area(line)) * line_node_length(line, node);
  for (int axis = 0; axis < 3; axis++) weight[axis] = mass * gravity[axis];
}

/* On a hard bed each node that lands jolts a stiff line, and on a soft one a line that rises little loses its shape. */
double line_bed_stiffness(const line_spec *line) {
  const double segment = line_segment_length(line);
  const double compression = 1e-3 * MIN(MAX(fabs(line->bed.fairlead[2]), segment), 10 * segment);
  return LINE_GRAVITY * line->mass_per_length * segment / compression;
}

double line_node_gap(const line_spec *line, bed_map *map, const double gravity[3], const double fairlead[3],
                     const double position[3], double normal[3]) {
  double weight[3];
  line_node_weight(line, 1, line_water_density(&line->water, position[2]), gravity, weight);
  const double gap = line_bed_gap(&line->bed, map, fairlead, position, normal);
  return gap - fmax(-vector_dot(weight, normal), 0) / line_bed_stiffness(line);
}

void line_find_pull(const line_spec *line, const line_surroundings *around, const double drag[3], line_state *state) {
  const int last = line->segments;
  const line_node *end = &state->nodes[last];
  const double density =
      around->water ? around->water[last].density : line_water_density(&line->water, end->position[2]);
  double inward[3], weight[3], normal[3];
  vector_between(end->position, end[-1].position, inward);
  vector_normalize(inward);
  line_node_weight(line, last, density, around->gravity, weight);
  /* The bed carries what cannot hang from a fairlead that is close to it. */
  const double gap = line_bed_gap(&line->bed, around->map, end->position, end->position, normal);
  const double carried = fmax(1 - gap / line_node_length(line, last), 0) * fmax(-vector_dot(weight, normal), 0);
  for (int axis = 0; axis < 3; axis++)
    state->pull[axis] = end->tension * inward[axis] + weight[axis] + carried * normal[axis] + drag[axis];
}

double line_segment_stiffness(const line_spec *line, int node) {
  return 1 / (line_segment_length(line) / line->axial_stiffness + (node == line->segments ? line->end_compliance : 0));
}

double line_segment_rest(const line_spec *line, const line_state *state, int node) {
  return line_segment_length(line) - (node == line->segments ? state->end_shortening : 0);
}

/* The integral of line_water_density() from the level down to z. */
static double displaced_above(const line_water *water, double z) {
  const double depth = water->level + water->surface_width / 2 - z;
  if (water->density == 0 || depth <= 0) return 0;
  return water->density *
         (depth < water->surface_width ? depth * depth / (2 * water->surface_width) : depth - water->surface_width / 2);
}

double line_energy(const line_spec *line, const line_state *state, const double gravity[3]) {
  double energy = 0;
  for (int k = 1; k <= line->segments; k++) {
    const line_node *node = &state->nodes[k];
    double along[3];
    vector_between(node[-1].position, node->position, along);
    const double stretch = fmax(vector_normalize(along) - line_segment_rest(line, state, k), 0);
    const double speed_squared = vector_dot(node->velocity, node->velocity);
    const double axial_squared = pow(vector_dot(node->velocity, along), 2);
    const double displaced = line_water_density(&line->water, node->position[2]) * line_area(line);
    const double kinetic = line->mass_per_length * speed_squared +
                           displaced * (line->added_mass[ACROSS] * (speed_squared - axial_squared) +
                                        line->added_mass[ALONG] * axial_squared);
    const double sunk = displaced_above(&line->water, node->position[2]) - displaced_above(&line->water, 0);
    const double potential =
        -line->mass_per_length * vector_dot(gravity, node->position) - gravity[2] * line_area(line) * sunk;
    energy +=
        line_node_length(line, k) * (kinetic / 2 + potential) + line_segment_stiffness(line, k) * stretch * stretch / 2;
  }
  return energy;
}

/* The body feels the line once a step, and so feels as much of it as a wave runs along in that time. */
void line_suit_step(line_spec *line, double dt, double stiffness) {
  const double wave_speed = sqrt(line->axial_stiffness / line->mass_per_length), segment = line_segment_length(line);
  const double felt = fmax(wave_speed * dt * tanh(line->length / (wave_speed * dt)), segment);
  const double ringing = fmin(line->axial_stiffness / felt / stiffness, 1);
  line->damping_time = fmax(segment / wave_speed, DAMPING_STEPS * dt * sqrt(ringing));
  line->end_compliance = fmax((1 + line->damping_time / dt) / stiffness - felt / line->axial_stiffness, 0);
}
