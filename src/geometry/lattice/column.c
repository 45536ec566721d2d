#include "geometry/lattice/column.h"

#include "base/heap.h"
#include "base/portable.h"
#include "geometry/mesh/lattice_mesh.h"
#include "geometry/shapes/cloud.h"
#include "geometry/terrain/lake.h"
#include "geometry/terrain/terrain.h"

#include <math.h>
#include <stdlib.h>

enum { CACHE_SIDE = 32, SHORT_RUN = 8 /* is quicker to test site by site than to halve */ };

static const double DISTANCE_TEST = 0.03, FORMULA_TEST = 0.1, SHEET_TEST = 1; /* for shape_column.tests */

typedef struct cached_solid {
  const shape_sites *shape;
  int64_t i, j;
  run_list runs;
} cached_solid;

static terrain_ground ground_under(const shape_sites *shape, int64_t i, int64_t j, int64_t *site) {
  double at[3];
  shape_test_point(shape, i, j, 0, at);
  const terrain_ground ground = terrain_ground_at(shape->geometry, shape->spec, at);
  /* Wider than the usual tolerance, as testing slightly to one side of the column shifts a slope by that much. */
  *site = ground.kind == GROUND_NONE ? -FAR_SITE : site_above(ground.height - 1e-4);
  return ground;
}

static bool where_holds_at_site(const shape_sites *shape, int64_t i, int64_t j, int64_t k) {
  double at[3];
  shape_test_point(shape, i, j, k, at);
  return shape_where_holds(shape, at);
}

int64_t shape_column_ground(const shape_sites *terrain, int64_t i, int64_t j) {
  int64_t site;
  const ground_kind kind = ground_under(terrain, i, j, &site).kind;
  if (kind == GROUND_NONE || !where_holds_at_site(terrain, i, j, site - 1)) return -FAR_SITE;
  return kind == GROUND_BARRIER ? FAR_SITE : site;
}

/* The distance tells how many sites can be skipped. This and the filters return the cost of their tests. */
static double add_runs_by_distance(const shape_sites *shape, int64_t i, int64_t j, site_run heights, run_list *runs) {
  double tests = 0;
  for (int64_t k = heights.first; k < heights.end;) {
    tests += DISTANCE_TEST;
    double at[3];
    shape_test_point(shape, i, j, k, at);
    const double distance = shape_distance(shape, at), clear = MIN(fabs(distance), (double)(heights.end - k));
    const int64_t end = k + MAX((int64_t)clear, 1);
    if (distance < 0) run_list_add(runs, (site_run){k, end});
    k = end;
  }
  return tests;
}

/* Adds the sites of `run` that pass to `kept`. */
typedef double run_filter(const shape_sites *shape, int64_t i, int64_t j, site_run run, run_list *kept);

static double filter_by_sheet(const shape_sites *shape, int64_t i, int64_t j, site_run run, run_list *kept) {
  for (int64_t k = run.first; k < run.end; k++) {
    double at[3];
    shape_test_point(shape, i, j, k, at);
    if (sheet_distance(shape->spec->mesh, at) < 0) run_list_add(kept, (site_run){k, k + 1});
  }
  return SHEET_TEST * (double)(run.end - run.first);
}

static double filter_by_formula(const shape_sites *shape, int64_t i, int64_t j, site_run run, run_list *kept) {
  if (run.end - run.first <= SHORT_RUN) {
    for (int64_t k = run.first; k < run.end; k++)
      if (where_holds_at_site(shape, i, j, k)) run_list_add(kept, (site_run){k, k + 1});
    return FORMULA_TEST * (double)(run.end - run.first);
  }
  const int truth = shape_where_holds_over(shape, i, j, run);
  if (truth > 0) run_list_add(kept, run);
  if (truth >= 0) return FORMULA_TEST;
  const int64_t middle = run.first + (run.end - run.first) / 2;
  const double tests = FORMULA_TEST + filter_by_formula(shape, i, j, (site_run){run.first, middle}, kept);
  return tests + filter_by_formula(shape, i, j, (site_run){middle, run.end}, kept);
}

static double keep_sites(const shape_sites *shape, int64_t i, int64_t j, run_filter *filter, run_list *runs) {
  run_list kept = {0};
  double tests = 0;
  for (size_t r = 0; r < runs->count; r++) tests += filter(shape, i, j, run_of(runs->items[r]), &kept);
  free(runs->items);
  *runs = kept;
  return tests;
}

static bool is_hollow(const shape_sites *shape) {
  return shape->spec->fill == FILL_SHELL || shape->kind == SHAPE_TERRAIN ||
         (shape->kind == SHAPE_PLANE && shape->role == ROLE_WALL);
}

