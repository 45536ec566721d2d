#include "geometry/shapes/cloud.h"

#include "base/heap.h"
#include "base/vector.h"

#include <stdlib.h>

/* In spacings. A site in the middle of eight points is 0.87 from each. */
static const double SITE_CLEARANCE = 0.9, POINT_CLEARANCE = 0.6, SAME_PLACE = 0.01, BREAK_IN_FLUID = 3;
enum { SPACING_SAMPLES = 31 };

static bool is_particle(const particle_cloud *file, size_t index) {
  return !file->types || file->types[index] == CLOUD_FLUID;
}

static void copy_vector(const particle_cloud *file, const double from[3], double to[3]) {
  const bool is_2d = file->dimensions == 2;
  to[0] = from[0], to[1] = is_2d ? 0 : from[1], to[2] = from[is_2d ? 1 : 2];
}

bool cloud_bounds(const particle_cloud *file, const shape_transform *transform, double min[3], double max[3]) {
  bounds_clear(min, max);
  for (size_t p = 0; p < file->count; p++) {
    double point[3];
    copy_vector(file, file->positions[p], point);
    transform_point(transform, point);
    if (is_particle(file, p)) bounds_add(min, max, point);
  }
  return min[0] <= max[0];
}

int64_t cloud_nearest_site(double coordinate) { return site_above(coordinate - 0.5 - SITE_TOLERANCE); }

static int compare_to_place(const cloud_point *point, int64_t i, int64_t j, double z) {
  const int64_t own_i = cloud_nearest_site(point->at[0]), own_j = cloud_nearest_site(point->at[1]);
  if (own_i != i) return own_i < i ? -1 : 1;
  if (own_j != j) return own_j < j ? -1 : 1;
  return (point->at[2] > z) - (point->at[2] < z);
}

static int compare_points(const void *one, const void *other) {
  const cloud_point *first = one, *second = other;
  const int order =
      compare_to_place(first, cloud_nearest_site(second->at[0]), cloud_nearest_site(second->at[1]), second->at[2]);
  return order ? order : (first->index > second->index) - (first->index < second->index);
}

static const cloud_point *first_from(const lattice_cloud *cloud, int64_t i, int64_t j, double z) {
  size_t low = 0, high = cloud->count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (compare_to_place(&cloud->points[middle], i, j, z) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return cloud->points + low;
}

static double squared_distance(const double one[3], const double other[3]) {
  double step[3];
  vector_between(one, other, step);
  return vector_dot(step, step);
}

/* Whether `upper` is in the same column as `lower`, and less than `gap` over it. */
static bool is_close_above(const cloud_point *lower, const cloud_point *upper, double gap) {
  return compare_to_place(upper, cloud_nearest_site(lower->at[0]), cloud_nearest_site(lower->at[1]),
                          lower->at[2] + gap) < 0;
}

static int compare_doubles(const void *one, const void *other) {
  const double *first = one, *second = other;
  return (*first > *second) - (*first < *second);
}

/* The median of a sample, which needs no guess at the answer. */
static double measure_spacing(const lattice_cloud *cloud) {
  double nearest[SPACING_SAMPLES];
  for (size_t s = 0; s < SPACING_SAMPLES; s++) {
    const cloud_point *sample = &cloud->points[(2 * s + 1) * cloud->count / 2 / SPACING_SAMPLES];
    nearest[s] = INFINITY;
    for (const cloud_point *point = cloud->points; point < cloud->points + cloud->count; point++) {
      const double squared = squared_distance(sample->at, point->at);
      if (squared < nearest[s] && squared > 0) nearest[s] = squared;
    }
  }
  qsort(nearest, SPACING_SAMPLES, sizeof *nearest, compare_doubles);
  return isinf(nearest[SPACING_SAMPLES / 2]) ? 1 : sqrt(nearest[SPACING_SAMPLES / 2]);
}

static cloud_point point_of(const particle_cloud *file, size_t index, const shape_transform *transform,
                            const scene_geometry *geometry) {
  cloud_point point = {.index = (uint32_t)index, .pressure = file->pressures ? (float)file->pressures[index] : 0};
  double position[3], velocity[3] = {0};
  copy_vector(file, file->positions[index], position);
  transform_to_lattice(transform, geometry, position, point.at);
  if (file->velocities) copy_vector(file, file->velocities[index], velocity);
  transform_direction(transform, velocity);
  if (geometry->dimensions == 2) point.at[1] = velocity[1] = 0;
  for (int a = 0; a < 3; a++) point.velocity[a] = (float)velocity[a];
  return point;
}

lattice_cloud *lattice_cloud_make(const particle_cloud *file, const shape_transform *transform,
                                  scene_geometry *geometry) {
  lattice_cloud *cloud = heap_allocate(1, sizeof *cloud + file->count * sizeof *cloud->points);
  cloud_point *points = cloud->points;
  cloud->has_pressures = file->pressures;
  for (size_t p = 0; p < file->count; p++)
    if (is_particle(file, p)) points[cloud->count++] = point_of(file, p, transform, geometry);
  qsort(points, cloud->count, sizeof *points, compare_points);
  memory_count_block(&geometry->file_memory, cloud->count * sizeof *points);
  memory_count_scratch(&geometry->file_memory,
                       cloud->count * 2 * sizeof(void *)); /* qsort() sorts large items by pointer */
  double surface = 0;
  for (size_t p = cloud->count; p-- > 0;) {
    if (p + 1 == cloud->count || !is_close_above(&points[p], &points[p + 1], BREAK_IN_FLUID))
      surface = points[p].at[2] + 0.5;
    points[p].depth = (float)(surface - points[p].at[2]);
  }
  cloud->spacing = measure_spacing(cloud);
  return cloud;
}

bool cloud_find_duplicate(const lattice_cloud *cloud, uint32_t indices[2]) {
  const cloud_point *end = cloud->points + cloud->count;
  for (const cloud_point *point = cloud->points; point < end; point++)
    for (const cloud_point *other = point + 1; other < end && is_close_above(point, other, SAME_PLACE); other++)
      if (squared_distance(point->at, other->at) < SAME_PLACE * SAME_PLACE) {
        indices[0] = point->index, indices[1] = other->index;
        return true;
      }
  return false;
}

void cloud_add_runs(const lattice_cloud *cloud, int64_t i, int64_t j, run_list *runs) {
  for (int64_t row = i - 1; row <= i + 1; row++) {
    const cloud_point *end = first_from(cloud, row, j + 1, INFINITY);
    for (const cloud_point *point = first_from(cloud, row, j - 1, -INFINITY); point < end; point++) {
      const double *at = point->at;
      const double room =
          SITE_CLEARANCE * SITE_CLEARANCE - squared_distance(at, (double[]){(double)i, (double)j, at[2]});
      if (room > 0)
        run_list_add(runs, (site_run){cloud_nearest_site(at[2] - sqrt(room) + 0.5),
                                      cloud_nearest_site(at[2] + sqrt(room) + 0.5)});
    }
  }
}

bool cloud_overlaps(const lattice_cloud *cloud, const double at[3]) {
  for (int column = 0; column < 9; column++) {
    const int64_t i = cloud_nearest_site(at[0]) + column / 3 - 1, j = cloud_nearest_site(at[1]) + column % 3 - 1;
    const cloud_point *end = first_from(cloud, i, j, at[2] + POINT_CLEARANCE);
    for (const cloud_point *point = first_from(cloud, i, j, at[2] - POINT_CLEARANCE); point < end; point++)
      if (squared_distance(point->at, at) < POINT_CLEARANCE * POINT_CLEARANCE) return true;
  }
  return false;
}
