/* The water always goes on where it needs the lowest level (Priority-Flood: Barnes, Lehman and Mulla 2014), so the
 * first spill that it finds is the lowest. */
#include "geometry/lake.h"

#include "base/heap.h"
#include "base/portable.h"
#include "geometry/stack.h"

#include <stdlib.h>

typedef struct {
  site_run run;
  size_t next; /* in the same column; 0 for none */
} wet_run;

/* The bounds can be far wider than the water, so only the pages of columns that it reaches are allocated. */
enum { PAGE_COLUMNS = 4096 };

struct lake_water {
  site_box bounds, extent;
  size_t page_count;
  uint32_t **pages; /* by column: its first run, or 0 */
  size_t count, capacity;
  wet_run *runs;
};

/* Free space in a column, which the water reaches once it covers the site `sill`. */
typedef struct {
  int64_t column[2], sill[3];
  site_run run;
} opening;

typedef struct {
  lake_water *water;
  const shape_spec *lake;
  column_stack stack;
  run_list free;
  size_t count, capacity;
  opening *heap;
} flood;

static size_t column_number(const lake_water *water, int64_t i, int64_t j) {
  const site_box *bounds = &water->bounds;
  return (size_t)((i - bounds->first[0]) * (bounds->end[1] - bounds->first[1]) + j - bounds->first[1]);
}

static uint32_t head_of(const lake_water *water, int64_t i, int64_t j) {
  const size_t column = column_number(water, i, j);
  const uint32_t *page = water->pages[column / PAGE_COLUMNS];
  return page ? page[column % PAGE_COLUMNS] : 0;
}

const site_box *lake_extent(const lake_water *water) { return &water->extent; }

void lake_add_runs(const lake_water *water, int64_t i, int64_t j, run_list *runs) {
  if (!site_box_holds_column(&water->bounds, i, j)) return;
  for (size_t r = head_of(water, i, j); r; r = water->runs[r].next) run_list_add(runs, water->runs[r].run);
}

static bool is_wet(const lake_water *water, const opening *place) {
  if (!site_box_holds_column(&water->bounds, place->column[0], place->column[1])) return false;
  for (size_t r = head_of(water, place->column[0], place->column[1]); r; r = water->runs[r].next)
    if (water->runs[r].run.first == place->run.first) return true;
  return false;
}

static void wet(lake_water *water, const opening *place) {
  water->count++;
  water->runs = heap_reserve(water->runs, &water->capacity, water->count + 1, sizeof *water->runs);
  const size_t column = column_number(water, place->column[0], place->column[1]);
  uint32_t **page = &water->pages[column / PAGE_COLUMNS];
  if (!*page) *page = heap_allocate(PAGE_COLUMNS, sizeof **page);
  uint32_t *head = *page + column % PAGE_COLUMNS;
  water->runs[water->count] = (wet_run){place->run, *head};
  *head = (uint32_t)water->count;
  site_box wetted = site_box_around_column(place->column[0], place->column[1], 0);
  wetted.first[2] = water->bounds.first[2], wetted.end[2] = water->bounds.end[2];
  site_box_add(&water->extent, &wetted);
}

static void push(flood *rising, opening place) {
  rising->heap = heap_reserve(rising->heap, &rising->capacity, rising->count + 1, sizeof place);
  size_t at = rising->count++;
  for (; at > 0 && rising->heap[(at - 1) / 2].sill[2] > place.sill[2]; at = (at - 1) / 2)
    rising->heap[at] = rising->heap[(at - 1) / 2];
  rising->heap[at] = place;
}

static opening pop(flood *rising) {
  opening *heap = rising->heap;
  const opening lowest = heap[0], last = heap[--rising->count];
  size_t at = 0;
  for (size_t child = 1; child < rising->count; at = child, child = 2 * at + 1) {
    if (child + 1 < rising->count && heap[child + 1].sill[2] < heap[child].sill[2]) child++;
    if (heap[child].sill[2] >= last.sill[2]) break;
    heap[at] = heap[child];
  }
  heap[at] = last;
  return lowest;
}

static void find_free_space(flood *rising, const int64_t column[2]) {
  stack_find_walls(&rising->stack, column[0], column[1]);
  const int64_t ground = stack_ground(rising->stack.scene, column[0], column[1]);
  rising->free.count = 0;
  run_list_add(&rising->free, (site_run){ground == FAR_SITE ? -FAR_SITE : ground, rising->water->bounds.end[2]});
  run_list_remove_all(&rising->free, &rising->stack.walls);
}

