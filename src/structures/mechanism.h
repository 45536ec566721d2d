/* A mechanism is a set of floating bodies that joints link, or one body that none does. Its joints' equations are
 * solved together and directly, so that a light body between heavy ones is no harder than any other. */
#pragma once

#include "motion/body.h"
#include "structures/joint.h"

enum { MAX_JOINTS = 2048, MAX_MECHANISM_JOINTS = 200 /* the work can grow with its cube */ };

#define NO_MECHANISM UINT32_MAX

/* A coordinate that a joint locks, or on which its spring or linear damper acts. */
typedef struct {
  uint32_t joint;
  int coordinate;
  constraint_row row;
  double compliance;  /* the rate that it yields by, per unit of impulse; 0 if it is locked */
  double rate_offset; /* which its spring and its last rate add to the error */
  double slack;       /* the slight compliance that lets joints be redundant */
  double impulse;
  size_t first_coupled; /* the first equation that has a body of this one's */
} joint_equation;

typedef struct {
  size_t first_slot, body_count; /* in mechanism_set.bodies */
  size_t joint_count, equation_count;
  uint32_t *joints;
  joint_equation *equations;
  double *factor;  /* Cholesky's, of the equations' mobility */
  double *scratch; /* a number for each equation */
} mechanism;

typedef struct {
  size_t count;
  mechanism *items;
  uint32_t *bodies;                       /* by slot: those of one mechanism after another */
  uint32_t *slots, *mechanism_numbers;    /* by body; a wall has NO_MECHANISM */
  double (*mobility)[FREEDOMS][FREEDOMS]; /* by body: its inverse mass, which the caller sets. A wall's is zero */
} mechanism_set;

mechanism_set mechanisms_make(const body_spec *bodies, size_t body_count, const joint_spec *joints, size_t joint_count);
void mechanisms_release(mechanism_set *set);

/* The rate that a unit impulse along one row gives another, if no joint holds their bodies. */
double mechanisms_coupling(const mechanism_set *set, const constraint_row *one, const constraint_row *other);

/* Adds what an impulse along the row gives the `velocities`, which are by body, if no joint holds its bodies. */
void mechanisms_push(const mechanism_set *set, const constraint_row *row, double impulse,
                     double (*velocities)[FREEDOMS]);

/* Once the mobilities, and the equations' rows and compliances, are set. */
void mechanism_factor(const mechanism_set *set, mechanism *linked);

/* Replaces the rate of each equation, in `scratch`, by the impulse that would make them all zero. */
void mechanism_solve(mechanism *linked);

/* Takes out of the equations' impulses whatever redundant joints only exert on each other. */
void mechanism_share_loads(mechanism *linked);

/* The velocity that each body of the mechanism gains from an impulse on one of them. */
void mechanism_respond(const mechanism_set *set, mechanism *linked, uint32_t body, const double impulse[FREEDOMS],
                       double (*velocities)[FREEDOMS]);
