/* The chords slant, so that no usual face lies along them, and they slant each way alike, so that a symmetric body
 * floats level. */
#include "geometry/solids/displacement.h"

#include "geometry/solids/assembly.h"
#include "geometry/solids/faces.h"

#include <stdlib.h>

enum { LINES_2D = 2048, LINES_3D = 64 /* along each axis, for each slant */, FEW_FACES = 12 };
enum { FLOODED_EVERY = 17 /* lines; it has no factor in common with their number */, RIM_HALVINGS = 10 };
static const double SLANTS[2] = {0.41421356237309503,
                                 0.30277563773199456}; /* as parts of the body's length and width */
static const double SHORTEST_PART = 1.0 / 512;         /* of a line */

typedef struct {
  double from, to;
} line_part;

/* A line, and the parts of it that lie in the solid, in order. */
typedef struct {
  const solid_view *view;
  face_list *faces;
  vec start, way;
  size_t count, capacity;
  line_part *parts;
  bool wants_one; /* any part will do */
} solid_line;

static vec line_point(const solid_line *line, double along) { return vec_step(line->start, along, line->way); }

static void add_part(solid_line *line, double from, double to) {
  if (!line->count || line->parts[line->count - 1].to < from) {
    line->parts = heap_reserve(line->parts, &line->capacity, line->count + 1, sizeof *line->parts);
    line->parts[line->count++].from = from;
  }
  line->parts[line->count - 1].to = to;
}

/* The first place past `after` where the line crosses one of the faces, each taken as flat between `from` and `to`. */
static double next_crossing(const solid_line *line, double from, double to, double after) {
  double next = to;
  for (const solid_face *face = line->faces->items; face < line->faces->items + line->faces->count; face++) {
    vec normal;
    const double first = face_distance(face, line_point(line, from), &normal),
                 crossing = from + (to - from) * first / (first - face_distance(face, line_point(line, to), &normal));
    if (crossing > after + 1e-12 && crossing < next) next = crossing;
  }
  return next;
}

static void trace(solid_line *line, double from, double to) {
  if (line->wants_one && line->count) return;
  const vec half = vec_scaled(line->way, (to - from) / 2);
  const zone area = {line_point(line, (from + to) / 2), {half}, 1, PROBE, vec_length(half) + PROBE};
  bool is_halved = false;
  line->faces->limit = to - from > SHORTEST_PART ? FEW_FACES : 0;
  view_find_faces(line->view, &area, line->faces);
  for (size_t f = 0; f < line->faces->count && line->faces->limit; f++)
    is_halved |= !face_is_flat(&line->faces->items[f]);
  if (is_halved || face_list_is_full(line->faces)) {
    trace(line, from, (from + to) / 2);
    trace(line, (from + to) / 2, to);
    return;
  }
  double start = from;
  while (start < to) {
    const double end = next_crossing(line, from, to, start);
    if (view_holder(line->view, line_point(line, (start + end) / 2))) add_part(line, start, end);
    start = end;
  }
}

typedef struct {
  const scene_geometry *geometry;
  const solid_assembly *solid;
  solid_line line, ray, dry;
  displacing_body *result, *flooded;
} chord_search;

/* Each item has a region of its own. */
static solid_view dry_view_make(const scene_geometry *geometry, const bool *keeps_dry) {
  solid_view view = {0};
  for (uint32_t s = 0; s < geometry->shape_count; s++) {
    if (!keeps_dry[s]) continue;
    solid_region *region = heap_allocate(1, sizeof *region);
    region_make(region, geometry, &geometry->shapes[s], false, &EVERYWHERE);
    view.items = heap_reserve(view.items, &view.capacity, view.count + 1, sizeof *view.items);
    view.items[view.count++] = (placed_piece){NULL, UNMOVED, {s, .region = region}};
  }
  return view;
}

static void dry_view_release(solid_view *view) {
  for (size_t p = 0; p < view->count; p++) {
    solid_region *region = (solid_region *)view->items[p].near.region;
    region_release(region);
    free(region);
  }
  free(view->items);
}

static bool is_closed_in(chord_search *search, vec at) {
  const extent *bounds = &search->solid->bounds;
  solid_line *ray = &search->ray;
  for (int n = 0; n < 5; n++) {
    const int axis = n / 2;
    if (axis == 1 && search->geometry->dimensions == 2) continue;
    ray->count = 0, ray->start = at;
    ray->way = vec_scaled(vec_axis(axis), (n % 2 ? bounds->high : bounds->low).at[axis] - at.at[axis]);
    trace(ray, 0, 1);
    if (!ray->count) return false;
  }
  return true;
}

static void add_chord(const chord_search *search, displacing_body *body, double from, double to) {
  body->chords = heap_reserve(body->chords, &body->capacity, body->count + 1, sizeof *body->chords);
  for (int e = 0; e < 2; e++) {
    const vec end = vec_minus(line_point(&search->line, e ? to : from), search->solid->reference);
    for (int a = 0; a < 3; a++) body->chords[body->count][e][a] = end.at[a] * search->geometry->deltap;
  }
  body->count++;
}

