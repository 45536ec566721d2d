#include "backend/cloud.h"

#include "backend/cpu.h"
#include "backend/cuda.h"
#include "base/heap.h"
#include "domain/routing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

bool cloud_is_on_cpu(void) { return getenv("SPUME_TEST_BACKEND") == NULL; }

void cloud_require_backend(void) {
  if (cloud_is_on_cpu()) return;
  setenv("CK_FORK", "no", 1); /* a CUDA context does not survive a fork */
  int count;
  const char *absence;
  if (cuda_count_devices(&count, &absence) == SPUME_OK && count > 0) return;
  printf("skipped: %s\n", absence);
  exit(77);
}

cloud_spec cloud_usual(uint64_t seed) {
  return (cloud_spec){.model = {.dimensions = 3,
                                .deltap = 0.01,
                                .gravity = {0.5, 0, -9.81},
                                .fluid_count = 1,
                                .fluids = {{.density = 1000, .sound_speed = 20, .gamma = 7}},
                                .h_over_dp = 1.3,
                                .density_diffusion_coefficient = 0.1,
                                .artificial_viscosity = 0.05,
                                .neighbor_skin = 0.05},
                      .size = {0.15, 0.11, 0.13},
                      .axis = {2, 1, 0},
                      .count = 2145,
                      .wall_share = 0.2,
                      .seed = seed};
}

static backend *open_backend(const cloud_spec *spec) {
  if (cloud_is_on_cpu())
    return cpu_open(spec->cpu_vectors ? (cpu_vectors)(spec->cpu_vectors - 1) : cpu_best_vectors(), 2);
  backend *device = NULL;
  gpu_description gpu;
  ck_assert_msg(cuda_open(0, &device, &gpu) == SPUME_OK, "%s", status_message());
  return device;
}

static size_t sites_along(const cloud_spec *spec, int axis) {
  return (size_t)fmax(round(spec->size[axis] / spec->model.deltap), 1);
}

static double site_place(const cloud_spec *spec, size_t site, int axis, uint64_t *seed) {
  for (int faster = 0; faster < axis; faster++) site /= sites_along(spec, faster);
  const double steps = (double)(site % sites_along(spec, axis)) + 0.5 + random_between(seed, -1, 1) * spec->jitter;
  return spec->size[axis] == 0 ? 0 : steps * spec->model.deltap;
}

/* The fluids, and the kinds of wall that the model has, take turns. */
static uint32_t tag_of(const physics_model *model, bool is_wall, size_t number) {
  if (!is_wall) return tag_of_fluid((int)(number % (size_t)model->fluid_count));
  const uint32_t slips[] = {0, model->has_no_slip_walls * TAG_NO_SLIP, model->has_free_slip_walls * TAG_FREE_SLIP};
  return TAG_WALL | slips[number % 3];
}

static particle *scatter(const cloud *test) {
  const cloud_spec *spec = &test->spec;
  uint64_t seed = spec->seed;
  particle *items = heap_allocate(spec->count, sizeof *items);
  for (size_t k = 0; k < spec->count; k++) {
    record *state = &items[k].state;
    const bool is_wall = random_between(&seed, 0, 1) < spec->wall_share;
    const uint64_t index = random_bits(&seed) >> 44 << 20 | k;
    state->pressure_term = bits_float(tag_of(&spec->model, is_wall, k));
    state->density_deviation = (float)random_between(&seed, is_wall ? 0 : -0.005, 0.01);
    double at[3];
    for (int axis = 0; axis < 3; axis++) {
      at[axis] =
          spec->is_lattice ? site_place(spec, k, axis, &seed) : random_between(&seed, 0, spec->size[axis] * (1 - 1e-6));
      items[k].reference[axis] = grid_units(&test->grid, axis, at[axis]) & ~INT64_C(1);
      state->velocity[axis] = is_wall || spec->size[axis] == 0 ? 0 : (float)random_between(&seed, -1, 1);
    }
    if (spec->paint) {
      *state = (record){0};
      spec->paint(&spec->model, at, state);
    }
    for (int axis = 0; axis < 3; axis++) state->position[axis] = (uint32_t)items[k].reference[axis];
    items[k].id = id_make(record_is_wall(state), index);
  }
  return items;
}

