/* A step of the bodies, tried again as the impulses of their joints and contacts are found. */
#pragma once

#include "motion/body.h"
#include "structures/joint.h"

/* The water between a body's seated faces and other solids. */
typedef struct {
  double head;    /* its p / rho0, continued to the centre of mass */
  double share;   /* of the seat's rim under the water's level that is wet */
  double suction; /* p / rho0 that water loses on its way under a face that lifts */
  double area;    /* in square spacings */
} film_state;

/* What a body's joints and contacts carry from step to step. A checkpoint stores it as a row of doubles. */
typedef struct {
  double load[FREEDOMS]; /* of them all at the last step's start: the force, and the moment about its centre of mass */
  double contact_force[3]; /* the contacts' part of that */
  double extra_inertia;    /* which keeps a light link under a heavy load from ringing, kg m2 */
  double lost;             /* since the start, to its own damping, its contacts and its joints' limits, J */
  film_state film;
} body_reaction;

/* The arrays are by body. */
typedef struct {
  const body_spec *specs;
  body_reaction *reactions;
  body_step *steps;
  body_state *starts, *ends;
  double (*impulses)[FREEDOMS];
  double (*velocities)[FREEDOMS], (*last_velocities)[FREEDOMS]; /* the means over this step and over the last */
  double dt, last_dt;
  double kick; /* an impulse over its force: the time between the middles of those two steps */
} body_trial;

/* Sets the body's end and its velocity, for its impulse so far. */
void trial_advance(body_trial *trial, uint32_t body);

/* The floating body's inverse mass, with that of the water beside it. */
void trial_mobility(const body_trial *trial, uint32_t body, double mobility[FREEDOMS][FREEDOMS]);

void trial_add_impulse(body_trial *trial, const constraint_row *row, double impulse);

/* What an impulse along the row takes from the bodies' kinetic energy. */
double trial_loss(const body_trial *trial, const constraint_row *row, double impulse);

joint_pose joint_pose_in(const joint_spec *joint, const body_state *states);
