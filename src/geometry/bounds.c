#include "geometry/geometry.h"

#include <math.h>

/* How far a circle of radius 1 around `normal` reaches along an axis. */
static double circle_reach(const double normal[3], int axis) {
  const double across = hypot(normal[(axis + 1) % 3], normal[(axis + 2) % 3]), length = hypot(across, normal[axis]);
  return length > 0 ? across / length : 1;
}

static void cone_bounds(const shape_spec *shape, int dimensions, double min[3], double max[3]) {
  const double top_radius = shape->kind == SHAPE_CONE ? shape->top_radius : shape->radius;
  double along[3];
  for (int a = 0; a < 3; a++) along[a] = dimensions == 2 && a == 1 ? 0 : shape->top[a] - shape->base[a];
  for (int a = 0; a < 3; a++) {
    const double reach = circle_reach(along, a);
    min[a] = fmin(shape->base[a] - shape->radius * reach, shape->top[a] - top_radius * reach);
    max[a] = fmax(shape->base[a] + shape->radius * reach, shape->top[a] + top_radius * reach);
  }
}

/* Of the box with `layers[axis][side]` metres added before it is turned. */
static void turned_bounds(const shape_spec *box, double layers[3][2], double min[3], double max[3]) {
  for (int a = 0; a < 3; a++) {
    min[a] = max[a] = (box->min[a] + box->max[a]) / 2;
    for (int own = 0; own < 3; own++) {
      const double half = (box->max[own] - box->min[own]) / 2;
      const double low = -(half + layers[own][0]) * box->turn[a][own],
                   high = (half + layers[own][1]) * box->turn[a][own];
      min[a] += fmin(low, high), max[a] += fmax(low, high);
    }
  }
}

void shape_nominal_bounds(const shape_spec *shape, int dimensions, double min[3], double max[3]) {
  for (int a = 0; a < 3; a++) min[a] = shape->min[a], max[a] = shape->max[a];
  if (shape->is_turned) turned_bounds(shape, (double[3][2]){{0}}, min, max);
  if (shape->kind == SHAPE_CYLINDER || shape->kind == SHAPE_CONE) cone_bounds(shape, dimensions, min, max);
  for (int a = 0; a < 3 && (shape->kind == SHAPE_SPHERE || shape->kind == SHAPE_TORUS); a++) {
    const double reach =
        shape->kind == SHAPE_SPHERE ? shape->radius : shape->radius * circle_reach(shape->axis, a) + shape->tube_radius;
    min[a] = shape->center[a] - reach, max[a] = shape->center[a] + reach;
  }
  if (dimensions == 2) min[1] = max[1] = 0;
}

int shape_outer_layers(const scene_geometry *geometry, const shape_spec *shape, int axis, int side) {
  const bool is_ground = shape->kind == SHAPE_TERRAIN || (shape->kind == SHAPE_PLANE && shape->role != ROLE_FLUID);
  const bool has_layers = shape->kind == SHAPE_TANK || shape->fill == FILL_OUTSIDE || is_ground ||
                          (shape->kind == SHAPE_PARTICLES && shape->mesh);
  const bool is_2d = geometry->dimensions == 2 && axis == 1;
  return has_layers && !is_2d && !shape->open[axis][side] ? geometry->wall_layers : 0;
}

void shape_bounds(const scene_geometry *geometry, const shape_spec *shape, double min[3], double max[3]) {
  double layers[3][2];
  for (int a = 0; a < 3; a++)
    for (int side = 0; side < 2; side++)
      layers[a][side] = shape_outer_layers(geometry, shape, a, side) * geometry->deltap;
  shape_nominal_bounds(shape, geometry->dimensions, min, max);
  for (int a = 0; a < 3; a++) min[a] -= layers[a][0], max[a] += layers[a][1];
  if (shape->is_turned && shape->kind == SHAPE_TANK) turned_bounds(shape, layers, min, max);
}

/* A box's thinnest side is taken to face the water, as is each closed face of a tank. */
bool shape_slides_across(const shape_spec *shape, int dimensions) {
  if (shape->role != ROLE_WALL || shape->is_turned || !shape_is_boxy(shape)) return false;
  bool crosses = false;
  for (int axis = 0; axis < 3; axis++) {
    bool faces = shape->kind == SHAPE_BOX || !shape->open[axis][0] || !shape->open[axis][1];
    for (int other = 0; other < 3 && shape->kind == SHAPE_BOX; other += dimensions == 2 ? 2 : 1)
      faces &= shape->max[axis] - shape->min[axis] <= shape->max[other] - shape->min[other];
    crosses |= faces && shape->velocity[axis] != 0;
  }
  return crosses;
}
