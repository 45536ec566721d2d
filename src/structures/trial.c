#include "structures/trial.h"

#include "motion/added_mass.h"

static floating_spec with_extra_inertia(const body_trial *trial, uint32_t body) {
  floating_spec spec = trial->specs[body].floating;
  for (int axis = 0; axis < 3; axis++) spec.inertia.at[axis][axis] += trial->reactions[body].extra_inertia;
  return spec;
}

void trial_advance(body_trial *trial, uint32_t body) {
  body_step *step = &trial->steps[body];
  const rigid_state *start = &trial->starts[body].rigid, *end = &trial->ends[body].rigid;
  trial->ends[body] = trial->starts[body];
  if (trial->specs[body].is_floating) {
    for (int k = 0; k < FREEDOMS; k++) {
      step->reaction[k] = trial->impulses[body][k] / trial->kick;
      step->last_reaction[k] = trial->reactions[body].load[k];
    }
    const floating_spec spec = with_extra_inertia(trial, body);
    floating_advance(&spec, step, &trial->ends[body]);
  } else {
    body_advance_wall(&trial->specs[body], step, &trial->ends[body]);
  }
  double *velocity = trial->velocities[body];
  vector_between(start->displacement, end->displacement, velocity);
  rigid_rotation_between(start->orientation, end->orientation, velocity + 3);
  for (int k = 0; k < FREEDOMS; k++) velocity[k] /= trial->dt;
}

void trial_mobility(const body_trial *trial, uint32_t body, double mobility[FREEDOMS][FREEDOMS]) {
  const floating_spec spec = with_extra_inertia(trial, body);
  const body_mass mass = floating_mass(&spec, &trial->starts[body].rigid);
  added_mass_invert(&mass, &trial->steps[body], mobility);
}

void trial_add_impulse(body_trial *trial, const constraint_row *row, double impulse) {
  EACH_SIDE(row, side) freedoms_add(trial->impulses[row->body[side]], impulse, row->jacobian[side]);
}

double trial_loss(const body_trial *trial, const constraint_row *row, double impulse) {
  return -impulse * (row_rate(row, trial->last_velocities) + row_rate(row, trial->velocities)) / 2;
}

joint_pose joint_pose_in(const joint_spec *joint, const body_state *states) {
  static const rigid_state ground = {.orientation = {1}};
  return (joint_pose){&states[joint->body].rigid, joint->other == FIXED_SOLID ? &ground : &states[joint->other].rigid};
}
