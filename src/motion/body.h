/* A body: one or more wall shapes that move together. Every rank follows every body, with the same bits. */
#pragma once

#include "motion/floating.h"
#include "motion/prescribed.h"

enum { MAX_BODIES = 1024 };

typedef struct {
  char *name;
  double reference[3]; /* at the start: a floating body's centre of mass, or the point that a wall rotates about */
  bool is_floating;
  motion_spec motion;
  floating_spec floating;
  bool has_level_gauge;  /* which moves with it, and is read at every step */
  double level_gauge[3]; /* its z is the top of the wire */
} body_spec;

body_state body_start(const body_spec *body);

/* Half a step on, before that step's loads are known. */
rigid_state body_predict(const body_spec *body, const body_state *state, double time, double dt);

void body_advance_wall(const body_spec *body, const body_step *step, body_state *state);
