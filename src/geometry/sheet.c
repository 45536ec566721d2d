#include "geometry/sheet.h"

#include "base/portable.h"
#include "base/vector.h"

static const double TIE = 1e-9; /* in spacings */

typedef struct {
  const double *at;
  tree_box around;
  double distance, height; /* from the nearest facet, and over its plane */
} nearest_facet;

static double distance_to_edge(const double at[3], const double from[3], const double to[3]) {
  double along[3], offset[3];
  vector_between(from, to, along);
  vector_between(from, at, offset);
  const double share = fmin(fmax(vector_dot(offset, along) / vector_dot(along, along), 0), 1);
  for (int a = 0; a < 3; a++) offset[a] -= share * along[a];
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
    double turn[3];
    triangle_normal(corners[c], corners[(c + 1) % 3], nearest->at, turn);
    if (vector_dot(turn, normal) < 0)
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

double sheet_field(const lattice_mesh *mesh, const double at[3]) {
  nearest_facet nearest = {.at = at};
  search_within(&nearest, mesh->depth + 1);
  mesh_tree_visit(&mesh->surface, mesh->tree, &nearest.around, consider_facet, &nearest);
  const double beyond = nearest.distance - mesh->depth;
  return mesh->form == MESH_SHEET ? beyond : fmax(beyond, nearest.height < 0 ? -nearest.distance : nearest.distance);
}

typedef struct {
  double column[3], reach;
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
  double bottom = low[2] - search->reach, top = high[2] + search->reach;
  if (normal[2] != 0) {
    const double one = (-search->reach - height) / normal[2], other = (search->reach - height) / normal[2];
    bottom = MAX(bottom, MIN(one, other)), top = MIN(top, MAX(one, other));
  } else if (fabs(height) > search->reach) {
    return;
  }
  if (bottom <= top) run_list_add(search->runs, (site_run){(int64_t)ceil(bottom), (int64_t)floor(top) + 1});
}

void sheet_add_candidates(const lattice_mesh *mesh, int64_t i, int64_t j, run_list *runs) {
  const double x = (double)i, y = (double)j, reach = mesh->depth + 10 * SITE_TOLERANCE;
  const tree_box around = {{x - reach, y - reach, -INFINITY}, {x + reach, y + reach, INFINITY}};
  mesh_tree_visit(&mesh->surface, mesh->tree, &around, add_near_facet, &(candidate_search){{x, y, 0}, reach, runs});
}
