/* Vertices and rays lie on a fine binary grid, so the side of an edge that a ray passes is exact. A ray through an edge
 * or a vertex is taken to be slightly up each axis, as a site on a box's face is. */
#include "geometry/mesh/lattice_mesh.h"

#include "base/heap.h"
#include "base/portable.h"
#include "base/vector.h"

#include <stdlib.h>

static const double STEPS_PER_SPACING = 0x1p14; /* coarse enough to undo the rounding of a 32-bit file */
static const double MAX_VERTEX = 0x1p38;        /* in spacings: differences stay exact */

static double snapped(double coordinate) {
  return round(fmax(fmin(coordinate, MAX_VERTEX), -MAX_VERTEX) * STEPS_PER_SPACING) / STEPS_PER_SPACING;
}

bool mesh_bounds(const indexed_mesh *file, const shape_transform *transform, int dimensions, double min[3],
                 double max[3]) {
  bounds_clear(min, max);
  for (size_t t = 0; t < file->facet_count; t++) {
    double corners[3][3];
    for (int c = 0; c < 3; c++) {
      for (int a = 0; a < 3; a++) corners[c][a] = file->origin[a] + file->vertices[file->facets[t].corners[c]][a];
      transform_point(transform, corners[c]);
      if (dimensions == 3) bounds_add(min, max, corners[c]);
    }
    for (int c = 0; c < 3 && dimensions == 2; c++) {
      const double *from = corners[c], *to = corners[(c + 1) % 3];
      if ((from[1] > 0) == (to[1] > 0)) continue;
      const double fraction = from[1] / (from[1] - to[1]);
      bounds_add(min, max,
                 (double[]){from[0] + fraction * (to[0] - from[0]), 0, from[2] + fraction * (to[2] - from[2])});
    }
  }
  return min[0] <= max[0];
}

typedef struct {
  const int8_t *weights;
  int axis;
  bvh_box line;
  size_t count, capacity;
  mesh_crossing *crossings;
} ray;

/* 1 if the ray passes to the left of the edge and -1 to the right. `area` is twice that between the two. */
static int side_of_edge(const ray *cast, const double from[3], const double to[3], double *area) {
  const int u = (cast->axis + 1) % 3, v = (cast->axis + 2) % 3;
  const double from_u = from[u] - cast->line.low[u], from_v = from[v] - cast->line.low[v];
  const double to_u = to[u] - cast->line.low[u], to_v = to[v] - cast->line.low[v];
  const double left = from_u * to_v, right = from_v * to_u;
  *area = left != right ? left - right : fma(from_u, to_v, -left) - fma(from_v, to_u, -right);
  const double side = *area != 0 ? *area : from_v != to_v ? from_v - to_v : to_u - from_u;
  return (side > 0) - (side < 0);
}

static void cross_facet(void *context, const double *corners[3], uint32_t body) {
  ray *cast = context;
  double areas[3];
  int sides = 0;
  for (int c = 0; c < 3; c++) sides += side_of_edge(cast, corners[(c + 1) % 3], corners[(c + 2) % 3], &areas[c]);
  if (abs(sides) != 3) return;
  cast->crossings = heap_reserve(cast->crossings, &cast->capacity, cast->count + 1, sizeof *cast->crossings);
  const double start = corners[0][cast->axis];
  const double rise = areas[1] * (corners[1][cast->axis] - start) + areas[2] * (corners[2][cast->axis] - start);
  mesh_crossing *crossing = &cast->crossings[cast->count++];
  crossing->at = start + rise / (areas[0] + areas[1] + areas[2]);
  crossing->winding = -sides / 3 * cast->weights[body];
  triangle_normal(corners[0], corners[1], corners[2], crossing->normal);
}

static int compare_crossings(const void *one, const void *other) {
  const mesh_crossing *first = one, *second = other;
  return (first->at > second->at) - (first->at < second->at);
}

