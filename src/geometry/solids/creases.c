#include "geometry/solids/creases.h"

#include "geometry/solids/cubes.h"
#include "geometry/solids/facets.h"
#include "geometry/solids/ground.h"

#include <stdlib.h>

static const double FLAT = 1e-9, SHARP = 0.99 /* a spread */;

/* A side of a facet, seen from one of its ends. */
typedef struct {
  const double *from, *to;
  vec normal, across; /* out of the solid, and along the facet away from this side */
  double angle;       /* of the facet at `from` */
  size_t order;
} facet_side;

static int compare_sides(const void *one, const void *other) {
  const facet_side *first = one, *second = other;
  if (first->from != second->from) return first->from < second->from ? -1 : 1;
  if (first->to != second->to) return first->to < second->to ? -1 : 1;
  return (first->order > second->order) - (first->order < second->order);
}

static void find_sides(const face_list *facets, int sign, facet_side *sides) {
  for (size_t n = 0; n < 6 * facets->count; n++) {
    const solid_face *facet = &facets->items[n / 6];
    const double *from = facet->corners[n % 3], *to = facet->corners[(n + 1 + n / 3 % 2) % 3],
                 *third = facet->corners[(n + 2 - n / 3 % 2) % 3];
    const vec along = vec_unit(vec_minus(vec_of(to), vec_of(from))), other = vec_minus(vec_of(third), vec_of(from)),
              across = vec_across(other, along);
    sides[n] = (facet_side){from,
                            to,
                            vec_scaled(facet->normal, sign * facet->sign),
                            vec_unit(across),
                            atan2(vec_length(across), vec_dot(other, along)),
                            n};
  }
  qsort(sides, 6 * facets->count, sizeof *sides, compare_sides);
}

/* Sets the edge that `count` facets share. False if it is flat or concave. */
static bool find_edge(const solid_form *form, const facet_side *sides, size_t count, solid_feature *edge) {
  feature_point point = {vec_of(sides->from), sides->across, 0, 0};
  if (count == 2) {
    vec normals[2] = {sides[0].normal, sides[1].normal};
    for (int n = 0; n < 2 && form->kind == FORM_SHEET; n++)
      if (vec_dot(normals[n], sides[1 - n].across) > 0) normals[n] = vec_scaled(normals[n], -1);
    if (vec_dot(normals[0], sides[1].across) > -FLAT) return false;
    point = crease_point(point.at, normals[0], normals[1]);
  } else if (form->kind == FORM_MESH) { /* as at a T-junction: the other facet is not known */
    point.inward = vec_unit(vec_minus(sides->across, sides->normal)), point.spread = -1;
  }
  point.radius = form->radius;
  *edge = (solid_feature){{point, point}, .is_doubtful = count != 2 && (count != 1 || form->kind == FORM_MESH)};
  edge->ends[1].at = vec_of(sides->to);
  return true;
}

/* Solids that touch within one mesh have edges that lie in its flat faces. */
static bool is_seam(const solid_piece *piece, const facet_side sides[2]) {
  const vec middle = vec_mix(vec_of(sides->from), vec_of(sides->to), 0.5);
  return !piece_has_edge(piece, middle, (vec[]){sides[0].normal, sides[1].normal});
}

/* From all the sides that start at one vertex. */
static void add_vertex(feature_list *list, const solid_piece *piece, const solid_form *form, const extent *cell,
                       const facet_side *sides, size_t count) {
  const bool is_sheet = form->kind == FORM_SHEET, is_here = !form->is_2d && extent_holds(cell, vec_of(sides->from));
  feature_point corner = {vec_of(sides->from), {{0}}, is_sheet ? -1 : 1, form->radius};
  bool is_doubtful = is_sheet;
  vec first_way = {{0}};
  bool is_bent = false;
  for (size_t s = 0, sharing; s < count; s += sharing) {
    for (sharing = 1; s + sharing < count && sides[s + sharing].to == sides[s].to;) sharing++;
    const vec along = vec_minus(vec_of(sides[s].to), corner.at), way = vec_unit(along);
    const extent near = extent_grown(*cell, TIE);
    solid_feature edge;
    /* Only an edge that passes through the cell is sure to have all its facets here. */
    if (!extent_clip(&near, corner.at, along, &(double){0}, &(double){1}) ||
        !find_edge(form, sides + s, sharing, &edge))
      continue;
    if (!is_sheet && sharing == 2 && edge.ends[0].spread < SHARP) edge.is_doubtful = is_seam(piece, sides + s);
    if (sides[s].from < sides[s].to) feature_list_add_edge(list, edge, form->is_2d, cell);
    if (vec_dot(first_way, first_way) == 0) first_way = way;
    is_bent |= vec_length(vec_cross(first_way, way)) > FLAT, is_doubtful |= edge.is_doubtful;
    if (is_sheet) corner.inward = vec_plus(corner.inward, way);
  }
  if (!is_here || !is_bent) return;
  for (size_t s = 0; s < count && !is_sheet; s++)
    corner.inward = vec_step(corner.inward, -sides[s].angle, sides[s].normal);
  corner.inward = vec_unit(corner.inward);
  for (size_t s = 0; s < count; s++) corner.spread = fmin(corner.spread, -vec_dot(corner.inward, sides[s].normal));
  feature_list_add_corner(list, corner)->is_doubtful = is_doubtful;
}

