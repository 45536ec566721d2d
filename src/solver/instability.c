#include "base/heap.h"
#include "base/log.h"
#include "solver/simulation.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  double badness;
  particle item;
} suspect;

static double speed_of(const particle *item) {
  const double velocity[3] = {item->state.velocity[0], item->state.velocity[1], item->state.velocity[2]};
  return hypot(hypot(velocity[0], velocity[1]), velocity[2]);
}

static double badness_of(const particle *item, flow_health health) {
  if (!isfinite(speed_of(item) + item->state.density_deviation)) return INFINITY;
  return health == FLOW_DENSITY_RAN_AWAY ? fabsf(item->state.density_deviation) : speed_of(item);
}

/* Ties go to the lowest id, so that any number of ranks names the same particle. */
static void keep_worse(suspect *worst, const suspect *other) {
  if (other->badness > worst->badness || (other->badness == worst->badness && other->item.id < worst->item.id))
    *worst = *other;
}

static spume_status find_worst(simulation *run, flow_health health, suspect *worst) {
  particle_batch batch = {.source = subdomain_particles(&run->local)};
  *worst = (suspect){.badness = -1};
  while (particle_batch_next(&batch))
    for (const particle *item = batch.items; item < batch.items + batch.count; item++)
      keep_worse(worst, &(suspect){badness_of(item, health), *item});
  suspect *all = heap_allocate(comm_size(), sizeof *all);
  comm_gather_all(worst, sizeof *worst, all);
  for (int rank = 0; rank < comm_size(); rank++) keep_worse(worst, &all[rank]);
  free(all);
  /* A position that has been advanced by a NaN means nothing; its anchor is a fraction of a spacing away. */
  for (int axis = 0; axis < 3 && isinf(worst->badness); axis++)
    worst->item.state.position[axis] = (uint32_t)worst->item.reference[axis];
  return comm_reduce_status(batch.status);
}

spume_status instability_check(simulation *run) {
  static const char *const symptoms[] = {
      [FLOW_NOT_FINITE] = "a value is NaN or infinite",
      [FLOW_DENSITY_RAN_AWAY] = "a density has run away",
      [FLOW_STEP_COLLAPSED] = "the time step has collapsed",
      [FLOW_OUTRAN_LISTS] = "a particle would cross the skin of the neighbour lists (sph.neighbor_skin) in one step"};
  const physics_model *model = &run->setup.model;
  const run_progress *progress = &run->progress;
  const flow_health health = time_step_diagnose(model, &progress->flow);
  if (health == FLOW_STABLE) {
    const double sound_speed = model->fluids[model_wall_fluid(model)].sound_speed;
    if (!run->warned_of_speed && progress->flow.speed > MAX_MACH * sound_speed) {
      log_warning("fast_flow",
                  "at t = %.6g s a particle moves at %.3g m/s, against a sound speed of %.3g m/s. If more than spray "
                  "is that fast, raise the fluid's sound_speed.",
                  progress->time, progress->flow.speed, sound_speed);
      run->warned_of_speed = true;
    }
    return SPUME_OK;
  }
  suspect worst;
  TRY(find_worst(run, health, &worst));
  const fluid_properties *fluid = &model->fluids[simulation_fluid_of(run, &worst.item.state)];
  physics_model adaptive = *model;
  adaptive.fixed_dt = 0;
  char *advice = model->fixed_dt > 0
                     ? heap_format("Use a smaller fixed step than %g s, or none: the adaptive step at rest is %.3g s",
                                   model->fixed_dt, time_step_choose(&adaptive, &(flow_extremes){0}))
                     : heap_format("Lower time.cfl (now %g), or raise sph.artificial_viscosity (now %g)", model->cfl,
                                   model->artificial_viscosity);
  const body_spec *body = case_body_of(&run->setup, id_shape(worst.item.id));
  char *owner = body ? heap_format(", of the body \"%s\"", body->name) : heap_copy_text("");
  status_fail(
      SPUME_UNSTABLE,
      "the simulation went unstable at step %llu, t = %.6g s: %s. The worst is %s%s, with speed %.3g m/s and "
      "density %.6g kg/m3. %s; and keep the fluid's sound_speed (now %.3g m/s) at ten times its greatest speed.",
      (unsigned long long)progress->step, progress->time, symptoms[health],
      particle_describe(&run->census.grid, &worst.item).text, owner, speed_of(&worst.item),
      fluid->density * (1 + worst.item.state.density_deviation), advice, fluid->sound_speed);
  free(advice);
  free(owner);
  return SPUME_UNSTABLE;
}
