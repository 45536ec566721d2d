/* A rigid body's state and inertia, and what a step tells it. Everything is in the case's axes, and in radians. */
#pragma once

#include "base/vector.h"

#include <stdbool.h>

enum { FREEDOMS = 6 }; /* the slides along x, y and z, then the turns about them */

static inline double freedoms_dot(const double a[FREEDOMS], const double b[FREEDOMS]) {
  return vector_dot(a, b) + vector_dot(a + 3, b + 3);
}

static inline void freedoms_add(double sum[FREEDOMS], double factor, const double added[FREEDOMS]) {
  for (int k = 0; k < FREEDOMS; k++) sum[k] += factor * added[k];
}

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

void rigid_turn_vector(const double orientation[4], const double vector[3], double turned[3]);

void quaternion_invert(const double orientation[4], double inverse[4]);

/* The rotation by `first` and then by `second`. */
void quaternion_multiply(const double second[4], const double first[4], double product[4]);

/* The axis times the angle, which is at most half a turn. */
void quaternion_rotation(const double orientation[4], double rotation[3]);

/* What rigid_rotate() would take from the one to the other. */
void rigid_rotation_between(const double from[4], const double to[4], double rotation[3]);

/* Roll about x, then pitch about y, then yaw about z, each by the right-hand rule. Of the two sets that give the
 * orientation, it is the one with less roll and yaw, so a body that only pitches can pass the vertical. */
void rigid_angles(const double orientation[4], double angles[3]);

/* The velocity and the spin, `dt` earlier at the same accelerations. */
void rigid_velocity_before(const rigid_state *state, double dt, double velocity[FREEDOMS]);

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
  /* On a floating body, from its joints and contacts. These act at a step's start, whatever the integrator. */
  double reaction[FREEDOMS], last_reaction[FREEDOMS];
  /* The rest holds at the step's middle, or else at its start. */
  bool is_at_middle;
  double gravity[3];
  double force[3], moment[3];            /* on a floating body, about its reference: from the fluid and from moorings */
  double added_mass[FREEDOMS][FREEDOMS]; /* of the fluid whose load assumed the last step's acceleration */
  double level;                          /* the z of the water's surface at the body's level gauge, if it has one */
} body_step;
