#include "grid/partition.h"

#include "base/heap.h"

#include <stdlib.h>

/* Cuts a sequence of lines into parts. It is fed the lines in order; a line goes to the part that holds its centre. */
typedef struct {
  int parts, placed;
  const uint64_t *shares_before; /* running weights: per part, and one more */
  int64_t *starts;
  int64_t row_length; /* a cut at a multiple of this is straight */
  int64_t gap_start;  /* just past the last line with work */
  uint64_t total, passed, target;
} line_cutter;

static void cutter_place(line_cutter *cutter, int64_t start) {
  cutter->starts[cutter->placed++] = start;
  const uint64_t before = cutter->shares_before[cutter->placed] - cutter->shares_before[0];
  const uint64_t all = cutter->shares_before[cutter->parts] - cutter->shares_before[0];
  cutter->target = cutter->total / all * before + cutter->total % all * before / all;
}

/* Any cut in [first, last] gives the same work. The centre leaves both sides the most room to flow into, and a
 * straight cut has the fewest halo lines and peers. */
static int64_t cut_in_gap(int64_t first, int64_t last, int64_t row_length) {
  const int64_t centre = (first + last) / 2;
  const int64_t below = centre / row_length * row_length, above = below + row_length;
  if (above <= last && (below < first || above - centre < centre - below)) return above;
  return below >= first ? below : centre;
}

static void cutter_feed(line_cutter *cutter, int64_t place, uint64_t work) {
  if (!work) return;
  while (cutter->placed < cutter->parts && cutter->passed + work / 2 >= cutter->target)
    cutter_place(cutter, cutter->passed ? cut_in_gap(cutter->gap_start, place, cutter->row_length) : 0);
  cutter->passed += work;
  cutter->gap_start = place + 1;
}

static void cutter_finish(line_cutter *cutter, int64_t end) {
  while (cutter->placed < cutter->parts) cutter_place(cutter, end);
}

static int64_t line_count(const partition *decomposition) {
  return (int64_t)decomposition->middle_lines * decomposition->slow_lines;
}

static uint64_t work_between(const uint64_t *line_work, int64_t first, int64_t end) {
  uint64_t work = 0;
  for (int64_t line = first; line < end; line++) work += line_work[line];
  return work;
}

static void cut_into_bands(partition *decomposition, const uint64_t *line_work, const uint64_t *weights_before) {
  uint64_t *shares_before = heap_allocate(decomposition->bands + 1, sizeof *shares_before);
  for (int band = 0; band <= decomposition->bands; band++)
    shares_before[band] = weights_before[decomposition->band_first_rank[band]];
  const int64_t lines = line_count(decomposition);
  line_cutter cutter = {.parts = decomposition->bands,
                        .shares_before = shares_before,
                        .starts = decomposition->band_start,
                        .row_length = decomposition->middle_lines,
                        .total = work_between(line_work, 0, lines)};
  cutter_place(&cutter, 0);
  for (int64_t line = 0; line < lines && cutter.placed < cutter.parts; line++)
    cutter_feed(&cutter, line, line_work[line]);
  cutter_finish(&cutter, lines);
  decomposition->band_start[decomposition->bands] = lines;
  free(shares_before);
}

static void cut_band(partition *decomposition, int band, const uint64_t *line_work, const uint64_t *weights_before) {
  const int64_t first = decomposition->band_start[band], end = decomposition->band_start[band + 1],
                width = decomposition->middle_lines;
  line_cutter cutter = {.parts = decomposition->band_first_rank[band + 1] - decomposition->band_first_rank[band],
                        .shares_before = weights_before + decomposition->band_first_rank[band],
                        .starts = decomposition->rank_start + decomposition->band_first_rank[band],
                        .row_length = decomposition->slow_lines};
  /* The walk goes across the order of memory, so it leaves out the planes without work. */
  int64_t *planes = heap_resize(NULL, (end - first) / width + 2, sizeof *planes), *last = planes;
  for (int64_t slow = first / width; slow * width < end && cutter.parts > 1; slow++) {
    const uint64_t work = work_between(line_work, MAX(slow * width, first), MIN((slow + 1) * width, end));
    cutter.total += work;
    if (work) *last++ = slow;
  }
  cutter_place(&cutter, 0);
  for (int64_t middle = 0; middle < width && cutter.placed < cutter.parts; middle++)
    for (const int64_t *slow = planes; slow < last; slow++) {
      const int64_t line = *slow * width + middle;
      if (line >= first && line < end)
        cutter_feed(&cutter, middle * decomposition->slow_lines + *slow, line_work[line]);
    }
  cutter_finish(&cutter, line_count(decomposition));
  free(planes);
}