/* In any column, and whatever the bounds or a period cut off, so that such a cut gets no layers. */
static void find_solid(shape_column *column, const shape_sites *shape, int64_t i, int64_t j, run_list *runs) {
  const shape_spec *spec = shape->spec;
  const int layers = shape->geometry->wall_layers;
  const site_run heights = {shape->bounds.first[2] - layers, shape->bounds.end[2] + layers};
  runs->count = 0;
  if (spec->terrain) {
    int64_t site;
    run_list_add(runs,
                 (site_run){-FAR_SITE, ground_under(shape, i, j, &site).kind == GROUND_SURFACE ? site : FAR_SITE});
  } else if (spec->mesh && spec->mesh->form == MESH_SOLID) {
    mesh_add_runs(spec->mesh, i, j, runs);
  } else if (spec->mesh) {
    sheet_add_candidates(spec->mesh, i, j, runs);
    run_list_clip(runs, heights);
    column->tests += keep_sites(shape, i, j, filter_by_sheet, runs);
  } else if (spec->cloud) {
    cloud_add_runs(spec->cloud, i, j, runs);
  } else if (spec->lake) {
    lake_add_runs(spec->lake, i, j, runs);
  } else if (shape->has_direct_runs) {
    site_run direct[MAX_SHAPE_RUNS];
    const int count = shape_sites_runs(shape, i, j, direct);
    for (int r = 0; r < count; r++) run_list_add(runs, direct[r]);
  } else {
    column->tests += add_runs_by_distance(shape, i, j, heights, runs);
  }
  if (!spec->where || !is_hollow(shape) || spec->terrain) return;
  run_list_clip(runs, heights);
  column->tests += keep_sites(shape, i, j, filter_by_formula, runs); /* so that the layers close over the cut */
}

/* Lasts until the next call. */
static const run_list *solid_at(shape_column *column, const shape_sites *shape, int64_t i, int64_t j) {
  if (!column->cache) column->cache = heap_allocate((size_t)CACHE_SIDE * CACHE_SIDE, sizeof(cached_solid));
  const uint64_t stagger = (uint64_t)(shape->spec - shape->geometry->shapes) * 13;
  cached_solid *cache = &column->cache[((uint64_t)i + stagger) % CACHE_SIDE * CACHE_SIDE + (uint64_t)j % CACHE_SIDE];
  if (cache->shape != shape || cache->i != i || cache->j != j) {
    cache->shape = shape, cache->i = i, cache->j = j;
    find_solid(column, shape, i, j, &cache->runs);
  }
  return &cache->runs;
}

/* Adds to `near` the sites that have one inside the solid, or else one outside it, within the layers and a half.
 * That gives a flat face exactly its layers, and any surface all that a kernel at a site beyond it can reach. */
static void add_sites_near(shape_column *column, const shape_sites *shape, int64_t i, int64_t j, bool inside,
                           run_list *near) {
  const int layers = shape->geometry->wall_layers, sideways = shape->geometry->dimensions == 2 ? 0 : layers;
  for (int di = -layers; di <= layers; di++)
    for (int dj = -sideways; dj <= sideways; dj++) {
      const int room = layers * (layers + 1) - di * di - dj * dj;
      if (room < 0) continue;
      const int64_t half_height = (int64_t)sqrt(room);
      const run_list *solid = solid_at(column, shape, i + di, j + dj);
      for (size_t r = 0; r < solid->count + !inside; r++) {
        const site_run run = inside ? run_of(solid->items[r])
                                    : (site_run){r ? solid->items[r - 1].end : -FAR_SITE,
                                                 r < solid->count ? solid->items[r].first : FAR_SITE};
        if (run.first < run.end) run_list_add(near, (site_run){run.first - half_height, run.end + half_height});
      }
    }
}

void shape_column_find_space(shape_column *column, const shape_sites *shape, int64_t i, int64_t j) {
  run_list *space = &column->taken;
  space->count = 0;
  if (shape->kind == SHAPE_TERRAIN) {
    int64_t site;
    ground_under(shape, i, j, &site);
    run_list_add(space, (site_run){-FAR_SITE, site});
  } else if (shape->spec->fill == FILL_OUTSIDE) {
    add_sites_near(column, shape, i, j, true, space);
    run_list_remove_all(space, solid_at(column, shape, i, j));
  } else if (is_hollow(shape)) {
    run_list_add_all(space, solid_at(column, shape, i, j));
  } else {
    find_solid(column, shape, i, j, space);
  }
  run_list_clip(space, (site_run){shape->bounds.first[2], shape->bounds.end[2]});
  if (shape->spec->where) column->tests += keep_sites(shape, i, j, filter_by_formula, space);
  if (shape->kind == SHAPE_TERRAIN && shape_column_ground(shape, i, j) > -FAR_SITE)
    run_list_add(space, (site_run){-FAR_SITE, shape->bounds.first[2]});
}

void shape_column_find(shape_column *column, const shape_sites *shape, int64_t i, int64_t j) {
  shape_column_find_space(column, shape, i, j);
  column->filled.count = 0;
  if (shape->spec->cloud || !column->taken.count) return;
  run_list_add_all(&column->filled, &column->taken);
  if (!is_hollow(shape)) {
    column->taken.count = 0;
    return;
  }
  column->scratch.count = 0;
  add_sites_near(column, shape, i, j, false, &column->scratch);
  int64_t below = -FAR_SITE;
  for (size_t r = 0; r < column->scratch.count; below = column->scratch.items[r++].end)
    run_list_remove(&column->filled, (site_run){below, column->scratch.items[r].first});
  run_list_clip(&column->filled, (site_run){shape->bounds.first[2], below});
}

void shape_column_release(shape_column *column) {
  for (int k = 0; column->cache && k < CACHE_SIDE * CACHE_SIDE; k++) free(column->cache[k].runs.items);
  free(column->cache);
  free(column->filled.items);
  free(column->taken.items);
  free(column->scratch.items);
  *column = (shape_column){0};
}
