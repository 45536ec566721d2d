#include "case/sections/shape_hints.h"

#include "base/vector.h"
#include "geometry/terrain/terrain.h"

#include <math.h>
#include <stdio.h>

hint_text shape_label(const scene_geometry *geometry, size_t shape) {
  hint_text label;
  const char *name = geometry->shapes[shape].name;
  if (name)
    snprintf(label.text, sizeof label.text, "shape \"%.128s\"", name);
  else
    snprintf(label.text, sizeof label.text, "shape number %zu", shape + 1);
  return label;
}

hint_text position_text(const double position[2], int dimensions) {
  hint_text place;
  const int length = snprintf(place.text, sizeof place.text, "x = %.10g", position[0]);
  if (dimensions == 3) snprintf(place.text + length, sizeof place.text - (size_t)length, ", y = %.10g", position[1]);
  return place;
}

hint_text span_text(const double min[3], const double max[3], int dimensions) {
  hint_text span;
  int length = 0;
  for (int axis = 0; axis < 3; axis += dimensions == 2 ? 2 : 1)
    length += snprintf(span.text + length, sizeof span.text - (size_t)length, "%s%c = %.*g to %.*g", axis ? ", " : "",
                       'x' + axis, axis < 2 ? 9 : 6, min[axis], axis < 2 ? 9 : 6, max[axis]);
  return span;
}

static const double ODD_RATIO = 30;                  /* to the rest of the case */
static const double HUGE_SIZE = 1000, TINY_SIZE = 2; /* in spacings */

static double longest_side(const double min[3], const double max[3]) {
  return fmax(fmax(max[0] - min[0], max[1] - min[1]), max[2] - min[2]);
}

static double size_of(const scene_geometry *geometry, const shape_spec *shape) {
  double min[3], max[3];
  shape_nominal_bounds(shape, geometry->dimensions, min, max);
  return longest_side(min, max);
}

/* Other meshes may share the mistake, and planes and lakes take their bounds from the rest. */
static double size_of_the_rest(const simulation_case *setup) {
  const scene_geometry *geometry = &setup->geometry;
  double largest = 0, largest_of_all = 0;
  for (const shape_spec *shape = geometry->shapes; shape < geometry->shapes + geometry->shape_count; shape++) {
    if (shape->role == ROLE_VOID) continue;
    largest_of_all = fmax(largest_of_all, size_of(geometry, shape));
    if (shape->kind != SHAPE_MESH && shape->kind != SHAPE_PLANE && shape->kind != SHAPE_LAKE)
      largest = fmax(largest, size_of(geometry, shape));
  }
  const bool has_domain = !isnan(setup->domain_min[2]) && !isnan(setup->domain_max[2]);
  const double domain = has_domain ? longest_side(setup->domain_min, setup->domain_max) : largest_of_all;
  return largest > 0 ? fmin(largest, domain) : domain;
}

static hint_text degrees_hint(const scene_geometry *geometry, size_t shape) {
  const shape_spec *spec = &geometry->shapes[shape];
  hint_text hint = {""};
  if (spec->terrain && spec->terrain->grid.looks_like_degrees && spec->max[0] - spec->min[0] < 10 * geometry->deltap)
    snprintf(hint.text, sizeof hint.text,
             "The grid of %.200s seems to be in degrees. Project it to metres, such as UTM",
             shape_label(geometry, shape).text);
  return hint;
}

static bool bound_terrains(const scene_geometry *geometry, double min[3], double max[3]) {
  bounds_clear(min, max);
  for (const shape_spec *shape = geometry->shapes; shape < geometry->shapes + geometry->shape_count; shape++)
    if (shape->terrain) bounds_add(min, max, shape->min), bounds_add(min, max, shape->max);
  return !isinf(min[0]);
}

hint_text terrain_hint(const scene_geometry *geometry) {
  hint_text ending = {""};
  double min[3], max[3];
  if (bound_terrains(geometry, min, max))
    snprintf(ending.text, sizeof ending.text, ". The terrain spans %.200s",
             span_text(min, max, geometry->dimensions).text);
  for (size_t s = 0; s < geometry->shape_count; s++)
    if (degrees_hint(geometry, s).text[0])
      snprintf(ending.text, sizeof ending.text, ". %.1000s", degrees_hint(geometry, s).text);
  return ending;
}

hint_scales hint_scales_of(const simulation_case *setup) {
  hint_scales scales = {.size_of_the_rest = size_of_the_rest(setup)};
  scales.has_terrain = bound_terrains(&setup->geometry, scales.terrain_min, scales.terrain_max);
  return scales;
}

/* In map coordinates, a turn about the origin or a height taken from the ground puts a building nowhere near it. */
static hint_text stray_hint(const scene_geometry *geometry, const hint_scales *scales, size_t shape) {
  const shape_spec *spec = &geometry->shapes[shape];
  hint_text hint = {""};
  const double *low = scales->terrain_min, *high = scales->terrain_max;
  double min[3], max[3], gap = 0;
  if (spec->role != ROLE_WALL || spec->kind == SHAPE_PLANE || !scales->has_terrain) return hint;
  shape_nominal_bounds(spec, geometry->dimensions, min, max);
  bool is_under = max[2] < low[2];
  for (int axis = 0; axis < (geometry->dimensions == 3 ? 2 : 1); axis++) {
    gap = fmax(gap, fmax(low[axis] - max[axis], min[axis] - high[axis]));
    is_under &= min[axis] >= low[axis] && max[axis] <= high[axis];
  }
  if (is_under || gap > longest_side(low, high))
    snprintf(hint.text, sizeof hint.text, "The %.200s lies %s the terrain, at %.200s. %s",
             shape_label(geometry, shape).text, is_under ? "under" : "far from",
             span_text(min, max, geometry->dimensions).text,
             is_under ? "Its z is an elevation, not a height above the ground"
                      : "It takes the grid's coordinates, and rotate turns it about the origin unless it has a pivot");
  return hint;
}

hint_text shape_hint(const scene_geometry *geometry, const hint_scales *scales, size_t shape) {
  const shape_spec *spec = &geometry->shapes[shape];
  if (spec->terrain) return degrees_hint(geometry, shape);
  hint_text hint = stray_hint(geometry, scales, shape);
  if (spec->kind != SHAPE_MESH) return hint;
  const double size = size_of(geometry, spec), rest = scales->size_of_the_rest, spacings = size / geometry->deltap;
  const char *advice = NULL;
  if (spacings > HUGE_SIZE && (size > ODD_RATIO * rest || (spacings > ODD_RATIO * HUGE_SIZE && size > ODD_RATIO))) {
    advice = "If its file is in millimetres, set scale = 0.001 (0.01 for centimetres, 0.0254 for inches)";
  } else if (spacings < TINY_SIZE && size < rest / ODD_RATIO) {
    advice = "If its file is in metres it needs no scale, and if in kilometres scale = 1000";
  }
  if (advice)
    snprintf(hint.text, sizeof hint.text,
             "The mesh of %.200s is %.4g m across, or %.3g spacings, and the rest of the case %.4g m. %s",
             shape_label(geometry, shape).text, size, spacings, rest, advice);
  return hint;
}

hint_text shape_hint_for_case(const simulation_case *setup) {
  hint_text ending = {""};
  const hint_scales scales = hint_scales_of(setup);
  for (size_t s = 0; s < setup->geometry.shape_count && !ending.text[0]; s++) {
    const hint_text hint = shape_hint(&setup->geometry, &scales, s);
    if (hint.text[0]) snprintf(ending.text, sizeof ending.text, ". %.1000s", hint.text);
  }
  return ending;
}