partition partition_make(const cell_grid *grid, const uint64_t *line_work, int ranks, int bands,
                         const uint32_t *weights) {
  partition decomposition = {.middle_lines = grid->cells[MIDDLE],
                             .slow_lines = grid->cells[SLOW],
                             .middle_wraps = grid->periodic[MIDDLE],
                             .slow_wraps = grid->periodic[SLOW],
                             .ranks = ranks,
                             .bands = bands,
                             .band_start = heap_allocate(bands + 1, sizeof *decomposition.band_start),
                             .band_first_rank = heap_allocate(bands + 1, sizeof *decomposition.band_first_rank),
                             .rank_start = heap_allocate(ranks, sizeof *decomposition.rank_start)};
  for (int band = 0; band <= bands; band++) decomposition.band_first_rank[band] = (int)((int64_t)band * ranks / bands);
  uint64_t *weights_before = heap_allocate((size_t)ranks + 1, sizeof *weights_before);
  for (int rank = 0; rank < ranks; rank++)
    weights_before[rank + 1] = weights_before[rank] + (weights ? weights[rank] : 1);
  cut_into_bands(&decomposition, line_work, weights_before);
  for (int band = 0; band < bands; band++) cut_band(&decomposition, band, line_work, weights_before);
  free(weights_before);
  return decomposition;
}

void partition_release(partition *decomposition) {
  free(decomposition->band_start);
  free(decomposition->band_first_rank);
  free(decomposition->rank_start);
  *decomposition = (partition){0};
}

/* The last part in [first, end) that starts at or before `place`, which skips the empty ones. */
static int part_holding(const int64_t *starts, int first, int end, int64_t place) {
  while (end - first > 1) {
    const int centre = first + (end - first) / 2;
    if (starts[centre] <= place)
      first = centre;
    else
      end = centre;
  }
  return first;
}

void partition_owners(const partition *decomposition, int32_t first_middle, int32_t slow, int32_t count, int *owners) {
  const int64_t planes = decomposition->slow_lines, plane_start = (int64_t)slow * decomposition->middle_lines;
  for (int64_t middle = first_middle, end = middle + count; middle < end;) {
    const int band = part_holding(decomposition->band_start, 0, decomposition->bands, plane_start + middle);
    const int end_rank = decomposition->band_first_rank[band + 1];
    const int64_t band_end = MIN(end, decomposition->band_start[band + 1] - plane_start);
    int rank =
        part_holding(decomposition->rank_start, decomposition->band_first_rank[band], end_rank, middle * planes + slow);
    for (; middle < band_end; rank++) {
      const int64_t next =
          rank + 1 < end_rank ? (decomposition->rank_start[rank + 1] - slow + planes - 1) / planes : end;
      for (const int64_t run_end = MIN(band_end, next); middle < run_end; middle++) *owners++ = rank;
    }
  }
}

int partition_owner(const partition *decomposition, int32_t middle, int32_t slow) {
  int owner = 0;
  partition_owners(decomposition, middle, slow, 1, &owner);
  return owner;
}

line_rectangle partition_bounds(const partition *decomposition, int rank) {
  const int band = (int)((((int64_t)rank + 1) * decomposition->bands - 1) / decomposition->ranks);
  const int64_t first_line = decomposition->band_start[band], last_line = decomposition->band_start[band + 1] - 1;
  const int64_t first_place = decomposition->rank_start[rank];
  const int64_t last_place = (rank + 1 < decomposition->band_first_rank[band + 1] ? decomposition->rank_start[rank + 1]
                                                                                  : line_count(decomposition)) -
                             1;
  if (last_line < first_line || last_place < first_place) return (line_rectangle){0};
  line_rectangle bounds = {.first_middle = (int32_t)(first_place / decomposition->slow_lines),
                           .end_middle = (int32_t)(last_place / decomposition->slow_lines) + 1,
                           .first_slow = (int32_t)(first_line / decomposition->middle_lines),
                           .end_slow = (int32_t)(last_line / decomposition->middle_lines) + 1};
  if (bounds.end_slow - bounds.first_slow == 1) {
    bounds.first_middle = MAX(bounds.first_middle, (int32_t)(first_line % decomposition->middle_lines));
    bounds.end_middle = MIN(bounds.end_middle, (int32_t)(last_line % decomposition->middle_lines) + 1);
  }
  return bounds;
}
