/* Threads make particles in rounds. Between two rounds the calling thread hands them on, as only it may use the device
 * and the user's callbacks. */
#include "setup/generate.h"

#include "base/heap.h"
#include "base/interrupt.h"
#include "base/team.h"
#include "setup/carried_water.h"
#include "setup/generator.h"
#include "setup/placement.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum { ROUND_PARTICLES = 1 << 13 }; /* that a thread makes in a round, to within as many again or one line */

typedef struct {
  generator *maker;
  made_particles made;
  uint32_t line, strip_end; /* what is left of its strip: lines side by side, which share a generator's caches */
  saved_status outcome;
} worker;

typedef struct {
  const simulation_case *setup;
  const cell_grid *grid;
  const subdomain_map *map;
  uint32_t lines_at_once;
  uint32_t next_strip;
  pthread_mutex_t lock;
  worker *workers;
  particle_sink *sink;
  void *context;
} generation;

static bool take_strip(generation *job, worker *self) {
  const grid_line *lines = job->map->lines;
  pthread_mutex_lock(&job->lock);
  uint32_t end = self->line = job->next_strip;
  while (end < job->map->owned_lines && lines[end].slow == lines[self->line].slow &&
         lines[end].middle == lines[self->line].middle + (int32_t)(end - self->line))
    end++;
  self->strip_end = job->next_strip = end;
  pthread_mutex_unlock(&job->lock);
  return self->line < end;
}

static void make_round(const void *context, uint32_t number) {
  generation *job = *(generation *const *)context;
  worker *self = &job->workers[number];
  status_divert(&self->outcome);
  /* Lines count too, so that an interrupt is seen among empty ones. */
  for (size_t turns = 0; self->outcome.status == SPUME_OK && self->made.count + turns < ROUND_PARTICLES; turns += 16) {
    if (self->line == self->strip_end && !take_strip(job, self)) break;
    const uint32_t count = MIN(self->strip_end - self->line, job->lines_at_once);
    self->outcome.status = generator_fill_lines(self->maker, &job->map->lines[self->line], count, &self->made);
    self->line += count;
  }
  status_divert(NULL);
}

static spume_status hand_on(const generation *job, worker *from) {
  TRY(status_restore(&from->outcome));
  for (size_t first = 0; first < from->made.count; first += STAGING_PARTICLES)
    job->sink(job->context, from->made.items + first, MIN(from->made.count - first, (size_t)STAGING_PARTICLES));
  from->made.count = 0;
  return interrupt_check();
}

static spume_status make_sites(generation *job, thread_team *team, int threads) {
  for (bool has_more = true; has_more;) {
    team_run(team, make_round, &job, (uint32_t)threads);
    has_more = job->next_strip < job->map->owned_lines;
    for (worker *each = job->workers; each < job->workers + threads; each++) {
      TRY(hand_on(job, each));
      has_more |= each->line < each->strip_end;
    }
  }
  return SPUME_OK;
}

static bool lies_on_own_line(void *context, const cloud_point *point) {
  const generation *job = context;
  int64_t position[3];
  int32_t cell[3];
  placement_of_point(&job->setup->geometry, job->grid, point->at, position, cell);
  return job->workers->outcome.status == SPUME_OK && subdomain_map_owned_cell(job->map, job->grid, cell) != NO_CELL;
}

static void make_point(void *context, uint32_t shape, const cloud_point *point) {
  const generation *job = context;
  worker *self = job->workers;
  spume_status status = generator_fill_point(self->maker, shape, point, &self->made);
  if (status == SPUME_OK && self->made.count == ROUND_PARTICLES) status = hand_on(job, self);
  if (status != SPUME_OK) self->outcome = status_save(status);
}

spume_status generate_particles(const simulation_case *setup, const cell_grid *grid, const subdomain_map *map,
                                int threads, particle_sink *sink, void *context) {
  const double line_sites = pow(model_list_cutoff(&setup->model) / setup->model.deltap, setup->model.dimensions) *
                            grid->cells[FAST] / FAST_CELLS_PER_CUTOFF;
  generation job = {.setup = setup,
                    .grid = grid,
                    .map = map,
                    .lines_at_once = (uint32_t)ceil(ROUND_PARTICLES / line_sites),
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .workers = heap_allocate((size_t)threads, sizeof(worker)),
                    .sink = sink,
                    .context = context};
  scene_sites scene = case_scene_make(setup);
  double *carried_scales = carried_water_scales(setup);
  for (int k = 0; k < threads; k++) job.workers[k].maker = generator_make(setup, grid, &scene, carried_scales);
  thread_team *team = team_start(threads);
  spume_status status = make_sites(&job, team, threads);
  team_stop(team);
  if (status == SPUME_OK) {
    scene_points_visit(&scene, &(point_visitor){lies_on_own_line, make_point, &job});
    status = hand_on(&job, job.workers);
  }
  for (int k = 0; k < threads; k++) {
    generator_release(job.workers[k].maker);
    free(job.workers[k].made.items);
  }
  free(job.workers);
  free(carried_scales);
  scene_sites_release(&scene);
  return status;
}
