#include "structures/lines/line_bed.h"

#include "base/hash.h"
#include "base/vector.h"

#include <stdlib.h>

enum { KEPT_COLUMNS = 1 << 16, BISECTIONS = 32, TRACK_SAMPLES = 128 };

/* In spacings: the deepest that an anchor may be buried. */
static const double MAX_BURIAL = 2;

typedef struct {
  int64_t i, j;
  double height; /* NAN if the column has no wall */
  bool is_known;
} bed_column;

/* A height depends on its column alone, so what is kept here is no part of a run's state. */
struct bed_map {
  const scene_geometry *geometry;
  solid_scene *solids;
  double bottom, top;
  double min_stride, max_stride; /* of the search up a column */
  bed_column columns[KEPT_COLUMNS];
};

bed_map *bed_map_make(const scene_geometry *geometry, solid_scene *solids, double bottom, double top) {
  bed_map *map = heap_allocate(1, sizeof *map);
  map->geometry = geometry;
  map->solids = solids;
  map->bottom = bottom - geometry->deltap;
  map->top = top + geometry->deltap;
  map->min_stride = fmax(geometry->deltap / 4, (top - bottom) / 1e4);
  map->max_stride = 32 * map->min_stride;
  return map;
}

void bed_map_release(bed_map *map) {
  if (map) solids_release(map->solids);
  free(map);
}

static double distance_at(const bed_map *map, const double place[2], double z) {
  return solids_fixed_distance(map->solids, (double[]){place[0], place[1], z}, map->max_stride, (double[3]){0});
}

static double find_height(const bed_map *map, const double place[2]) {
  double inside = NAN, outside = map->bottom;
  for (;;) {
    const double distance = distance_at(map, place, outside);
    if (distance >= 0 && !isnan(inside)) break;
    if (outside > map->top) return NAN;
    if (distance < 0) inside = outside;
    outside += fmin(fmax(fabs(distance), map->min_stride), map->max_stride);
  }
  for (int k = 0; k < BISECTIONS; k++) {
    const double middle = (inside + outside) / 2;
    *(distance_at(map, place, middle) < 0 ? &inside : &outside) = middle;
  }
  /* On a grid, so that a level floor is exactly level. */
  const double unit = 0x1p-24 * map->geometry->deltap, datum = map->geometry->origin[2];
  return datum + unit * round((outside - datum) / unit);
}

static double column_height(bed_map *map, int64_t i, int64_t j) {
  bed_column *kept = &map->columns[hash_add(hash_add(0, (uint64_t)i), (uint64_t)j) % KEPT_COLUMNS];
  if (kept->is_known && kept->i == i && kept->j == j) return kept->height;
  const scene_geometry *geometry = map->geometry;
  const double place[2] = {lattice_to_metres(geometry, 0, (double)i),
                           geometry->dimensions == 2 ? 0 : lattice_to_metres(geometry, 1, (double)j)};
  *kept = (bed_column){i, j, find_height(map, place), true};
  return kept->height;
}

/* The columns around a point: their heights over the anchor, by x and then y, and where it lies between them. */
typedef struct {
  double heights[2][2], shares[2];
  double lowest; /* INFINITY if none has a wall */
} bed_cell;

static bed_cell cell_at(bed_map *map, const double anchor[3], const double point[3]) {
  const scene_geometry *geometry = map->geometry;
  bed_cell cell = {.lowest = INFINITY};
  int64_t first[2] = {0};
  for (int axis = 0; axis < geometry->dimensions - 1; axis++) {
    const double at = (anchor[axis] - geometry->origin[axis] + point[axis]) / geometry->deltap - 0.5;
    first[axis] = (int64_t)floor(fmin(fmax(at, -0x1p52), 0x1p52));
    cell.shares[axis] = at - (double)first[axis];
  }
  for (int x = 0; x < 2; x++)
    for (int y = 0; y < 2; y++) {
      cell.heights[x][y] = column_height(map, first[0] + x, geometry->dimensions == 2 ? 0 : first[1] + y) - anchor[2];
      cell.lowest = fmin(cell.lowest, cell.heights[x][y]);
    }
  return cell;
}

line_bed line_bed_find(bed_map *map, const double anchor[3], const double fairlead[3]) {
  const double spacing = map->geometry->deltap;
  line_bed bed = {.anchor = {anchor[0], anchor[1], anchor[2]}};
  vector_between(anchor, fairlead, bed.fairlead);
  double lowest = INFINITY;
  for (int k = 0; k <= TRACK_SAMPLES; k++) {
    const double share = (double)k / TRACK_SAMPLES;
    const double here = cell_at(map, anchor, (double[]){share * bed.fairlead[0], share * bed.fairlead[1], 0}).lowest;
    if (k == 0) bed.starts_outside = here > MAX_BURIAL * spacing;
    lowest = fmin(lowest, here);
  }
  bed.has_walls = lowest <= MAX_BURIAL * spacing;
  bed.level = isinf(lowest) ? -INFINITY : fmin(lowest, 0);
  return bed;
}

/* A wall whose top is over this is one that the line passes through. */
static double ceiling_at(const line_bed *bed, const double point[3], double spacing) {
  const double *end = bed->fairlead, span_squared = end[0] * end[0] + end[1] * end[1];
  if (!bed->starts_outside || span_squared == 0) return fmax(end[2], 0) + MAX_BURIAL * spacing;
  return end[2] * fmin(fmax((point[0] * end[0] + point[1] * end[1]) / span_squared, 0), 1) + MAX_BURIAL * spacing;
}

static double height_at(const line_bed *bed, bed_map *map, const double point[3], double slope[2]) {
  slope[0] = slope[1] = 0;
  if (!bed->has_walls) return bed->level;
  const double spacing = map->geometry->deltap, ceiling = ceiling_at(bed, point, spacing);
  bed_cell cell = cell_at(map, bed->anchor, point);
  if (cell.lowest > ceiling) return bed->level;
  double along_y[2], rise_y[2];
  for (int x = 0; x < 2; x++) {
    for (int y = 0; y < 2; y++)
      if (!(cell.heights[x][y] <= ceiling)) cell.heights[x][y] = cell.lowest;
    rise_y[x] = cell.heights[x][1] - cell.heights[x][0];
    along_y[x] = cell.heights[x][0] + cell.shares[1] * rise_y[x];
  }
  slope[0] = (along_y[1] - along_y[0]) / spacing;
  slope[1] = (rise_y[0] + cell.shares[0] * (rise_y[1] - rise_y[0])) / spacing;
  return along_y[0] + cell.shares[0] * (along_y[1] - along_y[0]);
}

/* Cuts a steep cone into the bed, with its tip at the line's end. */
static void dig_to(const double end[3], const double point[3], double *height, double slope[2]) {
  const double steepness = 2, away[2] = {point[0] - end[0], point[1] - end[1]};
  const double distance = sqrt(away[0] * away[0] + away[1] * away[1]);
  if (end[2] + steepness * distance >= *height) return;
  *height = end[2] + steepness * distance;
  for (int axis = 0; axis < 2; axis++) slope[axis] = distance > 0 ? steepness * away[axis] / distance : 0;
}

double line_bed_gap(const line_bed *bed, bed_map *map, const double fairlead[3], const double point[3],
                    double normal[3]) {
  double slope[2], height = height_at(bed, map, point, slope);
  dig_to((double[3]){0}, point, &height, slope);
  dig_to(fairlead, point, &height, slope);
  normal[0] = -slope[0], normal[1] = -slope[1], normal[2] = 1;
  return (point[2] - height) / vector_normalize(normal);
}
