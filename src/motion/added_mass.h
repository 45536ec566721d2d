/* The fluid beside a floating body. Its load includes the body's acceleration, which is known only from the last step.
 * That lag would make a light body ring, so the body's equation takes that mass in: (M + A) a = load + A a_last. */
#pragma once

#include "motion/rigid.h"

/* A body's own mass, with its inertia as it is turned now. */
typedef struct {
  double mass;
  inertia_tensor inertia;
  const bool *can_translate, *can_rotate;
} body_mass;

/* (M + A)^-1, and zero for the freedoms that the body lacks. */
void added_mass_invert(const body_mass *body, const body_step *step, double mobility[FREEDOMS][FREEDOMS]);

/* Adds A (a_last - a) to the force and the moment, which are all the loads but gravity. */
void added_mass_correct(const body_mass *body, const body_step *step, const rigid_state *state, double force[3],
                        double moment[3]);
