/* Sensors, bodies and particles for spume/simulation.h. */
#include "api/handles.h"
#include "base/heap.h"
#include "case/syntax/words.h"
#include "solver/saving.h"

typedef enum { READ_GAUGE, READ_PROBE, READ_FORCE, READ_BODY } reading_kind;

/* NULL for a shape that has no load. */
static const char *name_at(const simulation_case *setup, reading_kind kind, size_t index) {
  if (kind == READ_GAUGE) return setup->gauges[index].name;
  if (kind == READ_PROBE) return setup->probes[index].name;
  if (kind == READ_BODY) return setup->bodies[index].name;
  return series_has_load(&setup->geometry.shapes[index]) ? setup->geometry.shapes[index].name : NULL;
}

static spume_status find(const simulation_case *setup, reading_kind kind, const char *name, size_t *index) {
  static const char *const nouns[] = {"gauge", "probe", "wall or body", "moving wall or floating body"};
  const size_t counts[] = {setup->gauge_count, setup->probe_count, setup->geometry.shape_count, setup->body_count};
  for (*index = 0; *index < counts[kind]; ++*index)
    if (name_at(setup, kind, *index) && strcasecmp(name_at(setup, kind, *index), name) == 0) return SPUME_OK;
  word_search search = {.typed = name};
  for (size_t k = 0; k < counts[kind]; k++)
    if (name_at(setup, kind, k)) word_offer(&search, name_at(setup, kind, k));
  if (!search.nearest)
    return status_fail(SPUME_BAD_INPUT, "no %s is called \"%.200s\": the case names none", nouns[kind], name);
  return status_fail(SPUME_BAD_INPUT, "no %s is called \"%.200s\". %s", nouns[kind], name,
                     word_guess(&search, "Use a name that the case gives").text);
}

/* One sample serves all the readings of a step. */
static spume_status look_up(spume_simulation *handle, reading_kind kind, const char *name, bool has_places,
                            size_t *index) {
  spume_status status = api_check_usable(handle);
  if (status == SPUME_OK)
    status = name && has_places ? find(&handle->run.setup, kind, name, index)
                                : status_fail(SPUME_BAD_INPUT, "a reading's name, or a place for its values, is NULL");
  TRY(api_begin_call(handle, kind == READ_BODY ? CALL_READ_BODY : CALL_READ_SENSOR, status));
  if (handle->has_sample || kind == READ_BODY) return SPUME_OK;
  handle->has_sample = true;
  const step_conditions now = simulation_conditions_now(&handle->run);
  return api_keep(handle, sensors_sample(&handle->run.sensors, &now, handle->run.progress.time, &handle->sample));
}

// NOLINTBEGIN(clang-analyzer-core.NonNullParamChecker,clang-analyzer-core.NullDereference): look_up() refuses NULL
spume_status spume_read_gauge(spume_simulation *handle, const char *name, double *level) {
  size_t index = 0;
  TRY(look_up(handle, READ_GAUGE, name, level, &index));
  *level = handle->sample.gauges[index];
  return SPUME_OK;
}

spume_status spume_read_probe(spume_simulation *handle, const char *name, double *pressure, double velocity[3]) {
  size_t index = 0;
  TRY(look_up(handle, READ_PROBE, name, pressure && velocity, &index));
  *pressure = handle->sample.probes[index][0];
  memcpy(velocity, handle->sample.probes[index] + 1, sizeof(double[3]));
  return SPUME_OK;
}

spume_status spume_read_raw_pressure(spume_simulation *handle, const char *name, double *pressure) {
  size_t index = 0;
  TRY(look_up(handle, READ_PROBE, name, pressure, &index));
  *pressure = handle->sample.raw_pressures[index];
  return SPUME_OK;
}

spume_status spume_read_force(spume_simulation *handle, const char *name, double force[3], double moment[3]) {
  size_t index = 0;
  TRY(look_up(handle, READ_FORCE, name, force && moment, &index));
  memcpy(force, handle->sample.loads[index], sizeof(double[3]));
  memcpy(moment, handle->sample.loads[index] + 3, sizeof(double[3]));
  return SPUME_OK;
}

spume_status spume_read_body(spume_simulation *handle, const char *name, double position[3], spume_motion *motion) {
  size_t index = 0;
  TRY(look_up(handle, READ_BODY, name, position && motion, &index));
  COPY_MOTION(motion, &handle->run.bodies.poses[index]);
  for (int axis = 0; axis < 3; axis++)
    position[axis] = handle->run.setup.bodies[index].reference[axis] + motion->displacement[axis];
  return SPUME_OK;
}
// NOLINTEND(clang-analyzer-core.NonNullParamChecker,clang-analyzer-core.NullDereference)

uint64_t spume_particle_count(const spume_simulation *handle) {
  return api_check_usable(handle) == SPUME_OK ? subdomain_owned(&handle->run.local) : 0;
}

static spume_particle particle_in(const simulation *run, const frame_chunk *chunk, size_t k) {
  spume_particle item = {.id = chunk->id[k],
                         .shape = case_shape_name(&run->setup, id_shape(chunk->id[k])),
                         .is_wall = chunk->type[k],
                         .fluid = chunk->fluid[k],
                         .pressure = chunk->pressure[k],
                         .density = chunk->density[k],
                         .mass = chunk->mass[k]};
  for (int axis = 0; axis < 3; axis++) {
    item.position[axis] = chunk->position[k][axis];
    item.velocity[axis] = chunk->velocity[k][axis];
  }
  return item;
}

spume_status spume_read_particles(spume_simulation *handle, uint64_t first, size_t capacity, spume_particle *particles,
                                  size_t *count) {
  if (count) *count = 0;
  TRY(api_check_usable(handle));
  if (!particles || !count) return status_fail(SPUME_BAD_INPUT, "the place for the particles or their count is NULL");
  if (!handle->chunk) handle->chunk = heap_allocate(1, sizeof *handle->chunk);
  const particle_source source = subdomain_particles(&handle->run.local);
  const size_t wanted = MIN(source.count - MIN(first, source.count), capacity);
  while (*count < wanted) {
    const size_t skipped = (first + *count) % SLICE_PARTICLES, length = MIN(skipped + wanted - *count, FRAME_CHUNK);
    TRY(read_frame_chunk(&handle->run, first + *count - skipped, length, false, handle->chunk));
    for (size_t k = skipped; k < length; k++) particles[(*count)++] = particle_in(&handle->run, handle->chunk, k);
  }
  return SPUME_OK;
}