mesh_crossing *mesh_crossings(const lattice_mesh *mesh, const double through[3], int axis, size_t *count) {
  ray cast = {.weights = mesh->weights, .axis = axis};
  for (int a = 0; a < 3; a++) cast.line.low[a] = cast.line.high[a] = snapped(through[a]);
  cast.line.low[axis] = -INFINITY, cast.line.high[axis] = INFINITY;
  bvh_visit(&mesh->surface, mesh->bvh, &cast.line, cross_facet, &cast);
  if (cast.count) qsort(cast.crossings, cast.count, sizeof *cast.crossings, compare_crossings);
  for (size_t c = 1; c < cast.count; c++) cast.crossings[c].winding += cast.crossings[c - 1].winding;
  *count = cast.count;
  return cast.crossings;
}

bool mesh_holds(const lattice_mesh *mesh, const double at[3]) {
  size_t count;
  mesh_crossing *crossings = mesh_crossings(mesh, at, 2, &count);
  int winding = 0;
  for (size_t c = 0; c < count && crossings[c].at <= at[2]; c++) winding = crossings[c].winding;
  free(crossings);
  return winding != 0;
}

void mesh_add_runs(const lattice_mesh *mesh, int64_t i, int64_t j, run_list *runs) {
  size_t count;
  mesh_crossing *crossings = mesh_crossings(mesh, (double[]){(double)i, (double)j, 0}, 2, &count);
  for (size_t c = 0; c + 1 < count; c++)
    if (crossings[c].winding)
      run_list_add(runs, (site_run){(int64_t)ceil(crossings[c].at - SITE_TOLERANCE),
                                    (int64_t)ceil(crossings[c + 1].at - SITE_TOLERANCE)});
  free(crossings);
}

/* A body that faces inwards is a cavity if its farthest vertices lie within the others, and else a solid. */
static void weigh_bodies(lattice_mesh *mesh) {
  const indexed_mesh *surface = &mesh->surface;
  const double *(*farthest)[6] = heap_allocate(surface->body_count, sizeof *farthest);
  for (const mesh_facet *facet = surface->facets; facet < surface->facets + surface->facet_count; facet++)
    for (int c = 0; c < 3 && facet->body; c++)
      for (int way = 0; way < 6; way++) {
        const double *vertex = surface->vertices[facet->corners[c]], **best = &farthest[facet->body][way];
        if (!*best || (vertex[way / 2] - (*best)[way / 2]) * (way % 2 ? 1 : -1) > 0) *best = vertex;
      }
  int8_t *weights = heap_allocate(surface->body_count, sizeof *weights);
  mesh->weights = heap_allocate(surface->body_count, sizeof *weights);
  weights[0] = mesh->weights[0] = 1;
  for (size_t body = 1; body < surface->body_count; body++) {
    weights[body] = 1;
    for (int way = 0; way < 6 && farthest[body][way] && weights[body] > 0; way++)
      if (!mesh_holds(mesh, farthest[body][way])) weights[body] = -1;
  }
  free(mesh->weights);
  free((void *)farthest);
  mesh->weights = weights;
}

lattice_mesh *lattice_mesh_make(indexed_mesh file, const shape_transform *transform, scene_geometry *geometry,
                                mesh_form form, double depth) {
  lattice_mesh *mesh = heap_allocate(1, sizeof *mesh);
  indexed_mesh *surface = &mesh->surface;
  *mesh = (lattice_mesh){.form = form, .depth = depth, .surface = file};
  if (form == MESH_SOLID) mesh->hole_fraction = surface->area > 0 ? surface->hole_area / surface->area : 1;
  for (size_t v = 0; v < surface->vertex_count; v++) {
    transform_to_lattice(transform, geometry, file.origin, surface->vertices[v]);
    for (int a = 0; a < 3; a++) surface->vertices[v][a] = snapped(surface->vertices[v][a]);
  }
  mesh->bvh = bvh_make(surface, &geometry->file_memory);
  weigh_bodies(mesh);
  return mesh;
}

void lattice_mesh_release(lattice_mesh *mesh) {
  if (!mesh) return;
  indexed_mesh_release(&mesh->surface);
  free(mesh->bvh);
  free(mesh->weights);
  free(mesh);
}

static const double TIE = 1e-9; /* in spacings */

