#include "plan/split.h"

#include "base/heap.h"
#include "particles/particle.h"

#include <math.h>
#include <stdlib.h>

/* Round figures for a GPU cluster with host staging. Only their ratios matter, and those only roughly. */
static const double BURST_SECONDS = 20e-6;
static const double BYTES_PER_SECOND = 10e9;
static const double FLUID_PARTICLE_SECONDS = 2e-9;

static unsigned axis_bit(const cell_grid *grid, int order) { return 1U << grid->axis[order]; }

static axes_text axes_name(unsigned axes) {
  axes_text name = {""};
  for (int axis = 0, length = 0; axis < 3; axis++)
    if (axes >> axis & 1) name.text[length++] = (char)('x' + axis);
  return name;
}

static unsigned cut_axes(const cell_grid *grid, int ranks, int bands) {
  if (bands == ranks) return axis_bit(grid, SLOW);
  return axis_bit(grid, MIDDLE) | (bands > 1 ? axis_bit(grid, SLOW) : 0);
}

axes_text split_name(const cell_grid *grid, int ranks, int bands) { return axes_name(cut_axes(grid, ranks, bands)); }

/* The uncut axes first, otherwise in the grid's order. In 2D y stays in the middle. */
static axes_text suiting_linearization(const cell_grid *grid, unsigned axes, int dimensions) {
  if (dimensions == 2) return axes & 1 ? (axes_text){"zyx"} : (axes_text){"xyz"};
  axes_text name = {""};
  int length = 0;
  for (int is_cut = 0; is_cut <= 1; is_cut++)
    for (int order = FAST; order <= SLOW; order++)
      if (!!(axes & axis_bit(grid, order)) == is_cut) name.text[length++] = (char)('x' + grid->axis[order]);
  return name;
}

spume_status split_check(const simulation_case *setup, const spume_options *options, const cell_grid *grid) {
  const unsigned axes = options->split_axes, x = 1, z = 4;
  const int dimensions = setup->model.dimensions;
  if (dimensions == 2 && axes && axes != x && axes != z)
    return status_fail(SPUME_BAD_INPUT, "--split %s: a 2D case is cut along one axis. Use --split x, z or auto.",
                       axes_name(axes).text);
  if (!(axes & axis_bit(grid, FAST))) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT,
                     "--split %s cuts %c, but that is the fastest axis of --linearization %s, which is never cut. "
                     "Use --linearization %s, or leave --linearization out.",
                     axes_name(axes).text, 'x' + grid->axis[FAST], grid_linearization(grid).text,
                     suiting_linearization(grid, axes, dimensions).text);
}

/* Past a border that does not wrap, the last line stands in. */
static int64_t line_beside(const cell_grid *grid, int order, int64_t at, int side) {
  const int64_t count = grid->cells[order], beside = at + side;
  if (beside >= 0 && beside < count) return beside;
  return grid->periodic[order] ? beside - side * count : at;
}

static bool line_is_wet(const case_census *census, int64_t middle, int64_t slow) {
  const cell_grid *grid = &census->grid;
  for (int run = 0; run < LINE_RUNS; run++)
    if (census->line_fluid[line_beside(grid, SLOW, slow, run / 3 - 1) * grid->cells[MIDDLE] +
                           line_beside(grid, MIDDLE, middle, run % 3 - 1)])
      return true;
  return false;
}

uint64_t *split_line_work(const case_census *census) {
  const int64_t lines = grid_line_count(&census->grid), width = census->grid.cells[MIDDLE];
  uint64_t *work = heap_allocate(lines, sizeof *work);
  if (census->line_work) return memcpy(work, census->line_work, lines * sizeof *work);
  for (int64_t line = 0; line < lines; line++) {
    const uint64_t walls = census->line_wall[line];
    const bool is_wet = walls && !census->walls_have_no_pass && line_is_wet(census, line % width, line / width);
    work[line] = census->line_fluid[line] * WORK_FLUID + walls * (is_wet ? WORK_WET_WALL : WORK_DRY_WALL);
  }
  return work;
}

static double speed_of(const rank_set *ranks, int rank) { return ranks->speeds ? ranks->speeds[rank] : 1; }

static double memory_of(const rank_set *ranks, int rank) {
  return ranks->free_bytes ? fmax((double)ranks->free_bytes[rank], 1) : 1;
}

static uint32_t *rank_weights(const rank_set *ranks, int blend) {
  double fastest = 0, largest = 0;
  for (int rank = 0; rank < ranks->count; rank++) {
    fastest = fmax(fastest, speed_of(ranks, rank));
    largest = fmax(largest, memory_of(ranks, rank));
  }
  uint32_t *weights = heap_allocate(ranks->count, sizeof *weights);
  for (int rank = 0; rank < ranks->count; rank++) {
    const double share =
        (FULL_BLEND - blend) * speed_of(ranks, rank) / fastest + blend * memory_of(ranks, rank) / largest;
    weights[rank] = (uint32_t)fmax(round(MAX_RANK_WEIGHT * share / FULL_BLEND), 1);
  }
  return weights;
}

partition split_cut(const case_census *census, const uint64_t *line_work, const rank_set *ranks, int bands, int blend) {
  const int64_t lines = grid_line_count(&census->grid);
  uint64_t *blended = blend ? heap_allocate(lines, sizeof *blended) : NULL;
  for (int64_t line = 0; line < lines && blend; line++)
    blended[line] = (uint64_t)(FULL_BLEND - blend) * line_work[line] +
                    (uint64_t)blend * WORK_FLUID * (census->line_fluid[line] + census->line_wall[line]);
  uint32_t *weights = rank_weights(ranks, blend);
  const partition decomposition =
      partition_make(&census->grid, blend ? blended : line_work, ranks->count, bands, weights);
  free(weights);
  free(blended);
  return decomposition;
}

