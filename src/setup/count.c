/* A box of sites is added cell by cell along one of the two axes that number the lines. Along the other, the swept
 * one, only its two ends are marked, and one sweep at the end fills the cells between them. The swept axis is z unless
 * z is the fastest, so a column costs the same however tall it is. */
#include "setup/count.h"

#include "base/heap.h"
#include "base/interrupt.h"
#include "comm/comm.h"
#include "geometry/points.h"
#include "setup/containment.h"
#include "setup/placement.h"

#include <stdlib.h>

enum { STRIPS_PER_RANK = 8 };

typedef struct {
  point_row row;
  int order;
  int64_t stride;      /* between the numbers of neighbouring lines */
  int64_t *first_site; /* per cell, and one past the last */
} line_axis;

/* Per line, modulo 2^64. */
typedef struct {
  uint64_t *particles;
  uint64_t *steps; /* the change, from this cell on, in particles per layer of sites across the swept axis */
} line_tally;

typedef struct {
  const scene_sites *scene;
  case_survey *survey;
  line_axis stepped, swept;
  line_tally fluid, wall;
  int rank, ranks;
} counter;

static line_axis line_axis_make(const scene_geometry *geometry, const cell_grid *grid, int order) {
  const line_axis axis = {.row = point_row_of_sites(geometry, grid, grid->axis[order]),
                          .order = order,
                          .stride = order == MIDDLE ? 1 : grid->cells[MIDDLE],
                          .first_site = heap_allocate((size_t)grid->cells[order] + 1, sizeof(int64_t))};
  for (int64_t cell = 0; cell <= grid->cells[order]; cell++)
    axis.first_site[cell] = point_row_first_from(&axis.row, grid_cell_start(grid, order, cell));
  return axis;
}

static int64_t cell_of(const line_axis *axis, int64_t site) {
  return grid_cell_at(axis->row.grid, axis->order, point_row_units(&axis->row, site));
}

static void add_box(const counter *count, const line_tally *tally, const site_box *box) {
  const line_axis *stepped = &count->stepped, *swept = &count->swept;
  const int fast = count->survey->grid.axis[FAST], across = stepped->row.axis, along = swept->row.axis;
  const int64_t low = cell_of(swept, box->first[along]), high = cell_of(swept, box->end[along] - 1);
  /* The sweep fills cells [low, high); these mend the two ends. */
  const uint64_t below = (uint64_t)(box->first[along] - swept->first_site[low]);
  const uint64_t above = (uint64_t)(box->end[along] - swept->first_site[high]);
  for (int64_t site = box->first[across], cell = cell_of(stepped, site); site < box->end[across]; cell++) {
    const int64_t end = MIN(stepped->first_site[cell + 1], box->end[across]);
    const uint64_t layer = (uint64_t)((end - site) * (box->end[fast] - box->first[fast]));
    const int64_t low_line = cell * stepped->stride + low * swept->stride;
    const int64_t high_line = cell * stepped->stride + high * swept->stride;
    tally->particles[low_line] -= layer * below;
    tally->particles[high_line] += layer * above;
    tally->steps[low_line] += layer;
    tally->steps[high_line] -= layer;
    site = end;
  }
}

static void add_patch(void *context, const column_patch *patch) {
  const counter *count = context;
  const int64_t columns = (patch->end[0] - patch->first[0]) * (patch->end[1] - patch->first[1]);
  for (size_t s = 0; s < patch->span_count; s++) {
    const site_span *span = &patch->spans[s];
    const site_box box = {{patch->first[0], patch->first[1], span->first}, {patch->end[0], patch->end[1], span->end}};
    add_box(count, count->scene->shapes[span->shape].role == ROLE_FLUID ? &count->fluid : &count->wall, &box);
    count->survey->shape_particles[span->shape] += (uint64_t)(columns * (span->end - span->first));
  }
  containment_mark(count->scene, patch, count->survey->lowest_water);
}

