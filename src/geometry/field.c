#include "geometry/field.h"

#include "base/portable.h"
#include "base/vector.h"

/* The functions of each kind take metres from the shape's anchor. */
static double box_field(const shape_sites *sites, const double at[3]) {
  const shape_spec *box = sites->spec;
  double inner = -INFINITY, outer = -INFINITY;
  for (int a = 0; a < 3; a += sites->geometry->dimensions == 2 ? 2 : 1) {
    const double along =
        box->is_turned ? box->turn[0][a] * at[0] + box->turn[1][a] * at[1] + box->turn[2][a] * at[2] : at[a];
    for (int side = 0; side < 2; side++) {
      const double past = (side ? along : -along) - (box->max[a] - box->min[a]) / 2;
      const int layers = box->kind == SHAPE_TANK && !box->open[a][side] ? sites->geometry->wall_layers : 0;
      outer = MAX(outer, past - layers * sites->geometry->deltap);
      if (layers) inner = MAX(inner, past);
    }
  }
  return box->kind == SHAPE_TANK ? MAX(outer, -inner) : outer;
}

static double distance_from_axis(const shape_sites *sites, const double at[3]) {
  double aside[3];
  vector_cross(sites->direction, at, aside);
  return vector_length(aside);
}

static double cone_field(const shape_sites *sites, const double at[3]) {
  const shape_spec *cone = sites->spec;
  const double along = vector_dot(sites->direction, at);
  const double taper = cone->kind == SHAPE_CONE ? (cone->top_radius - cone->radius) / sites->axis_length : 0;
  const double side = (distance_from_axis(sites, at) - cone->radius - taper * along) / sqrt(1 + taper * taper);
  const double caps = MAX(-along, along - sites->axis_length);
  return MAX(side, caps);
}

static double torus_field(const shape_sites *sites, const double at[3]) {
  const double along = vector_dot(sites->direction, at), aside = distance_from_axis(sites, at) - sites->spec->radius;
  return sqrt(along * along + aside * aside) - sites->spec->tube_radius;
}

double field_at(const shape_sites *shape, const double at[3]) {
  const double deltap = shape->geometry->deltap;
  double offset[3];
  for (int a = 0; a < 3; a++) offset[a] = (at[a] - shape->anchor[a]) * deltap;
  switch (shape->kind) {
  case SHAPE_SPHERE: return (vector_length(offset) - shape->spec->radius) / deltap;
  case SHAPE_CYLINDER:
  case SHAPE_CONE: return cone_field(shape, offset) / deltap;
  case SHAPE_TORUS: return torus_field(shape, offset) / deltap;
  case SHAPE_PLANE: return vector_dot(shape->direction, offset) / deltap;
  default: return box_field(shape, offset) / deltap;
  }
}

static void find_metres(const scene_geometry *geometry, const double at[3], double metres[3]) {
  for (int a = 0; a < 3; a++) metres[a] = lattice_to_metres(geometry, a, at[a]);
  if (geometry->dimensions == 2) metres[1] = 0;
}

bool field_allows(const shape_sites *shape, const double at[3]) {
  if (!shape->spec->where) return true;
  double metres[3];
  find_metres(shape->geometry, at, metres);
  return fabs(formula_value(shape->spec->where, metres)) > 0;
}

int field_allows_run(const shape_sites *shape, int64_t i, int64_t j, site_run run) {
  double low[3], high[3];
  field_test_point(shape, i, j, run.first, low);
  field_test_point(shape, i, j, run.end - 1, high);
  find_metres(shape->geometry, low, low);
  find_metres(shape->geometry, high, high);
  return formula_truth_over(shape->spec->where, low, VARIABLE_Z, high[2]);
}

/* The uneven steps keep diagonal faces clear of a tie. */
void field_test_point(const shape_sites *shape, int64_t i, int64_t j, int64_t k, double at[3]) {
  at[0] = (double)i + SITE_TOLERANCE;
  at[1] = (double)j + (shape->geometry->dimensions == 2 ? 0 : M_SQRT2 * SITE_TOLERANCE);
  at[2] = (double)k + M_E * SITE_TOLERANCE;
}
