/* What a calling program has hooked into a case. Its answers are checked before they change anything. */
#pragma once

#include "setup/generate.h"
#include "spume/simulation.h"

typedef struct {
  spume_motion_callback *call; /* NULL if there is none */
  void *context;
  double lever; /* the body's greatest distance from its pivot */
} motion_hook;

typedef struct {
  spume_state_callback *set_state; /* NULL if there is none */
  void *state_context;
  motion_hook *motions; /* per body */
} case_callbacks;

/* Local: generate_particles(), through any callback for the initial state. */
spume_status callbacks_generate(const case_callbacks *callbacks, const simulation_case *setup, const cell_grid *grid,
                                const subdomain_map *map, int threads, particle_sink *sink, void *context);

/* Collective. These put the answers in the case's bodies: for time 0, and for the middle and the end of a step. */
spume_status callbacks_start_motions(const case_callbacks *callbacks, simulation_case *setup, bool is_resumed);
spume_status callbacks_step_motions(const case_callbacks *callbacks, simulation_case *setup, const body_state *states,
                                    double time, double dt);

/* Between a spume_motion and a rigid_state, either way. */
#define COPY_MOTION(to, from)                                                                                          \
  do {                                                                                                                 \
    for (int k = 0; k < 4; k++) (to)->orientation[k] = (from)->orientation[k];                                         \
    for (int k = 0; k < 3; k++) {                                                                                      \
      (to)->displacement[k] = (from)->displacement[k];                                                                 \
      (to)->velocity[k] = (from)->velocity[k];                                                                         \
      (to)->acceleration[k] = (from)->acceleration[k];                                                                 \
      (to)->spin[k] = (from)->spin[k];                                                                                 \
      (to)->spin_rate[k] = (from)->spin_rate[k];                                                                       \
    }                                                                                                                  \
  } while (0)