/* Ranks take strips of columns in turn, which evens out shapes that lie to one side. */
static void add_own_strips(counter *count) {
  const site_box *bounds = &count->scene->bounds;
  const int longer = bounds->end[1] - bounds->first[1] > bounds->end[0] - bounds->first[0];
  const int64_t strips = (int64_t)STRIPS_PER_RANK * count->ranks, side = bounds->end[longer] - bounds->first[longer];
  for (int64_t s = count->rank; s < strips && interrupt_check() == SPUME_OK; s += count->ranks) {
    site_box strip = *bounds;
    strip.first[longer] = bounds->first[longer] + side * s / strips;
    strip.end[longer] = bounds->first[longer] + side * (s + 1) / strips;
    scene_sites_visit(count->scene, &strip, add_patch, count);
  }
}

static bool is_own_point(void *context, const cloud_point *point) {
  const counter *count = context;
  return (uint64_t)cloud_nearest_site(point->at[0]) % (uint64_t)count->ranks == (uint64_t)count->rank;
}

static void add_point(void *context, uint32_t shape, const cloud_point *point) {
  const counter *count = context;
  const shape_sites *sites = &count->scene->shapes[shape];
  const cell_grid *grid = &count->survey->grid;
  int64_t position[3];
  int32_t cell[3];
  placement_of_point(sites->geometry, grid, point->at, position, cell);
  const line_tally *tally = sites->role == ROLE_FLUID ? &count->fluid : &count->wall;
  tally->particles[grid_line_of(grid, cell)]++;
  count->survey->shape_particles[shape]++;
}

static line_tally line_tally_make(const cell_grid *grid) {
  const size_t lines = (size_t)grid_line_count(grid);
  return (line_tally){heap_allocate(lines, sizeof(uint64_t)), heap_allocate(lines, sizeof(uint64_t))};
}

/* Returns the particles per line. Empty lines are not written, so their pages stay unmapped. */
static uint64_t *line_tally_finish(line_tally tally, const cell_grid *grid, const line_axis *swept) {
  const bool sweeps_middle = swept->row.axis == grid->axis[MIDDLE];
  for (int64_t slow = 0, line = 0; slow < grid->cells[SLOW]; slow++)
    for (int64_t middle = 0; middle < grid->cells[MIDDLE]; middle++, line++) {
      const uint64_t layer = tally.steps[line];
      if (!layer) continue;
      const int64_t cell = sweeps_middle ? middle : slow;
      tally.particles[line] += layer * (uint64_t)(swept->first_site[cell + 1] - swept->first_site[cell]);
      tally.steps[line + swept->stride] += layer; /* every box has ended by the last cell */
    }
  free(tally.steps);
  return tally.particles;
}

void count_particles(const scene_geometry *geometry, const scene_sites *scene, bool shared, case_survey *survey) {
  const cell_grid *grid = &survey->grid;
  const bool z_is_slowest = grid->axis[SLOW] == 2;
  counter count = {.scene = scene,
                   .survey = survey,
                   .stepped = line_axis_make(geometry, grid, z_is_slowest ? MIDDLE : SLOW),
                   .swept = line_axis_make(geometry, grid, z_is_slowest ? SLOW : MIDDLE),
                   .fluid = line_tally_make(grid),
                   .wall = line_tally_make(grid),
                   .rank = shared ? comm_rank() : 0,
                   .ranks = shared ? comm_size() : 1};
  survey->shape_particles = heap_allocate(scene->shape_count, sizeof *survey->shape_particles);
  survey->lowest_water = heap_allocate(scene->shape_count, sizeof *survey->lowest_water);
  add_own_strips(&count);
  scene_points_visit(scene, &(point_visitor){is_own_point, add_point, &count});
  survey->line_fluid = line_tally_finish(count.fluid, grid, &count.swept);
  survey->line_wall = line_tally_finish(count.wall, grid, &count.swept);
  free(count.stepped.first_site);
  free(count.swept.first_site);

  if (shared) {
    comm_sum(survey->line_fluid, (size_t)grid_line_count(grid));
    comm_sum(survey->line_wall, (size_t)grid_line_count(grid));
    comm_sum(survey->shape_particles, scene->shape_count);
    comm_max(survey->lowest_water, scene->shape_count);
  }
  for (size_t s = 0; s < scene->shape_count; s++)
    *(scene->shapes[s].role == ROLE_FLUID ? &survey->fluid : &survey->wall) += survey->shape_particles[s];
}