/* As far as the hold's rim. */
static void add_flooded(chord_search *search, double from, double to) {
  const double step = (to - from) / (1 << RIM_HALVINGS);
  if (step < 1e-9 || !is_closed_in(search, line_point(&search->line, from + step))) return;
  double ends[2] = {from, to};
  for (int n = 0; n < RIM_HALVINGS; n++) {
    const double middle = (ends[0] + ends[1]) / 2;
    ends[!is_closed_in(search, line_point(&search->line, middle))] = middle;
  }
  add_chord(search, search->flooded, from, ends[0]);
}

/* Adds an empty part of the line, above a part of the solid, if that is in a hold. */
static void add_hold(chord_search *search, double from, double to, bool adds_flooded) {
  const double step = fmin((to - from) / 2, 10 * PROBE / vec_length(search->line.way));
  if (step < 1e-9) return;
  solid_line *dry = &search->dry;
  dry->count = 0, dry->start = search->line.start, dry->way = search->line.way;
  trace(dry, from, to);
  if (!(dry->count || adds_flooded) || !is_closed_in(search, line_point(&search->line, from + step))) return;
  for (size_t p = 0; p < dry->count; from = dry->parts[p++].to) {
    if (adds_flooded) add_flooded(search, from, dry->parts[p].from);
    add_chord(search, search->result, dry->parts[p].from, dry->parts[p].to);
  }
  if (adds_flooded) add_flooded(search, from, to);
}

static void add_line(chord_search *search, bool adds_flooded) {
  solid_line *line = &search->line;
  double from = 0, to = 1;
  if (!extent_clip(&search->solid->bounds, line->start, line->way, &from, &to)) return;
  line->count = 0;
  trace(line, from, to);
  for (size_t p = 0; p < line->count; p++) {
    add_chord(search, search->result, line->parts[p].from, line->parts[p].to);
    add_hold(search, line->parts[p].to, p + 1 < line->count ? line->parts[p + 1].from : to, adds_flooded);
  }
}

static void add_lines(chord_search *search) {
  const bool is_2d = search->geometry->dimensions == 2;
  const int lines[2] = {is_2d ? LINES_2D : LINES_3D, is_2d ? 1 : LINES_3D}, slants = is_2d ? 2 : 4;
  const extent *bounds = &search->solid->bounds;
  const vec size = vec_minus(bounds->high, bounds->low);
  solid_line *line = &search->line;
  double area = 1.0 / slants;
  for (int n = 0; n < slants * lines[0] * lines[1]; n++) {
    const int numbers[2] = {n / slants % lines[0], n / slants / lines[0]};
    line->way = (vec){{0, 0, size.at[2]}}, line->start = vec_mix(bounds->low, bounds->high, 0.5);
    for (int a = 0; a < 2 - is_2d; a++) {
      const double width = (1 + SLANTS[a]) * size.at[a];
      line->way.at[a] = (n >> a & 1 ? 1 : -1) * SLANTS[a] * size.at[a];
      line->start.at[a] += ((numbers[a] + 0.5) / lines[a] - 0.5) * width;
      if (n == 0) area *= width / lines[a] * search->geometry->deltap;
    }
    line->start = vec_step(line->start, -0.5, line->way);
    add_line(search, n % FLOODED_EVERY == 0);
  }
  search->result->section = area * size.at[2] / vec_length(line->way);
  search->flooded->section = FLOODED_EVERY * search->result->section;
}

displacing_body displacing_body_make(solid_scene *solids, uint32_t body, const bool *keeps_dry,
                                     displacing_body *flooded) {
  const solid_assembly *solid = &solids->solids[body];
  displacing_body result = {.height = lattice_to_metres(solids->geometry, 2, solid->reference.at[2])};
  *flooded = result;
  if (!solid->piece_count) return result;
  solid_view view = {solid->piece_count, .items = heap_allocate(solid->piece_count, sizeof *view.items)};
  for (size_t p = 0; p < view.count; p++) view.items[p] = (placed_piece){&solid->pieces[p], UNMOVED, solid->pieces[p]};
  face_list faces = {0};
  const solid_line blank = {&view, .faces = &faces};
  solid_view dry = dry_view_make(solids->geometry, keeps_dry);
  chord_search search = {solids->geometry, solid, blank, blank, {&dry, .faces = &faces}, &result, flooded};
  search.ray.wants_one = true;
  add_lines(&search);
  dry_view_release(&dry);
  free(search.dry.parts);
  free(search.line.parts);
  free(search.ray.parts);
  free(faces.items);
  free(view.items);
  return result;
}

double displaced_volume(const displacing_body *body, const solid_pose *pose, double level, double arm[3]) {
  const double surface = level - body->height - pose->displacement[2];
  double length = 0;
  vec moment = {{0}};
  for (size_t c = 0; c < body->count; c++) {
    vec ends[2];
    double heights[2];
    for (int e = 0; e < 2; e++)
      ends[e] = vec_of(body->chords[c][e]), heights[e] = vector_dot(pose->rotation[2], ends[e].at) - surface;
    if (heights[0] >= 0 && heights[1] >= 0) continue;
    if (heights[0] > 0 || heights[1] > 0)
      ends[heights[1] > 0] = vec_mix(ends[0], ends[1], heights[0] / (heights[0] - heights[1]));
    const double own = vec_distance(ends[0], ends[1]);
    length += own, moment = vec_step(moment, own / 2, vec_plus(ends[0], ends[1]));
  }
  for (int a = 0; a < 3; a++) arm[a] = length > 0 ? vector_dot(pose->rotation[a], moment.at) / length : 0;
  return length * body->section;
}
