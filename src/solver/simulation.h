/* A run in progress: its parts, each of which owns its state. solver/step.c has the order of a step.
 * In this folder, a function that takes a part or the whole is collective, unless it is inline or noted as local. */
#pragma once

#include "io/output.h"
#include "solver/balance.h"
#include "solver/bodies.h"
#include "solver/callbacks.h"
#include "solver/open_boundaries.h"
#include "solver/sensors.h"
#include "solver/stopping.h"
#include "solver/traffic.h"

typedef struct {
  const spume_options *options;
  simulation_case setup; /* borrowed, as the options and callbacks are */
  const case_callbacks *callbacks;
  case_census census; /* its totals are those at the start; its lines follow the particles */
  flow_zone *zones;
  job_binding binding;
  subdomain local;
  particle_distribution distribution;
  load_balancer balancer;
  body_system bodies;
  boundary_system boundaries;
  probe_history history;
  sensor_system sensors;
  stop_watch watch;
  run_output *output;
  run_progress progress; /* this and the next are what a checkpoint holds beside the particles */
  run_forcing forcing;

  bool has_started;         /* the set-up is whole, but for any repacking */
  bool is_prepared;         /* the lists are valid, and the passes before the forces have run */
  bool callback_has_failed; /* before a step, so the state is whole */
  bool warned_of_speed;

  /* For the log and the summary. */
  json_t *first_plan; /* on rank 0 */
  uint64_t first_step, rebuilds, streaming_ranks;
  double particle_steps;
  traffic_log traffic;
  struct {
    double setup, stepping, output;
  } seconds;
} simulation;

/* For a pass at `time`, in a step of `dt`. */
static inline step_conditions simulation_conditions(const simulation *run, double time, double dt) {
  double gravity[3];
  case_gravity_at(&run->setup, time, gravity);
  return conditions_make(&run->setup.model, run->census.grid.unit, gravity, dt);
}

/* For a pass between steps. Its step is the last, or before the first, the one to come. */
static inline step_conditions simulation_conditions_now(const simulation *run) {
  const run_progress *progress = &run->progress;
  const double dt = progress->last_dt > 0 ? progress->last_dt : time_step_choose(&run->setup.model, &progress->flow);
  return simulation_conditions(run, progress->time, dt);
}

/* The particles that there are now, on all ranks. */
static inline uint64_t simulation_particles(const simulation *run) {
  return run->census.fluid + run->census.wall + boundaries_entered(&run->boundaries) -
         boundaries_left(&run->boundaries) - run->local.departures.lost - run->local.departures.trapped;
}

static inline bool simulation_writes_particles(const simulation *run) {
  return !(run->options->debug & DEBUG_NO_OUTPUT);
}

/* Millions of particle steps a second. */
static inline double mipps_of(double particle_steps, double seconds) {
  return seconds > 0 ? particle_steps / seconds / 1e6 : 0;
}

static inline double simulation_mipps(const simulation *run) {
  return mipps_of(run->particle_steps, run->seconds.stepping);
}