static void flow(flood *rising, const opening *from, int axis, int side) {
  const site_box *bounds = &rising->water->bounds, *window = &rising->stack.scene->window;
  opening to = *from;
  int64_t *along = &to.column[axis];
  *along += side ? 1 : -1;
  const bool wraps = *along < window->first[axis] || *along >= window->end[axis];
  if (wraps) *along = side ? window->first[axis] : window->end[axis] - 1;
  const bool leaves = *along < bounds->first[axis] || *along >= bounds->end[axis];
  if (leaves && (wraps || rising->lake->open[axis][side])) return;
  find_free_space(rising, to.column);
  for (size_t r = 0; r < rising->free.count; r++) {
    to.run = rising->free.items[r];
    const int64_t lowest = GREATER(to.run.first, from->run.first);
    if (lowest >= LESSER(to.run.end, from->run.end) || is_wet(rising->water, &to)) continue;
    const int64_t own[3] = {to.column[0], to.column[1], lowest};
    memcpy(to.sill, lowest > from->sill[2] ? own : from->sill, sizeof own);
    push(rising, to);
  }
}

static lake_report spill_at(const scene_geometry *geometry, const opening *place, int64_t bed) {
  lake_report report = {.outcome = LAKE_SPILLS, .is_drained = place->sill[2] <= bed};
  for (int a = 0; a < geometry->dimensions - 1; a++) {
    report.place[a] = lattice_to_metres(geometry, a, (double)place->sill[a]);
    report.exit[a] = lattice_to_metres(geometry, a, (double)place->column[a]);
  }
  report.place[2] = geometry->origin[2] + (double)place->sill[2] * geometry->deltap;
  return report;
}

static lake_report rise(flood *rising, const scene_geometry *geometry) {
  opening place = {0};
  const site_box *bounds = &rising->water->bounds;
  for (int a = 0; a < geometry->dimensions - 1; a++) {
    const int64_t nearest = site_at_or_past(geometry, a, rising->lake->center[a] - geometry->deltap / 2);
    place.column[a] = place.sill[a] = LESSER(GREATER(nearest, bounds->first[a]), bounds->end[a] - 1);
  }
  find_free_space(rising, place.column);
  if (!rising->free.count) return (lake_report){.outcome = LAKE_DRY};
  place.run = rising->free.items[rising->free.count - 1];
  if (place.run.first == -FAR_SITE) return (lake_report){.outcome = LAKE_DRY};
  const int64_t bed = place.sill[2] = place.run.first;
  for (push(rising, place); rising->count;) {
    place = pop(rising);
    if (place.run.first == -FAR_SITE || !site_box_holds_column(bounds, place.column[0], place.column[1]))
      return spill_at(geometry, &place, bed);
    if (is_wet(rising->water, &place)) continue;
    wet(rising->water, &place);
    for (int way = 0; way < 2 * (geometry->dimensions - 1); way++) flow(rising, &place, way / 2, way % 2);
  }
  return (lake_report){.outcome = LAKE_HELD};
}

lake_report lake_fill(const scene_sites *scene, shape_spec *lake) {
  const scene_geometry *geometry = scene->shapes[0].geometry;
  const site_box *bounds = &scene->shapes[lake - geometry->shapes].bounds;
  if (site_box_columns(bounds) > MOST_LAKE_COLUMNS) return (lake_report){.outcome = LAKE_TOO_WIDE};
  if (site_box_columns(bounds) == 0) return (lake_report){.outcome = LAKE_DRY};
  lake->lake = heap_allocate(1, sizeof *lake->lake);
  const size_t pages = (size_t)site_box_columns(bounds) / PAGE_COLUMNS + 1;
  *lake->lake = (lake_water){.bounds = *bounds, .page_count = pages, .pages = heap_allocate(pages, sizeof(uint32_t *))};
  flood rising = {.water = lake->lake, .lake = lake, .stack.scene = scene};
  const lake_report report = rise(&rising, geometry);
  stack_release(&rising.stack);
  free(rising.free.items);
  free(rising.heap);
  return report;
}

void lake_release(lake_water *water) {
  if (!water) return;
  for (size_t page = 0; page < water->page_count; page++) free(water->pages[page]);
  free((void *)water->pages);
  free(water->runs);
  free(water);
}