static void add_mesh(feature_list *list, const solid_piece *piece, const face_list *facets, int sign,
                     const extent *cell) {
  const size_t count = 6 * facets->count;
  facet_side *sides = heap_allocate(count, sizeof *sides);
  find_sides(facets, sign, sides);
  for (size_t s = 0, around; s < count; s += around) {
    for (around = 1; s + around < count && sides[s + around].from == sides[s].from;) around++;
    add_vertex(list, piece, facets->items->form, cell, sides + s, around);
  }
  free(sides);
}

static vec ground_normal(const solid_form *form, int64_t i, int64_t j, vec at) {
  vec gradient;
  ground_height_over(form, (int64_t[]){i, j}, at, &gradient);
  return vec_unit(gradient);
}

/* Whether the ground is convex across a node, along an axis. */
static bool is_ridge(const solid_form *form, int64_t i, int64_t j, int axis) {
  const double before = ground_node(form, i - !axis, j - axis).at[2],
               after = ground_node(form, i + !axis, j + axis).at[2];
  return 2 * ground_node(form, i, j).at[2] - before - after > FLAT;
}

/* The first node of a cell, and the two sides that start there. */
static void add_ground(feature_list *list, const solid_form *form, int64_t i, int64_t j, const extent *cell) {
  for (int axis = 0; axis < 2; axis++) {
    solid_feature edge = {0};
    bool is_convex = false;
    for (int e = 0; e < 2; e++) {
      const int64_t end_i = i + (e && !axis), end_j = j + (e && axis);
      const vec node = ground_node(form, end_i, end_j);
      edge.ends[e] =
          crease_point(node, ground_normal(form, i, j, node), ground_normal(form, i - axis, j - !axis, node));
      if (is_ridge(form, end_i, end_j, !axis))
        is_convex = true;
      else
        edge.ends[e].spread = 1;
    }
    if (is_convex && !isnan(edge.ends[0].at.at[2] + edge.ends[1].at.at[2]))
      feature_list_add_edge(list, edge, form->is_2d, cell);
  }
  feature_point peak = {ground_node(form, i, j), {{0}}, 1, 0};
  if (form->is_2d || !is_ridge(form, i, j, 0) || !is_ridge(form, i, j, 1) || !extent_holds(cell, peak.at)) return;
  vec normals[4];
  for (int c = 0; c < 4; c++)
    peak.inward = vec_minus(peak.inward, normals[c] = ground_normal(form, i - c % 2, j - c / 2, peak.at));
  peak.inward = vec_unit(peak.inward);
  for (int c = 0; c < 4; c++) peak.spread = fmin(peak.spread, -vec_dot(peak.inward, normals[c]));
  feature_list_add_corner(list, peak);
}

typedef struct {
  feature_list *list;
  const solid_piece *piece;
  const extent *cell;
  size_t left;
} cube_search;

/* A corner or an edge is left out if another cube lies against any of its faces. */
static bool is_exposed(const solid_piece *piece, const solid_feature *feature) {
  const vec inward = feature->ends[0].inward;
  const vec within = vec_step(vec_mix(feature->ends[0].at, feature->ends[1].at, 0.5), 2 * PROBE, inward);
  for (int a = 0; a < 3; a++)
    if (inward.at[a] != 0 && piece_holds(piece, vec_step(within, -4 * PROBE * inward.at[a], vec_axis(a)))) return false;
  return true;
}

static bool count_cube(void *context, const solid_form *cube) {
  (void)cube;
  return --((cube_search *)context)->left > 0;
}

static bool add_cube(void *context, const solid_form *cube) {
  const cube_search *search = context;
  feature_list *list = search->list;
  size_t kept = list->count;
  features_add_analytic(list, cube);
  for (const solid_feature *feature = list->items + kept; feature < list->items + list->count; feature++) {
    const zone area = feature_zone(feature, 0, 1, 0);
    const extent box = zone_extent(&area);
    if (extents_meet(&box, search->cell) && is_exposed(search->piece, feature)) list->items[kept++] = *feature;
  }
  list->count = kept;
  return true;
}

bool creases_add(feature_list *list, const solid_piece *piece, const solid_form *form, int sign, const extent *cell,
                 size_t limit) {
  if (form->kind < FORM_MESH || form->kind == FORM_WHERE || form->is_unedged) return true;
  if (form->kind != FORM_MESH && sign * form->sign < 0) return true;
  if (form->kind == FORM_CUBES) {
    cube_search search = {list, piece, cell, 2 * limit};
    return (!limit || cubes_visit(form, cell, count_cube, &search)) && cubes_visit(form, cell, add_cube, &search);
  }
  const zone area = zone_of(cell, 2 * TIE);
  face_list faces = {.limit = limit};
  (form->kind == FORM_GROUND ? ground_add_faces : facets_add_bare)(form, &area, &faces);
  const bool fits = !face_list_is_full(&faces);
  if (fits && faces.count && form->kind != FORM_GROUND) add_mesh(list, piece, &faces, sign, cell);
  for (size_t f = 0; fits && f < faces.count; f++)
    if (faces.items[f].kind == FACE_GROUND)
      add_ground(list, form, faces.items[f].cell[0], faces.items[f].cell[1], cell);
  free(faces.items);
  return fits;
}