static memory_extents extents_of(const cloud *test, uint32_t entries) {
  const uint64_t lines = (uint64_t)grid_line_count(&test->grid);
  const uint64_t particles = (test->spec.count / PARTICLE_GRANULE + 1) * PARTICLE_GRANULE;
  return (memory_extents){
      .particles = particles,
      .list_rows = (test->spec.streams_lists ? layout_streamed_rows : layout_list_rows)(particles, entries),
      .cells = lines * (uint64_t)test->grid.cells[FAST],
      .lines = lines,
      .sparse_cells = (uint64_t)(test->spec.sparse_share * (double)lines) * (uint64_t)test->grid.cells[FAST],
      .is_sparse = test->spec.sparse_share > 0,
      .sensor_sums = FLUID_SUMS + 2 * SHAPE_SUMS,
      .keeps_rates = test->spec.model.integrator == INTEGRATOR_VERLET,
      .notes = constants_notes(constants_terms(&test->spec.model)),
      .streams_lists = test->spec.streams_lists};
}

spume_status cloud_open(cloud *test, const cloud_spec *spec) {
  *test = (cloud){.spec = *spec};
  if (spec->is_lattice) test->spec.count = sites_along(spec, 0) * sites_along(spec, 1) * sites_along(spec, 2);
  const double origin[3] = {0};
  ck_assert(grid_make(origin, spec->size, origin, model_list_cutoff(&spec->model), spec->axis, spec->model.periodic,
                      &test->grid) == SPUME_OK);
  const size_t lines = (size_t)grid_line_count(&test->grid);
  uint64_t *work = heap_allocate(lines, sizeof *work);
  for (size_t line = 0; line < lines; line++) work[line] = 1;
  test->decomposition = partition_make(&test->grid, work, 1, 1);
  free(work);

  const uint32_t entries = spec->list_entries ? spec->list_entries : model_list_entries(&spec->model);
  test->local.space = (workspace){
      .device = open_backend(spec),
      .data = {.physics = constants_make(&spec->model, test->grid.unit, test->grid.stretch), .grid = test->grid},
      .limits = {spec->budget ? spec->budget : UINT64_MAX, {MAX_RANK_PARTICLES, MAX_RANK_PARTICLES}, entries, false},
      .separates_buffers = true};
  const memory_extents extents = extents_of(test, entries);
  ck_assert(subdomain_open(&test->local, &test->decomposition, 0, &extents, &extents) == SPUME_OK);
  particle *items = scatter(test);
  subdomain_import(&test->local, items, test->spec.count);
  free(items);
  return subdomain_index(&test->local);
}

void cloud_close(cloud *test) {
  backend *device = test->local.space.device;
  subdomain_close(&test->local);
  partition_release(&test->decomposition);
  ck_assert(device->close(device) == SPUME_OK);
}

particle *cloud_particles(cloud *test) {
  const particle_source source = subdomain_particles(&test->local);
  particle_array array;
  ck_assert(particle_array_read(&source, &array) == SPUME_OK);
  return array.items;
}

void cloud_offset(const cloud *test, const particle *a, const particle *b, double offset[3]) {
  for (int axis = 0; axis < 3; axis++) {
    offset[axis] = grid_metres(&test->grid, axis, particle_position(a, axis)) -
                   grid_metres(&test->grid, axis, particle_position(b, axis));
    if (test->spec.model.periodic[axis])
      offset[axis] -= test->spec.size[axis] * rint(offset[axis] / test->spec.size[axis]);
  }
}

void add_tests(TCase *tests) {
  cloud_require_backend();
  add_list_tests(tests);
  add_force_tests(tests);
  add_full_force_tests(tests);
  add_known_flow_tests(tests);
  add_smoothing_tests(tests);
  add_index_tests(tests);
  if (cloud_is_on_cpu()) add_team_tests(tests);
}
