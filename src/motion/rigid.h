/* A rigid body's state and inertia, and what a step tells it. Everything is in the case's axes, and in radians. */
#pragma once

#include "base/vector.h"

#include <stdbool.h>

typedef struct {
  double displacement[3];      /* of its reference point, since the start */
  double orientation[4];       /* the rotation since the start, as a unit quaternion: w, x, y, z */
  double velocity[3], spin[3]; /* spin is the angular velocity */
  double acceleration[3], spin_rate[3];
} rigid_state;

#define RIGID_AT_REST ((rigid_state){.orientation = {1}})

/* The matrix that rotates vectors as the quaternion does. */
void rigid_matrix(const double orientation[4], double matrix[3][3]);

/* Rotates further, about `rotation` by its length. */
void rigid_rotate(double orientation[4], const double rotation[3]);

/* The displacement of the point that was `arm` from the reference at the start. */
void rigid_point_displacement(const rigid_state *state, const double arm[3], double displacement[3]);

/* `dt` later, at the same accelerations. */
rigid_state rigid_extrapolate(const rigid_state *state, double dt);

/* About the centre of mass. */
typedef struct {
  double at[3][3];
} inertia_tensor;

/* The tensor of a body that has rotated by the unit quaternion. */
inertia_tensor inertia_rotated(const inertia_tensor *inertia, const double orientation[4]);

void inertia_momentum(const inertia_tensor *inertia, const double spin[3], double momentum[3]);

/* The spin about the free axes alone that has this angular momentum about them. */
void inertia_spin(const inertia_tensor *inertia, const bool is_free[3], const double momentum[3], double spin[3]);

/* Whether some distribution of mass has this tensor, to within the rounding of typed numbers. */
bool inertia_is_possible(const inertia_tensor *inertia);

/* What a body carries from step to step. A checkpoint stores it as a row of doubles, so a change here is a change of
 * format. */
typedef struct {
  rigid_state rigid;
  double memory[8]; /* of its kind of motion, such as a wave absorber's; zero at the start */
} body_state;

typedef struct {
  double time, dt; /* of the step's start, and its length */
  double last_dt;  /* 0 at the first step */
  /* The rest holds at the step's middle, or else at its start. */
  bool is_at_middle;
  double gravity[3];
  double force[3], moment[3]; /* on a floating body, about its reference: from the fluid and from contact */
  double added_mass[6][6];    /* of the fluid whose load assumed the last step's acceleration, over the six freedoms */
  double contacts, slip[3];   /* how many it has or is about to have, and its tangential slip under static friction */
  double overlap_allowance;   /* the part of its initial overlap with walls that gives no contact force */
  double level;               /* the z of the water's surface at the body's level gauge, if it has one */
} body_step;
