#include "structures/lines/line_dynamics.h"

#include "base/vector.h"
#include "structures/lines/line_step.h"

#include <stdlib.h>

enum { MAX_SUBSTEPS = 16 };

/* How far the pull may leave its trend in a substep, over the greatest pull so far. */
static const double MAX_SURPRISE = 0.004;

/* The parabola through the fairlead's last three places. A kink in its path would be a blow to a stiff line. */
static void fairlead_at(const line_state *state, const double from[3], const double to[3], double dt, double share,
                        double place[3]) {
  for (int axis = 0; axis < 3; axis++) {
    const double rate = (to[axis] - from[axis]) / dt;
    const double bend = state->last_span > 0 ? (rate - state->fairlead_rate[axis]) / (dt + state->last_span) : 0;
    place[axis] = to[axis] - (1 - share) * dt * (rate + share * dt * bend);
  }
}

typedef struct {
  double surprise, greatest_tension;
} attempt_result;

static attempt_result attempt(const line_spec *line, const line_surroundings *around, const double from[3],
                              const double to[3], double dt, int substeps, line_state *state) {
  attempt_result result = {0};
  for (int k = 1; k <= substeps; k++) {
    const double before = vector_length(state->pull), substep = dt / substeps;
    double place[3];
    fairlead_at(state, from, to, dt, (double)k / substeps, place);
    line_step(line, around, place, substep, state);
    const double pull = vector_length(state->pull);
    state->greatest_pull = fmax(state->greatest_pull, pull);
    const double scale = fmax(state->greatest_pull, 0.1 * LINE_GRAVITY * line->mass_per_length * line->length);
    result.surprise = fmax(result.surprise, fabs(pull - before - substep * state->pull_rate) / scale);
    state->pull_rate = (pull - before) / substep;
    result.greatest_tension = fmax(result.greatest_tension, pull);
    for (int node = 1; node <= line->segments; node++)
      result.greatest_tension = MAX(result.greatest_tension, state->nodes[node].tension);
  }
  return result;
}

double line_advance(const line_spec *line, const line_surroundings *around, const double fairlead[3], double dt,
                    line_state *state) {
  if (!fairlead) {
    line_step(line, around, NULL, dt, state);
    return 0;
  }
  int most = 1; /* shorter substeps would only resolve what the segments damp */
  while (most < MAX_SUBSTEPS && dt > 4 * most * line->damping_time) most *= 2;
  int substeps = MIN(MAX((int)state->substeps, 1), most);
  line_state *start = memcpy(heap_allocate(1, line_state_bytes(line)), state, line_state_bytes(line));
  const double *from = start->nodes[line->segments].position;
  attempt_result result = attempt(line, around, from, fairlead, dt, substeps, state);
  while (result.surprise > MAX_SURPRISE && substeps < most) {
    memcpy(state, start, line_state_bytes(line));
    substeps = MIN(4 * substeps, most);
    result = attempt(line, around, from, fairlead, dt, substeps, state);
  }
  state->substeps = result.surprise < MAX_SURPRISE / 8 ? substeps >> 1 : substeps;
  state->last_span = dt;
  for (int axis = 0; axis < 3; axis++) state->fairlead_rate[axis] = (fairlead[axis] - from[axis]) / dt;
  free(start);
  return result.greatest_tension;
}
