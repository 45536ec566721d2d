#include "geometry/spans.h"

#include "base/heap.h"
#include "base/portable.h"

size_t span_list_first_reaching(const span_list *list, int64_t k) {
  size_t low = 0, high = list->count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (list->items[middle].end > k)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

void span_list_lay(span_list *list, site_run run, uint32_t shape, shape_role role) {
  list->items = heap_reserve(list->items, &list->capacity, list->count + 2, sizeof *list->items);
  site_span *spans = list->items, pieces[3];
  const size_t from = span_list_first_reaching(list, run.first);
  size_t to = from, count = 0;
  while (to < list->count && spans[to].first < run.end) to++;
  if (from < to && spans[from].first < run.first)
    pieces[count++] = (site_span){.first = spans[from].first, .end = run.first, .shape = spans[from].shape};
  if (role != ROLE_VOID) pieces[count++] = (site_span){.first = run.first, .end = run.end, .shape = shape};
  if (from < to && spans[to - 1].end > run.end)
    pieces[count++] = (site_span){.first = run.end, .end = spans[to - 1].end, .shape = spans[to - 1].shape};
  memmove(spans + from + count, spans + to, (list->count - to) * sizeof *spans);
  for (size_t p = 0; p < count; p++) spans[from + p] = pieces[p];
  list->count = list->count - (to - from) + count;
}

void span_list_set_surfaces(span_list *list, span_list *pools) {
  for (size_t p = pools->count; p-- > 0;) {
    site_span *pool = &pools->items[p];
    pool->surface = p + 1 < pools->count && pool[1].first == pool->end ? pool[1].surface : pool->end;
  }
  for (size_t s = 0; s < list->count; s++) {
    site_span *span = &list->items[s];
    const size_t p = span_list_first_reaching(pools, span->first);
    if (p < pools->count && pools->items[p].first <= span->first) span->surface = pools->items[p].surface;
  }
}

void span_list_clip(span_list *list, site_run kept) {
  size_t count = 0;
  for (size_t s = 0; s < list->count; s++) {
    site_span span = list->items[s];
    span.first = MAX(span.first, kept.first);
    span.end = MIN(span.end, kept.end);
    if (span.first < span.end) list->items[count++] = span;
  }
  list->count = count;
}