rank_share *split_shares(const case_census *census, const uint64_t *line_work, const partition *decomposition) {
  return shares_count(decomposition, &(line_contents){.fluid = census->line_fluid,
                                                      .wall = census->line_wall,
                                                      .work = line_work,
                                                      .sensor_points = census->line_sensor_points});
}

/* How many times wider the work is spread along the slowest axis than along the middle one. */
static double work_aspect(const cell_grid *grid, const uint64_t *line_work) {
  double total = 0, sum[3] = {0}, squares[3] = {0}, variance[3];
  for (int32_t slow = 0; slow < grid->cells[SLOW]; slow++)
    for (int32_t middle = 0; middle < grid->cells[MIDDLE]; middle++) {
      const double work = (double)*line_work++;
      total += work;
      sum[MIDDLE] += work * middle;
      sum[SLOW] += work * slow;
      squares[MIDDLE] += work * middle * middle;
      squares[SLOW] += work * slow * slow;
    }
  for (int order = MIDDLE; order <= SLOW; order++) {
    const double mean = sum[order] / total;
    variance[order] = fmax(squares[order] / total - mean * mean, 0) + 1.0 / 12; /* a line has a width of its own */
  }
  return sqrt(variance[SLOW] / variance[MIDDLE]);
}

static void add_candidate(split_choice *choice, int bands) {
  if (choice->count == 0 || bands < choice->candidates[choice->count - 1].bands)
    choice->candidates[choice->count++].bands = bands;
}

/* Both kinds of slab, and a ladder around the bands that would make the ranks' parts square. */
static void list_candidates(split_choice *choice, const cell_grid *grid, const uint64_t *line_work, int ranks) {
  static const double ladder[] = {2, 1.5, 1.25, 1.1, 1, 0.9, 0.8, 0.67, 0.5};
  _Static_assert(COUNT_OF(ladder) + 2 <= MAX_SPLIT_CANDIDATES, "raise MAX_SPLIT_CANDIDATES");
  add_candidate(choice, ranks);
  if (grid->cells[MIDDLE] == 1) return;
  if (ranks <= MAX_SPLIT_CANDIDATES) {
    for (int bands = ranks - 1; bands >= 1; bands--) add_candidate(choice, bands);
    return;
  }
  const double square = sqrt(ranks * work_aspect(grid, line_work));
  for (size_t k = 0; k < COUNT_OF(ladder); k++)
    add_candidate(choice, (int)fmin(fmax(round(square * ladder[k]), 2), ranks - 1));
  add_candidate(choice, 1);
}

static double work_seconds(double work) { return work * FLUID_PARTICLE_SECONDS / WORK_FLUID; }

void split_assess(split_choice *choice, int number, const rank_share *shares, const rank_set *ranks) {
  uint64_t total_work = 0;
  double total_speed = 0;
  for (int rank = 0; rank < ranks->count; rank++) {
    total_work += shares[rank].work;
    total_speed += speed_of(ranks, rank);
  }
  const double mean_work = (double)MAX(total_work, 1) / ranks->count, mean_speed = total_speed / ranks->count;
  choice->work_seconds = work_seconds(mean_work);
  split_candidate *candidate = &choice->candidates[number];
  *candidate = (split_candidate){.bands = candidate->bands};
  for (const rank_share *rank = shares; rank < shares + ranks->count; rank++) {
    const double work = (double)rank->work * (mean_speed / speed_of(ranks, (int)(rank - shares)));
    const double bytes = (double)MAX(rank->sent - rank->sent_walls, rank->halo - rank->halo_walls) * sizeof(record);
    const double transfer = rank->peer_count * BURST_SECONDS + bytes / BYTES_PER_SECOND;
    candidate->lost_seconds = fmax(candidate->lost_seconds, transfer + work_seconds(work - mean_work));
    candidate->bursts = MAX(candidate->bursts, rank->peer_count);
    candidate->lines = MAX(candidate->lines, rank->owned_lines + rank->halo_lines);
    candidate->imbalance = fmax(candidate->imbalance, work / mean_work);
    if (rank->owned) candidate->halo_share = fmax(candidate->halo_share, (double)rank->halo / (double)rank->owned);
  }
}

/* The earliest wins a tie, as more bands keep a rank's lines closer together. */
int split_quickest(const split_choice *choice, unsigned excluded) {
  int quickest = -1;
  for (int k = 0; k < choice->count; k++)
    if (!(excluded >> k & 1) &&
        (quickest < 0 || choice->candidates[k].lost_seconds < choice->candidates[quickest].lost_seconds))
      quickest = k;
  return quickest;
}

split_choice split_choose(const case_census *census, const uint64_t *line_work, const rank_set *ranks, unsigned axes) {
  const cell_grid *grid = &census->grid;
  split_choice choice = {0};
  if (ranks->bands) {
    add_candidate(&choice, ranks->bands);
    return choice;
  }
  list_candidates(&choice, grid, line_work, ranks->count);
  for (int k = 0; k < choice.count; k++) {
    const int bands = choice.candidates[k].bands;
    partition decomposition = split_cut(census, line_work, ranks, bands, 0);
    rank_share *shares = split_shares(census, line_work, &decomposition);
    split_assess(&choice, k, shares, ranks);
    if (axes && axes != cut_axes(grid, ranks->count, bands)) choice.excluded |= 1U << k;
    shares_release(shares, ranks->count);
    partition_release(&decomposition);
  }
  if (split_quickest(&choice, choice.excluded) < 0) choice.excluded = 0; /* too few ranks or lines to cut all `axes` */
  choice.chosen = split_quickest(&choice, choice.excluded);
  return choice;
}
