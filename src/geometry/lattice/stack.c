#include "geometry/lattice/stack.h"

#include "base/heap.h"
#include "base/portable.h"

#include <stdlib.h>

size_t span_list_first_ending_above(const span_list *list, int64_t k) {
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

/* Gives the sites of `run` to `shape`, or with ROLE_VOID to none. */
static void span_list_lay(span_list *list, site_run run, uint32_t shape, shape_role role) {
  list->items = heap_reserve(list->items, &list->capacity, list->count + 2, sizeof *list->items);
  site_span *spans = list->items, pieces[3];
  const size_t from = span_list_first_ending_above(list, run.first);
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
    const size_t p = span_list_first_ending_above(pools, span->first);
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

typedef struct {
  const scene_sites *scene;
  int64_t i, j, ground;
} ground_search;

static void raise_ground(void *context, uint32_t terrain) {
  ground_search *search = context;
  const int64_t own = shape_column_ground(&search->scene->shapes[terrain], search->i, search->j);
  search->ground = MAX(search->ground, own);
}

int64_t stack_ground(const scene_sites *scene, int64_t i, int64_t j) {
  const site_box column = site_box_around_column(i, j, 0);
  ground_search search = {scene, i, j, -FAR_SITE};
  shape_tree_visit(&scene->terrains, &column, raise_ground, &search);
  return search.ground;
}

static void lay_span(column_stack *stack, site_run run, uint32_t number, shape_role role) {
  const shape_sites *shapes = stack->scene->shapes;
  const bool yields = stack->scene->has_floating && shapes[number].role == ROLE_FLUID && !shapes[number].spec->cloud;
  const span_list *spans = &stack->spans;
  size_t s = yields ? span_list_first_ending_above(spans, run.first) : spans->count;
  while (s < spans->count && spans->items[s].first < run.end) {
    const site_span span = spans->items[s++];
    if (!shapes[span.shape].spec->floats) continue;
    if (run.first < span.first) span_list_lay(&stack->spans, (site_run){run.first, span.first}, number, role);
    run.first = span.end;
    s = span_list_first_ending_above(spans, run.first);
  }
  if (run.first < run.end) span_list_lay(&stack->spans, run, number, role);
}

static void lay_run(column_stack *stack, site_run run, uint32_t number, int64_t ground) {
  const shape_sites *shape = &stack->scene->shapes[number];
  if (shape->role == ROLE_FLUID) run.first = MAX(run.first, ground);
  if (run.first >= run.end) return;
  lay_span(stack, run, number, shape->role);
  if (shape->kind == SHAPE_LAKE) run.end = shape->bounds.end[2]; /* under a deck too, the pressure is the lake's */
  if (shape->role != ROLE_WALL) span_list_lay(&stack->pools, run, number, shape->role);
}

static void track_walls(column_stack *stack, const shape_sites *shape, int64_t ground, const run_list *runs) {
  for (size_t r = 0; r < runs->count; r++) {
    site_run run = runs->items[r];
    if (shape->role == ROLE_FLUID) run.first = MAX(run.first, ground);
    (shape->role == ROLE_WALL ? run_list_add : run_list_remove)(&stack->walls, run);
  }
}

static void lay_shape(column_stack *stack, uint32_t number, int64_t i, int64_t j, int64_t ground) {
  const shape_sites *shape = &stack->scene->shapes[number];
  shape_column *column = &stack->column;
  if (shape->kind == SHAPE_LAKE && !shape->spec->lake && ground == -FAR_SITE) return;
  shape_column_find(column, shape, i, j);
  if (shape->kind == SHAPE_LAKE) run_list_remove_all(&column->filled, &stack->walls);
  if (shape->role == ROLE_FLUID) run_list_clip(&column->taken, (site_run){ground, FAR_SITE});
  for (size_t r = 0; r < column->taken.count; r++) lay_span(stack, column->taken.items[r], number, ROLE_VOID);
  for (size_t r = 0; r < column->filled.count; r++) lay_run(stack, column->filled.items[r], number, ground);
  if (!stack->scene->has_lake) return;
  track_walls(stack, shape, ground, &column->taken);
  track_walls(stack, shape, ground, &column->filled);
}

void stack_lay(column_stack *stack, shape_list shapes, int64_t i, int64_t j) {
  const int64_t ground = stack_ground(stack->scene, i, j);
  stack->spans.count = stack->pools.count = stack->walls.count = 0;
  for (size_t n = 0; n < shapes.count; n++) {
    const shape_sites *shape = &stack->scene->shapes[shapes.numbers[n]];
    if (!shape->is_plain || stack->scene->has_lake) {
      lay_shape(stack, shapes.numbers[n], i, j, ground);
      continue;
    }
    site_run runs[MAX_SHAPE_RUNS];
    const int count = shape_sites_runs(shape, i, j, runs);
    for (int r = 0; r < count; r++) {
      runs[r] = (site_run){MAX(runs[r].first, shape->bounds.first[2]), MIN(runs[r].end, shape->bounds.end[2])};
      lay_run(stack, runs[r], shapes.numbers[n], ground);
    }
  }
}

void stack_find_walls(column_stack *stack, int64_t i, int64_t j) {
  const scene_sites *scene = stack->scene;
  const int64_t ground = stack_ground(scene, i, j);
  stack->walls.count = 0;
  const site_box column = site_box_around_column(i, j, 0);
  stack->over.count = 0;
  shape_tree_find(&scene->terrains, &column, &stack->over);
  shape_tree_find(&scene->walls, &column, &stack->over);
  if (stack->over.count) shape_tree_find(&scene->others, &column, &stack->over);
  shape_list_sort(&stack->over);
  for (size_t n = 0; n < stack->over.count; n++) {
    const shape_sites *shape = &scene->shapes[stack->over.numbers[n]];
    if (shape->role != ROLE_WALL && !stack->walls.count) continue;
    shape_column_find_space(&stack->column, shape, i, j);
    track_walls(stack, shape, ground, &stack->column.taken);
  }
}

void stack_release(column_stack *stack) {
  free(stack->spans.items);
  free(stack->pools.items);
  free(stack->walls.items);
  free(stack->over.numbers);
  shape_column_release(&stack->column);
}
