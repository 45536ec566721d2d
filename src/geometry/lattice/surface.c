#include "geometry/lattice/surface.h"

#include "base/vector.h"
#include "geometry/mesh/lattice_mesh.h"
#include "geometry/terrain/terrain.h"

#include <math.h>
#include <stdlib.h>

/* In spacings. */
static const double SCAN_STEP = 0.125, PRECISION = 1e-8, SIDE_STEP = 1e-3, SAME_FACE = 1e-3, CLIFF = 1e6;

static bool is_solid_mesh(const shape_sites *shape) {
  return shape->spec->mesh && shape->spec->mesh->form == MESH_SOLID;
}

/* Negative inside the solid. For a solid mesh only its sign has a meaning. */
static double solid_distance(const shape_sites *shape, const double at[3]) {
  const shape_spec *spec = shape->spec;
  if (spec->cloud) return 1;
  if (spec->mesh) return !is_solid_mesh(shape) ? sheet_distance(spec->mesh, at) : mesh_holds(spec->mesh, at) ? -1 : 1;
  if (spec->kind == SHAPE_LAKE)
    return at[2] + 0.5 - (spec->max[2] - shape->geometry->origin[2]) / shape->geometry->deltap;
  if (!spec->terrain) return shape_distance(shape, at);
  const terrain_ground ground = terrain_ground_at(shape->geometry, spec, at);
  return ground.kind == GROUND_SURFACE ? at[2] - ground.height : ground.kind == GROUND_BARRIER ? -CLIFF : NAN;
}

typedef struct {
  const shape_sites *shape;
  double at[3];
  int axis;
} probe_line;

/* 1 inside, 0 outside, and -1 where a terrain has no ground. */
static int side_at(const probe_line *line, double distance) {
  double at[3] = {line->at[0], line->at[1], line->at[2]};
  at[line->axis] += distance;
  const double signed_distance = solid_distance(line->shape, at);
  if (isnan(signed_distance)) return -1;
  return (signed_distance < 0) != (line->shape->spec->fill == FILL_OUTSIDE) && shape_where_holds(line->shape, at);
}

/* The crossing between two distances, or NaN if they are on the same side. */
static double bisect(const probe_line *line, double one, double other) {
  const int side = side_at(line, one);
  if (side + side_at(line, other) != 1) return NAN;
  while (fabs(other - one) > PRECISION) {
    const double middle = (one + other) / 2;
    *(side_at(line, middle) == side ? &one : &other) = middle;
  }
  return (one + other) / 2;
}

/* From the crossings of the lines beside this one, which works for a formula as for any solid. */
static void find_normal(const probe_line *line, surface_hit *hit) {
  const double low = hit->distance - SCAN_STEP / 2, high = hit->distance + SCAN_STEP / 2;
  for (int a = 0; a < 3; a++) {
    hit->normal[a] = a == line->axis;
    if (a == line->axis || (a == 1 && line->shape->geometry->dimensions == 2)) continue;
    for (int sign = 1; sign >= -1; sign -= 2) {
      probe_line beside = *line;
      beside.at[a] += sign * SIDE_STEP;
      const double slope = (bisect(&beside, low, high) - hit->distance) / (sign * SIDE_STEP);
      if (isnan(slope)) continue;
      hit->normal[a] = -slope;
      break;
    }
  }
}

static void face_outwards(surface_hit *hit, int axis, bool is_inside_below) {
  const double sign = (hit->normal[axis] > 0) == is_inside_below ? 1 : -1;
  for (int a = 0; a < 3; a++) hit->normal[a] *= sign;
  vector_normalize(hit->normal);
}

static bool scan(const probe_line *line, double max_distance, surface_hit *hit) {
  const int side = side_at(line, 0);
  for (int step = 0; step * SCAN_STEP < max_distance && side >= 0; step++) {
    const double near = step * SCAN_STEP, far = fmin(near + SCAN_STEP, max_distance);
    const double up = side_at(line, far) == side ? NAN : bisect(line, near, far);
    const double down = side_at(line, -far) == side ? NAN : bisect(line, -near, -far);
    if (isnan(up) && isnan(down)) continue;
    const bool is_up = isnan(down) || up <= -down;
    hit->distance = is_up ? up : down;
    find_normal(line, hit);
    face_outwards(hit, line->axis, is_up == side);
    return true;
  }
  return false;
}

static bool cast(const probe_line *line, double max_distance, surface_hit *hit) {
  const shape_spec *spec = line->shape->spec;
  size_t count;
  mesh_crossing *crossings = mesh_crossings(spec->mesh, line->at, line->axis, &count);
  bool was_inside = false, is_found = false;
  for (size_t c = 0; c < count; c++) {
    const bool touches_next = c + 1 < count && crossings[c + 1].at - crossings[c].at < SAME_FACE;
    if (touches_next || (crossings[c].winding != 0) == was_inside) continue;
    was_inside = !was_inside;
    const double distance = crossings[c].at - line->at[line->axis], *normal = crossings[c].normal;
    if (fabs(distance) > max_distance) continue;
    *hit = (surface_hit){distance, {normal[0], line->shape->geometry->dimensions == 2 ? 0 : normal[1], normal[2]}};
    face_outwards(hit, line->axis, was_inside == (spec->fill == FILL_OUTSIDE));
    max_distance = fabs(distance), is_found = true;
  }
  free(crossings);
  return is_found;
}

/* In spacings, to the steps that a mesh's vertices have. */
static double snapped(double length) { return round(length * 0x1p14) / 0x1p14; }

/* A copy of an analytic shape without the rounding errors of its coordinates, which depend on where the case lies, and
 * which a normal magnifies. */
static shape_sites snapped_copy(const shape_sites *shape, shape_spec *spec) {
  const double deltap = shape->geometry->deltap;
  const bool has_base = shape->kind == SHAPE_CYLINDER || shape->kind == SHAPE_CONE;
  shape_sites copy = *shape;
  *spec = *shape->spec;
  copy.spec = spec;
  for (int a = 0; a < 3; a++) {
    copy.center[a] = snapped(shape->center[a]);
    spec->max[a] = snapped((spec->max[a] - spec->min[a]) / deltap) * deltap;
    spec->min[a] = 0;
    if (has_base) copy.direction[a] = snapped((spec->top[a] - spec->base[a]) / deltap) * deltap;
  }
  if (has_base) copy.axis_length = vector_normalize(copy.direction);
  return copy;
}

bool shape_surface_along(const shape_sites *shape, const double at[3], int axis, double max_distance,
                         surface_hit *hit) {
  shape_spec spec;
  const bool snaps = shape->geometry->has_wall_volumes && shape->kind <= SHAPE_PLANE;
  const shape_sites probed = snaps ? snapped_copy(shape, &spec) : *shape;
  const probe_line line = {&probed, {at[0], at[1], at[2]}, axis};
  return (is_solid_mesh(shape) && !shape->spec->where ? cast : scan)(&line, max_distance, hit);
}