typedef struct {
  const double *at;
  bvh_box around;
  double distance, height; /* from the nearest facet, and over its plane */
} nearest_facet;

static double distance_to_edge(const double at[3], const double from[3], const double to[3]) {
  double along[3], offset[3];
  vector_between(from, to, along);
  vector_between(from, at, offset);
  const double fraction = fmin(fmax(vector_dot(offset, along) / vector_dot(along, along), 0), 1);
  for (int a = 0; a < 3; a++) offset[a] -= fraction * along[a];
  return vector_length(offset);
}

static void search_within(nearest_facet *nearest, double distance) {
  nearest->distance = distance;
  for (int a = 0; a < 3; a++)
    nearest->around.low[a] = nearest->at[a] - distance - TIE, nearest->around.high[a] = nearest->at[a] + distance + TIE;
}

static void consider_facet(void *context, const double *corners[3], uint32_t body) {
  (void)body;
  nearest_facet *nearest = context;
  double normal[3], offset[3];
  triangle_normal(corners[0], corners[1], corners[2], normal);
  if (vector_normalize(normal) == 0) return;
  vector_between(corners[0], nearest->at, offset);
  const double height = vector_dot(offset, normal);
  if (fabs(height) > nearest->distance + TIE) return;
  double distance = INFINITY;
  for (int c = 0; c < 3; c++) {
    double edge_normal[3];
    triangle_normal(corners[c], corners[(c + 1) % 3], nearest->at, edge_normal);
    if (vector_dot(edge_normal, normal) < 0)
      distance = fmin(distance, distance_to_edge(nearest->at, corners[c], corners[(c + 1) % 3]));
  }
  if (isinf(distance)) distance = fabs(height);
  /* Of the facets that meet at the nearest edge, the one that faces the point most squarely tells its side. */
  if (distance > nearest->distance + TIE ||
      (distance > nearest->distance - TIE && fabs(height) <= fabs(nearest->height)))
    return;
  nearest->height = height;
  search_within(nearest, distance);
}

double sheet_distance(const lattice_mesh *mesh, const double at[3]) {
  nearest_facet nearest = {.at = at};
  search_within(&nearest, mesh->depth + 1);
  bvh_visit(&mesh->surface, mesh->bvh, &nearest.around, consider_facet, &nearest);
  const double beyond = nearest.distance - mesh->depth;
  return mesh->form == MESH_SHEET ? beyond : fmax(beyond, nearest.height < 0 ? -nearest.distance : nearest.distance);
}

typedef struct {
  double column[3], margin;
  run_list *runs;
} candidate_search;

/* The heights that are near both the facet's bounds and its plane. */
static void add_near_facet(void *context, const double *corners[3], uint32_t body) {
  (void)body;
  const candidate_search *search = context;
  double normal[3], offset[3], low[3], high[3];
  bounds_clear(low, high);
  for (int c = 0; c < 3; c++) bounds_add(low, high, corners[c]);
  triangle_normal(corners[0], corners[1], corners[2], normal);
  vector_normalize(normal);
  vector_between(corners[0], search->column, offset);
  const double height = vector_dot(offset, normal);
  double bottom = low[2] - search->margin, top = high[2] + search->margin;
  if (normal[2] != 0) {
    const double one = (-search->margin - height) / normal[2], other = (search->margin - height) / normal[2];
    bottom = MAX(bottom, MIN(one, other)), top = MIN(top, MAX(one, other));
  } else if (fabs(height) > search->margin) {
    return;
  }
  if (bottom <= top) run_list_add(search->runs, (site_run){(int64_t)ceil(bottom), (int64_t)floor(top) + 1});
}

void sheet_add_candidates(const lattice_mesh *mesh, int64_t i, int64_t j, run_list *runs) {
  const double x = (double)i, y = (double)j, margin = mesh->depth + 10 * SITE_TOLERANCE;
  const bvh_box around = {{x - margin, y - margin, -INFINITY}, {x + margin, y + margin, INFINITY}};
  bvh_visit(&mesh->surface, mesh->bvh, &around, add_near_facet, &(candidate_search){{x, y, 0}, margin, runs});
}
