#include "solver/probe_history.h"

#include "base/heap.h"
#include "comm/comm.h"

#include <math.h>
#include <stdlib.h>

/* In h / c. Sound crosses a particle's support in 4, so shorter pulses belong to the particles and not to the flow. */
static const double WINDOW = 10;

double probe_window(const physics_model *model) {
  return WINDOW * model->h_over_dp * model->deltap / model_sound_speed(model);
}

probe_history probe_history_make(const simulation_case *setup, run_progress *progress, int64_t *bins,
                                 workspace *space) {
  return (probe_history){setup->probe_count, probe_window(&setup->model) / PROBE_BINS, progress, bins, space};
}

/* Bins are counted from time 0, and a time on the edge of two belongs to the earlier. */
static double bins_begun(const probe_history *history, double time) { return ceil(time / history->bin_seconds); }

/* In bins. The ring holds the present bin and those before it. */
static double window_start(const probe_history *history, double from) {
  return fmax(from / history->bin_seconds, bins_begun(history, history->progress->time) - PROBE_BINS);
}

static void clear_bins(probe_history *history, size_t first, size_t count) {
  const size_t start = first * history->probes, bytes = count * history->probes * sizeof *history->bins;
  memset(history->bins + start, 0, bytes);
  workspace_clear(history->space, history->space->context.buffers.probe_bins + start, bytes);
}

probe_history_arguments probe_history_advance(probe_history *history, const step_conditions *conditions) {
  run_progress *progress = history->progress;
  const uint64_t first_new = (uint64_t)bins_begun(history, progress->last_time);
  const uint64_t end = (uint64_t)bins_begun(history, progress->time);
  const bool follows = progress->probes_to == progress->last_time;
  if (follows && end - first_new < PROBE_BINS)
    for (uint64_t bin = first_new; bin < end; bin++) clear_bins(history, bin % PROBE_BINS, 1);
  else
    clear_bins(history, 0, PROBE_BINS);
  if (!follows) progress->probes_from = progress->last_time;
  progress->probes_to = progress->time;
  const double from = window_start(history, progress->last_time), first = floor(from);
  return (probe_history_arguments){*conditions, from - first, progress->time / history->bin_seconds - first,
                                   (uint32_t)fmod(first, PROBE_BINS), (uint32_t)history->probes};
}

void probe_history_clear_device(probe_history *history) {
  if (history->probes == 0) return;
  workspace_clear(history->space, history->space->context.buffers.probe_bins,
                  history->probes * PROBE_BINS * sizeof *history->bins);
}

spume_status probe_history_collect(probe_history *history) {
  const int64_t *on_device = history->space->context.buffers.probe_bins;
  const size_t count = history->probes * PROBE_BINS;
  if (count == 0 || !on_device) return SPUME_OK;
  int64_t *added = heap_allocate(count, sizeof *added);
  const spume_status status = workspace_read(history->space, added, on_device, count * sizeof *added);
  for (size_t k = 0; k < count; k++) history->bins[k] += added[k];
  free(added);
  probe_history_clear_device(history);
  return status;
}

double *probe_history_means(const probe_history *history) {
  const run_progress *progress = history->progress;
  if (history->probes == 0 || progress->step == 0 || progress->probes_to != progress->time) return NULL;
  int64_t *totals = heap_allocate(history->probes, sizeof *totals);
  for (size_t k = 0; k < history->probes * PROBE_BINS; k++) totals[k % history->probes] += history->bins[k];
  comm_sum((uint64_t *)totals, history->probes);
  const double span = progress->time / history->bin_seconds - window_start(history, progress->probes_from);
  double *means = heap_allocate(history->probes, sizeof *means);
  for (size_t p = 0; p < history->probes; p++) means[p] = (double)totals[p] / EXACT_SCALE / span;
  free(totals);
  return means;
}

spume_status probe_history_gather(probe_history *history) {
  const size_t count = history->probes * PROBE_BINS;
  if (count == 0) return SPUME_OK;
  const spume_status status = probe_history_collect(history);
  TRY(comm_reduce_status(status == SPUME_OK
                             ? status
                             : status_fail(status, "rank %d, step %llu: %s", comm_rank(),
                                           (unsigned long long)history->progress->step, status_message())));
  comm_sum((uint64_t *)history->bins, count);
  if (comm_rank() != 0) memset(history->bins, 0, count * sizeof *history->bins);
  return SPUME_OK;
}
