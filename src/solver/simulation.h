/* A run in progress, shared by the files of this folder. Functions that take it are collective, unless noted or inline.
 */
#pragma once

#include "domain/routing.h"
#include "io/output.h"
#include "plan/plan.h"
#include "setup/generate.h"
#include "setup/inflow.h"
#include "setup/sensor_points.h"
#include "solver/binding.h"
#include "solver/callbacks.h"
#include "solver/stopping.h"

/* Past this share of the sound speed the fluid is no longer nearly incompressible. */
static const double MAX_MACH = 0.3;

typedef struct {
  size_t count;
  mounted_sensor *sensors;
} carried_set;

typedef struct {
  const spume_options *options;
  simulation_case setup; /* borrowed, as the options and callbacks are */
  const case_callbacks *callbacks;
  bool callback_has_failed; /* before a step, so the state is whole */
  case_census census;       /* its totals are those at the start; its lines follow the particles */
  job_binding binding;
  run_plan plan;
  subdomain local;
  run_output *output;
  run_progress progress;
  run_forcing forcing;
  rigid_state *body_places; /* in the records that were written last */
  double (*middle_arms)[3]; /* from each body's reference to its middle, at the start */
  carried_set carried, level_gauges;
  flow_zone *zones;
  inflow_layer *inflow_layers; /* per inlet */
  stop_watch watch;
  double *gauge_beds;
  particle_array stranded; /* the rank's particles, if a device refused their buffers when the cuts moved */

  json_t *first_plan; /* on rank 0 */
  uint64_t first_bytes, first_step;
  bool is_prepared; /* the lists are valid */
  bool has_started; /* the set-up is whole, but for any repacking */
  bool has_particles, warned_of_speed, warned_of_crushing;
  double particle_steps;
  double imbalance;      /* at the last step */
  double even_imbalance; /* just after the last cut; 0 until it is known */
  double wasted_steps;   /* lost to imbalance since then */
  uint64_t rebuilds, rebalances, streaming_ranks;
  struct {
    double setup, stepping, output;
  } seconds;
} simulation;

/* A wall counts as the densest fluid. */
static inline int simulation_fluid_of(const simulation *run, const record *state) {
  return (int)(record_is_wall(state) ? run->local.space.data.physics.wall_fluid
                                     : (float_bits(state->pressure_term) & TAG_MASK) >> 1);
}

/* The device's sums are in the units of the walls' fluid. */
static inline double simulation_unit_mass(const simulation *run) {
  return model_particle_mass(&run->setup.model, model_wall_fluid(&run->setup.model));
}

static inline const char *simulation_shape_name(const simulation *run, uint64_t id) {
  const scene_geometry *geometry = &run->setup.geometry;
  const uint32_t shape = id_shape(id);
  return shape < geometry->shape_count && geometry->shapes[shape].name ? geometry->shapes[shape].name : "";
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

/* start.c */
spume_status simulation_start(simulation *run);
spume_status simulation_close_device(simulation *run);
void simulation_release(simulation *run);

/* loading.c */
/* Refills the census's lines from the particles, with their counted work if `list_lengths` is not NULL. */
void loading_count(simulation *run, const particle_array *particles, const uint16_t *list_lengths);
spume_status loading_plan(const simulation *run, run_plan *plan);
/* These allocate as run->plan says, and leave the particles indexed. */
spume_status loading_generate(simulation *run);
spume_status loading_deliver(simulation *run, particle_array *particles);
/* Whether every particle is still on a device or stranded, after a failure. */
bool loading_is_whole(const simulation *run);

/* balance.c */
spume_status balance_if_due(simulation *run);
/* After a rebuild that did not fit: completes it with other cuts, or keeps its failure. */
spume_status balance_for_room(simulation *run);

/* passes.c */
/* What the forces need of `records`: the walls' pressure and the notes. The last exchange is left under way. */
void passes_prepare(simulation *run, record *records, double time);
void passes_integrate(simulation *run, double dt);

/* bodies.c */
void bodies_start(simulation *run); /* before any particle is loaded */
/* Before a force pass: to the step's middle, or by the loads in the records that it will read to the step's end. */
void bodies_predict(simulation *run, double dt);
void bodies_advance(simulation *run, double dt);
void bodies_settle(simulation *run); /* before any other pass */
/* A floating body's centre of mass, or the middle of a wall's bounds: from the datum, and within any period. */
void bodies_find_middle(const simulation *run, const body_spec *body, double middle[3]);
spume_status bodies_explain_escape(const simulation *run); /* of run->part.escaped_shape */

/* zones.c */
void zones_start(simulation *run); /* before any particle is loaded */
void zones_release(simulation *run);
/* Before a force pass, as for bodies. */
void zones_predict(simulation *run, double dt);
void zones_advance(simulation *run, double dt);
/* Adds the layers that are due at the inlets, on all ranks or on none. A rebuild must follow. */
spume_status zones_emit(simulation *run);
uint64_t zones_passed(const simulation *run, zone_kind kind); /* particles, through all inlets or all outlets */

/* The particles that there are now, on all ranks. */
static inline uint64_t simulation_particles(const simulation *run) {
  return run->census.fluid + run->census.wall + zones_passed(run, ZONE_INLET) - zones_passed(run, ZONE_OUTLET) -
         run->local.lost;
}

/* carried.c: adds the sensors' readings to their sums. Not collective. */
void carried_sense(simulation *run, const carried_set *set);

/* callback_state.c: generate_particles() through any callback, with `run` as the sink's context. Not collective. */
spume_status callback_generate(simulation *run, particle_sink *sink);

/* callback_motion.c: these put the callbacks' answers in their bodies. */
spume_status callback_start_motions(simulation *run);
spume_status callback_step_motions(simulation *run, double dt);

/* step.c */
/* Rebuilds the lists if the next step needs it, and prepares its forces. */
spume_status step_prepare(simulation *run);
spume_status step_advance(simulation *run, stop_request *request);
spume_status step_settle(simulation *run, double dt, stop_request *request); /* with the clock stopped */

/* repack.c: takes the steps that are left of a repacking. */
spume_status repack_run(simulation *run);

/* instability.c: SPUME_UNSTABLE, with the worst particle and advice, unless the flow is sound. */
spume_status instability_check(simulation *run);

/* spoilage.c */
spume_status spoilage_measure(simulation *run);     /* once after each step */
spume_status spoilage_check(const simulation *run); /* SPUME_UNSTABLE, with the remedy; not collective */

/* saving.c */
spume_status saving_write_checkpoint(simulation *run);
spume_status saving_answer(simulation *run, stop_request request); /* SPUME_STOPPED if it asks for that */

/* sampling.c */
spume_status sampling_take(simulation *run, series_sample *sample); /* release it even after a failure */
void sampling_release(series_sample *sample);
spume_status sampling_write_row(simulation *run);

/* frames.c */
/* Sets the fields that need no pass. Not collective. */
void frames_convert(const simulation *run, const particle *batch, size_t count, frame_chunk *chunk);
spume_status frames_write(simulation *run);

/* summary.c: writes summary.json and closes the folder. Returns `outcome`, or a failure of its own. */
spume_status summary_close(simulation *run, spume_status outcome);

/* debug_log.c */
void debug_log_buffers(simulation *run);
void debug_log_timing(const simulation *run);
