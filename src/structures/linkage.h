/* The joints in a step. Their impulses act at its start, and are those that close the joints at its end, as in SHAKE
 * (Ryckaert, Ciccotti and Berendsen 1977). So nothing drifts, and a mechanism keeps its energy. */
#pragma once

#include "structures/bounded.h"
#include "structures/trial.h"

typedef struct {
  const joint_spec *specs; /* by joint, as are the next two */
  joint_state *states;
  size_t *first_bounded; /* in a step: the first of its rows in the bounded_set */
  body_trial *trial;
  mechanism_set *mechanisms;
} linkage;

/* Sets the mobility of the mechanism's bodies and factors its equations. */
void linkage_prepare(const linkage *joints, mechanism *linked);

/* Finds the joints' impulses, beside those that the trial has, and leaves the bodies advanced. */
void linkage_close(const linkage *joints, mechanism *linked);

/* Adds the joints' answer to impulses that would give free bodies these velocities. A light body would otherwise be
 * tried so far from its joints that linkage_close() could not bring it back. */
void linkage_withstand(const linkage *joints, mechanism *linked, double (*velocities)[FREEDOMS]);

/* Adds the limits and the Coulomb dampers of a mechanism that is closed. */
void linkage_add_bounded(const linkage *joints, const mechanism *linked, bounded_set *bounded);

/* Sets the joints' states. Returns the widest that one is open, in metres, and sets `widest` to its number. */
double linkage_finish(const linkage *joints, mechanism *linked, const bounded_set *bounded, uint32_t *widest);
