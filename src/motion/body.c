#include "motion/body.h"

body_state body_start(const body_spec *body) {
  if (body->motion.kind == MOTION_CALLBACK) return (body_state){.rigid = body->motion.callback_start};
  body_state state = {.rigid = RIGID_AT_REST};
  state.rigid = body->is_floating ? floating_start(&body->floating) : prescribed_at(&body->motion, &state, 0);
  return state;
}

rigid_state body_predict(const body_spec *body, const body_state *state, double time, double dt) {
  if (body->motion.kind == MOTION_CALLBACK) return body->motion.callback_middle;
  return body->is_floating ? rigid_extrapolate(&state->rigid, dt / 2)
                           : prescribed_at(&body->motion, state, time + dt / 2);
}

void body_advance_wall(const body_spec *body, const body_step *step, body_state *state) {
  if (body->motion.kind == MOTION_CALLBACK)
    state->rigid = body->motion.callback_end;
  else
    prescribed_advance(&body->motion, step, state);
}
