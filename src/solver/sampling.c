/* One row of every series: the device adds up its own particles, and the ranks add up their sums. */
#include "base/heap.h"
#include "domain/pass.h"
#include "setup/sensor_points.h"
#include "solver/simulation.h"

#include <math.h>
#include <stdlib.h>

static bool has_named_wall(const scene_geometry *geometry) {
  for (size_t s = 0; s < geometry->shape_count; s++)
    if (series_has_load(&geometry->shapes[s])) return true;
  return false;
}

static spume_status measure(simulation *run, exact_sum *sums) {
  workspace *space = &run->local.space;
  const size_t count = space->extents.sensor_sums;
  pass_finish(&run->local);
  space->device->fill(space->device, space->data.buffers.sensor_sums, 0, count * sizeof *sums);
  space->data.records = space->data.buffers.records;
  space->data.sums_loads = has_named_wall(&run->setup.geometry);
  if (space->data.sums_loads) pass_run_alone(&run->local, STAGE_WALL_LOAD);
  workspace_run(space, QUEUE_MAIN, STAGE_TOTALS, 0, stage_totals_items(space->data.owned));
  workspace_run(space, QUEUE_MAIN, STAGE_SENSE, 0, (uint32_t)space->extents.sensor_points);
  carried_sense(run, &run->carried);
  if (space->data.zone_starts[ZONE_VOLUME] < run->setup.zone_count)
    workspace_run(space, QUEUE_MAIN, STAGE_SENSE_FLOW, 0, space->data.owned);
  TRY(subdomain_allreduce(&run->local,
                          workspace_read(space, sums, space->data.buffers.sensor_sums, count * sizeof *sums), NULL));
  comm_sum((uint64_t *)sums, 2 * count);
  return SPUME_OK;
}

static void convert_energy(const simulation *run, const exact_sum *sums, series_sample *sample) {
  const physics_constants *physics = &run->local.space.data.physics;
  const double mass = simulation_unit_mass(run), scale = mass * physics->sound_speed_squared;
  sample->mass = mass * exact_value(sums[SUM_MASS]);
  sample->kinetic = scale * exact_value(sums[SUM_KINETIC]);
  sample->internal = scale * exact_value(sums[SUM_INTERNAL]);
  sample->potential = scale * exact_value(sums[SUM_POTENTIAL]);
  for (int axis = 0; axis < 3; axis++)
    sample->potential -= sample->mass * physics->gravity[axis] * run->census.grid.datum[axis];
}

/* Moments are about a floating body's centre of mass, or else the shape's centroid. */
static void convert_load(const simulation *run, size_t shape, const exact_sum *sums, double load[6]) {
  const body_spec *body = case_body_of(&run->setup, shape);
  const stage_data *data = &run->local.space.data;
  const double count = exact_value(sums[SUM_WALL_COUNT]);
  const double scale = simulation_unit_mass(run) / data->acceleration_scale;
  if (count == 0) return;
  double centroid[3];
  for (int axis = 0; axis < 3; axis++) {
    centroid[axis] = exact_value(sums[SUM_POSITION + axis]) / count / data->length_scale;
    load[axis] = scale * exact_value(sums[SUM_FORCE + axis]);
  }
  if (body && body->is_floating) bodies_find_middle(run, body, centroid);
  for (int axis = 0; axis < 3; axis++) {
    const int next = (axis + 1) % 3, last = (axis + 2) % 3;
    load[3 + axis] = scale * exact_value(sums[SUM_MOMENT + axis]) / data->length_scale -
                     (centroid[next] * load[last] - centroid[last] * load[next]);
  }
}

/* Volumes are at rest, so that they add up as masses do. */
static void convert_flows(const simulation *run, const exact_sum *sums, double *flows) {
  const simulation_case *setup = &run->setup;
  const stage_data *data = &run->local.space.data;
  const double volume = pow(setup->model.deltap, setup->model.dimensions);
  for (size_t z = 0; z < setup->zone_count; z++) {
    const zone_spec *zone = &setup->zones[z];
    flows[z] = volume * (zone_is_open_boundary(zone) ? (double)run->forcing.passed[z] : exact_value(sums[z]));
    if (zone->kind == ZONE_SECTION)
      flows[z] *= data->physics.sound_speed_squared / (SECTION_HALF_WIDTH * setup->model.deltap);
  }
}

static void convert(const simulation *run, const exact_sum *sums, series_sample *sample) {
  const simulation_case *setup = &run->setup;
  const double scale = run->local.space.data.physics.sound_speed_squared;
  convert_energy(run, sums, sample);
  convert_flows(run, sums + run->local.space.data.first_zone_sum, sample->flows);
  sums += FLUID_SUMS;
  for (size_t s = 0; s < setup->geometry.shape_count; s++, sums += SHAPE_SUMS)
    convert_load(run, s, sums, sample->loads[s]);
  for (size_t p = 0; p < setup->probe_count; p++, sums += PROBE_SUMS) {
    for (int k = 0; k < PROBE_SUMS; k++) sample->probes[p][k] = scale * exact_value(sums[k]);
    sample->probes[p][SUM_PRESSURE] *= setup->model.fluids[model_wall_fluid(&setup->model)].density;
  }
  for (size_t g = 0; g < setup->gauge_count; g++)
    sample->gauges[g] = run->gauge_beds[g] + exact_value(sums[g]) * GAUGE_POINT_SPACING * setup->model.deltap;
}

spume_status sampling_take(simulation *run, series_sample *sample) {
  const simulation_case *setup = &run->setup;
  exact_sum *sums = heap_allocate(run->local.space.extents.sensor_sums, sizeof *sums);
  *sample = (series_sample){.time = run->progress.time,
                            .bodies = run->body_places,
                            .flows = heap_allocate(setup->zone_count, sizeof *sample->flows),
                            .gauges = heap_allocate(setup->gauge_count, sizeof *sample->gauges),
                            .probes = heap_allocate(setup->probe_count, sizeof *sample->probes),
                            .loads = heap_allocate(setup->geometry.shape_count, sizeof *sample->loads)};
  const spume_status status = measure(run, sums);
  if (status == SPUME_OK) convert(run, sums, sample);
  free(sums);
  return status;
}

void sampling_release(series_sample *sample) {
  free(sample->loads);
  free(sample->probes);
  free(sample->gauges);
  free(sample->flows);
  *sample = (series_sample){0};
}

spume_status sampling_write_row(simulation *run) {
  series_sample sample;
  spume_status status = sampling_take(run, &sample);
  if (status == SPUME_OK) status = output_write_sample(run->output, &sample);
  sampling_release(&sample);
  return status;
}
