/* The initial state that a calling program gives. */
#include "base/heap.h"
#include "setup/initial_state.h"
#include "solver/simulation.h"

#include <math.h>
#include <stdlib.h>

static spume_status check_state(const physics_model *model, const fluid_properties *fluid,
                                const spume_particle *given) {
  const double *velocity = given->velocity;
  for (int axis = 0; axis < 3; axis++)
    if (!(fabs(velocity[axis]) <= MAX_SPEED))
      return status_fail(SPUME_BAD_INPUT, "gave a velocity of %g along %c. It must be within %d m/s of zero",
                         velocity[axis], 'x' + axis, MAX_SPEED);
  if (model->dimensions == 2 && velocity[1] != 0)
    return status_fail(SPUME_BAD_INPUT, "gave a y velocity in a 2D case. Use x and z, the first and the third");
  if (!isfinite(given->pressure)) return status_fail(SPUME_BAD_INPUT, "gave a pressure of %g", given->pressure);
  if (initial_check_pressure(fluid, given->pressure) == SPUME_OK) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT, "gave a pressure of %g. %s", given->pressure, status_message());
}

static spume_status ask_for_state(const simulation *run, particle *item) {
  const physics_model *model = &run->setup.model;
  const int number = simulation_fluid_of(run, &item->state);
  const fluid_properties *fluid = &model->fluids[number];
  const double pressure = initial_pressure_of(fluid, item->state.density_deviation);
  spume_particle given = {.id = item->id,
                          .shape = simulation_shape_name(run, item->id),
                          .fluid = number,
                          .pressure = pressure,
                          .density = fluid->density * (1 + (double)item->state.density_deviation),
                          .mass = model_particle_mass(model, number)};
  particle_metres(&run->census.grid, item, given.position);
  for (int axis = 0; axis < 3; axis++) given.velocity[axis] = item->state.velocity[axis];
  const int answer = run->callbacks->set_state(run->callbacks->state_context, &given);
  if (answer != 0) return status_fail(SPUME_BAD_INPUT, "returned %d", answer);
  TRY(check_state(model, fluid, &given));
  for (int axis = 0; axis < 3; axis++) item->state.velocity[axis] = (float)given.velocity[axis];
  if (given.pressure != pressure)
    item->state.density_deviation = (float)model_density_deviation_at(fluid, given.pressure);
  return SPUME_OK;
}

typedef struct {
  simulation *run;
  particle_sink *sink;
  particle *batch;
  spume_status status;
} state_filter;

static void filter_batch(void *context, const particle *batch, size_t count) {
  state_filter *filter = context;
  memcpy(filter->batch, batch, count * sizeof *batch);
  for (particle *item = filter->batch; item < filter->batch + count && filter->status == SPUME_OK; item++)
    if (!record_is_wall(&item->state) && ask_for_state(filter->run, item) != SPUME_OK)
      filter->status = status_fail(SPUME_BAD_INPUT, "for %s, the initial state's callback %s",
                                   particle_describe(&filter->run->census.grid, item).text, status_message());
  filter->sink(filter->run, filter->batch, count);
}

spume_status callback_generate(simulation *run, particle_sink *sink) {
  if (!run->callbacks->set_state) return generate_particles(&run->setup, &run->census.grid, &run->local.map, sink, run);
  state_filter filter = {run, sink, heap_allocate(STAGING_PARTICLES, sizeof(particle)), SPUME_OK};
  const spume_status status =
      generate_particles(&run->setup, &run->census.grid, &run->local.map, filter_batch, &filter);
  free(filter.batch);
  return status == SPUME_OK ? filter.status : status;
}
