#include "geometry/lattice/sites.h"

#include "base/hash.h"
#include "base/heap.h"
#include "base/portable.h"

#include <math.h>

const site_box ALL_SITES = {{INT64_MIN, INT64_MIN, INT64_MIN}, {INT64_MAX, INT64_MAX, INT64_MAX}};

int64_t site_above(double at) { return (int64_t)ceil(fmax(fmin(at, 0x1p52), -0x1p52)); }

int64_t site_at_or_past(const scene_geometry *geometry, int axis, double coordinate) {
  return site_above(lattice_coordinate(geometry, axis, coordinate) - SITE_TOLERANCE);
}

double site_box_columns(const site_box *box) {
  return site_box_sites(box) / (double)MAX(box->end[2] - box->first[2], 1);
}

double site_box_sites(const site_box *box) {
  double sites = 1;
  for (int a = 0; a < 3; a++) sites *= (double)MAX(box->end[a] - box->first[a], 0);
  return sites;
}

void site_box_add(site_box *box, const site_box *other) {
  if (site_box_sites(box) == 0) *box = *other;
  for (int a = 0; a < 3; a++) {
    box->first[a] = MIN(box->first[a], other->first[a]);
    box->end[a] = MAX(box->end[a], other->end[a]);
  }
}

bool site_box_next_sample(const site_box *box, double most, column_sample *sample) {
  const double columns = site_box_columns(box);
  sample->passed += sample->columns;
  sample->columns = MIN((int64_t)ceil(columns / most), (int64_t)columns - sample->passed);
  if (sample->columns <= 0) return false;
  const int64_t width = box->end[1] - box->first[1];
  const int64_t number = sample->passed + (int64_t)(hash_add(0, (uint64_t)sample->passed) % (uint64_t)sample->columns);
  sample->i = box->first[0] + number / width, sample->j = box->first[1] + number % width;
  return true;
}

size_t run_list_first_ending_above(const run_list *list, int64_t k) {
  size_t found = list->count;
  for (size_t step = 1; step > 0;) { /* galloping down from the top, where most searches end */
    const bool reaches = step <= found && list->items[found - step].end > k;
    if (reaches) found -= step;
    step = reaches ? 2 * step : step / 2;
  }
  return found;
}

/* Puts `count` pieces in the place of items [from, to). */
static void splice(run_list *list, size_t from, size_t to, const site_span *pieces, size_t count) {
  list->items = heap_reserve(list->items, &list->capacity, list->count + count, sizeof *list->items);
  if (to < list->count) memmove(list->items + from + count, list->items + to, (list->count - to) * sizeof *pieces);
  for (size_t p = 0; p < count; p++) list->items[from + p] = pieces[p];
  list->count = list->count - (to - from) + count;
}

void run_list_add(run_list *list, site_run run) {
  if (run.first >= run.end) return;
  const size_t from = run_list_first_ending_above(list, run.first - 1);
  size_t to = from;
  for (; to < list->count && list->items[to].first <= run.end; to++)
    run = (site_run){MIN(run.first, list->items[to].first), MAX(run.end, list->items[to].end)};
  splice(list, from, to, &(site_span){.first = run.first, .end = run.end}, 1);
}

/* Takes the run's sites from the spans that have them, and puts `span` there unless that is NULL. */
static void replace(run_list *list, site_run run, const site_span *span) {
  const size_t from = run_list_first_ending_above(list, run.first);
  size_t to = from, count = 0;
  while (to < list->count && list->items[to].first < run.end) to++;
  if (run.first >= run.end || (from == to && !span)) return;
  const site_span *old = list->items;
  site_span pieces[3];
  if (from < to && old[from].first < run.first)
    pieces[count++] = (site_span){.first = old[from].first, .end = run.first, .shape = old[from].shape};
  if (span) pieces[count++] = *span;
  if (from < to && old[to - 1].end > run.end)
    pieces[count++] = (site_span){.first = run.end, .end = old[to - 1].end, .shape = old[to - 1].shape};
  splice(list, from, to, pieces, count);
}

void run_list_lay(run_list *list, site_run run, uint32_t shape) {
  replace(list, run, &(site_span){.first = run.first, .end = run.end, .shape = shape});
}

void run_list_remove(run_list *list, site_run run) { replace(list, run, NULL); }

void run_list_clip(run_list *list, site_run kept) {
  size_t count = 0;
  for (size_t r = 0; r < list->count; r++) {
    site_span span = list->items[r];
    span.first = MAX(span.first, kept.first);
    span.end = MIN(span.end, kept.end);
    if (span.first < span.end) list->items[count++] = span;
  }
  list->count = count;
}

void run_list_add_all(run_list *list, const run_list *other) {
  for (size_t r = 0; r < other->count; r++) run_list_add(list, run_of(other->items[r]));
}

void run_list_remove_all(run_list *list, const run_list *other) {
  for (size_t r = 0; r < other->count; r++) run_list_remove(list, run_of(other->items[r]));
}

const site_span *run_list_find(const run_list *list, int64_t k) {
  const size_t found = run_list_first_ending_above(list, k);
  return found < list->count && list->items[found].first <= k ? &list->items[found] : NULL;
}
