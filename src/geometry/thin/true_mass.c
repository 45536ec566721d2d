/* A shape is summed along lines. A line can miss a plate that it runs along, so all three axes are used, and each point
 * of the solid counts most for the axis on which its chord is shortest. */
#include "geometry/thin/true_mass.h"

#include "base/vector.h"
#include "geometry/thin/thin_parts.h"

#include <stdlib.h>
#include <string.h>

enum { LINES_2D = 1 << 12, LINES_3D = 1 << 14, MAX_LINES = 1 << 20, LEAST_HITS = 1 << 12 };
enum { MAX_PIECES = 4, ROD_SLICES = 1 << 11 };
static const double LONG_CHORD = 8; /* in spacings: longer ones count alike */

typedef struct {
  chord_finder *finder;
  uint32_t shape;
  double weight;
  mass_moments *moments;
} weighing;

/* `spreads` are the piece's standard deviations along three axes of its own. */
static void add_piece(const weighing *job, const double at[3], double volume, double spreads[3][3]) {
  mass_moments *moments = job->moments;
  double center[3];
  vector_between(moments->origin, at, center);
  const double mass = volume * job->weight;
  moments->volume += volume, moments->mass += mass;
  for (int a = 0; a < 3; a++) {
    moments->first[a] += mass * center[a];
    for (int b = 0; b < 3; b++) {
      moments->second[a][b] += mass * center[a] * center[b];
      for (int own = 0; own < 3; own++) moments->second[a][b] += mass * spreads[own][a] * spreads[own][b];
    }
  }
}

/* The length of the shape's own chord through a point, or 0. */
static double chord_through(const weighing *job, const double at[3], int axis) {
  const chord_list *chords = chords_along(job->finder, job->shape, at, axis, LONG_CHORD);
  for (const chord *part = chords->items; part < chords->items + chords->count; part++)
    if (part->shape == job->shape && part->at[0] <= at[axis] && at[axis] <= part->at[1])
      return part->at[1] - part->at[0];
  return 0;
}

static double share_of_axis(const weighing *job, const double at[3], int axis, double length) {
  const int dimensions = job->finder->geometry->dimensions;
  if (!job->finder->shapes[job->shape].spec->padding) return 1.0 / dimensions;
  double sum = 1;
  for (int a = 0; a < 3; a += dimensions == 2 ? 2 : 1) {
    const double other = a == axis ? 0 : chord_through(job, at, a);
    if (other > 0) sum += pow(fmin(length, LONG_CHORD) / fmin(other, LONG_CHORD), 4);
  }
  return 1 / sum;
}

/* Each piece has the share of one point in it, which lies the fraction `tested` of the way along. A short chord is
 * weighed at that point, as the share can change much within it. */
static void add_chord(const weighing *job, double at[3], int axis, const chord *part, double area, double tested) {
  const double length = part->at[1] - part->at[0];
  const int pieces = (int)fmin(ceil(length / 2), MAX_PIECES);
  for (int n = 0; n < pieces; n++) {
    double spreads[3][3] = {{0}};
    at[axis] = part->at[0] + length * (n + tested) / pieces;
    const double share = share_of_axis(job, at, axis, length);
    if (pieces > 1) at[axis] = part->at[0] + length * (n + 0.5) / pieces, spreads[0][axis] = length / pieces / sqrt(12);
    add_piece(job, at, share * area * length / pieces, spreads);
  }
}

/* Returns how many of the lines meet the shape. */
static int add_lines(const weighing *job, int axis, int count) {
  const int across[2] = {axis == 0 ? 2 : 0, axis == 1 ? 2 : 1};
  double low[3], high[3], sides[3], at[3];
  shape_true_bounds(&job->finder->shapes[job->shape], low, high);
  vector_between(low, high, sides);
  const double area = sides[across[0]] * (job->finder->geometry->dimensions == 2 ? 1 : sides[across[1]]) / count;
  int hits = 0;
  for (int n = 0; n < count; n++) {
    at[across[0]] = low[across[0]] + sides[across[0]] * (n + 0.5) / count;
    at[across[1]] = low[across[1]] + sides[across[1]] * fmod((n + 0.5) * GOLDEN_FRACTION, 1);
    at[axis] = low[axis] + sides[axis] / 2;
    const chord_list *found = chords_along(job->finder, job->shape, at, axis, sides[axis] / 2 + 1);
    if (!found->count) continue;
    const size_t chord_count = found->count;
    chord *chords = memcpy(heap_allocate(chord_count, sizeof *chords), found->items, chord_count * sizeof *chords);
    for (size_t c = 0; c < chord_count; c++)
      if (chords[c].shape == job->shape) add_chord(job, at, axis, &chords[c], area, fmod((n + 0.5) * M_SQRT2, 1));
    free(chords);
    hits++;
  }
  return hits;
}

/* A slanting strip fills little of its bounds, and needs more lines. */
static void add_by_lines(const weighing *job) {
  const bool is_2d = job->finder->geometry->dimensions == 2;
  const mass_moments before = *job->moments;
  for (int count = is_2d ? LINES_2D : LINES_3D, hits = 0; hits < LEAST_HITS && count <= MAX_LINES; count *= 4) {
    *job->moments = before;
    hits = 0;
    for (int axis = 0; axis < 3; axis += is_2d ? 2 : 1) hits += add_lines(job, axis, count);
  }
}

/* Returns the length of a box along an axis of its own, and sets its spread. */
static double find_side(const shape_sites *shape, int own, double spread[3]) {
  const shape_spec *box = shape->spec;
  const double side = (box->max[own] - box->min[own]) / shape->geometry->deltap;
  for (int a = 0; a < 3; a++) spread[a] = (box->is_rotated ? box->rotation[a][own] : a == own) * side / sqrt(12);
  return side;
}

/* Sets the first two spreads, and returns the area. */
static double find_section(const shape_sites *shape, const thin_rod *rod, double fraction, double spreads[3][3]) {
  const shape_spec *spec = shape->spec;
  const double deltap = shape->geometry->deltap;
  if (spec->kind == SHAPE_BOX) {
    double area = 1;
    for (int own = 0, found = 0; own < 3; own++) {
      const double side = find_side(shape, own, spreads[found]);
      if (fabs(vector_dot(spreads[found], rod->along)) < 0.1 * side * vector_length(rod->along)) area *= side, found++;
    }
    return area;
  }
  const double radius =
      (spec->radius + (spec->kind == SHAPE_CONE ? fraction * (spec->top_radius - spec->radius) : 0)) / deltap;
  const bool is_along_x = fabs(shape->direction[0]) > 0.9;
  vector_cross(shape->direction, (double[]){!is_along_x, is_along_x, 0}, spreads[0]);
  vector_normalize(spreads[0]);
  for (int a = 0; a < 3; a++) spreads[0][a] *= radius / 2;
  vector_cross(shape->direction, spreads[0], spreads[1]);
  return M_PI * radius * radius;
}

/* By slices, each of which is kept if its middle is. False if none is, as in a tube. */
static bool add_rod(const weighing *job, const thin_rod *rod) {
  const double before = job->moments->volume;
  for (int n = 0; n < ROD_SLICES; n++) {
    const double fraction = (n + 0.5) / ROD_SLICES;
    double at[3], spreads[3][3];
    const double area = find_section(&job->finder->shapes[job->shape], rod, fraction, spreads);
    for (int a = 0; a < 3; a++) {
      at[a] = rod->start[a] + fraction * rod->along[a];
      spreads[2][a] = rod->along[a] / ROD_SLICES / sqrt(12);
    }
    if (chord_through(job, at, 2) > 0) add_piece(job, at, area * vector_length(rod->along) / ROD_SLICES, spreads);
  }
  return job->moments->volume > before;
}

/* Whether no later shape reaches into it. */
static bool is_whole(chord_finder *finder, uint32_t number) {
  const shape_sites *shape = &finder->shapes[number];
  double low[3], high[3];
  shape_true_bounds(shape, low, high);
  for (uint32_t s = number + 1; s < finder->geometry->shape_count; s++) {
    const shape_sites *later = &finder->shapes[s];
    if (later->role == ROLE_WALL ? !chord_finder_joins(finder, number, s) : !shape_cuts(later, shape)) continue;
    if (later->kind == SHAPE_TANK || later->kind == SHAPE_PLANE || shape_reaches_into(later, low, high)) return false;
  }
  return !shape->spec->where;
}

static void add_box(const weighing *job) {
  const shape_sites *shape = &job->finder->shapes[job->shape];
  double spreads[3][3] = {{0}}, volume = 1;
  for (int own = 0; own < 3; own += shape->geometry->dimensions == 2 ? 2 : 1)
    volume *= find_side(shape, own, spreads[own]);
  add_piece(job, shape->center, volume, spreads);
}

bool true_mass_add_shape(mass_moments *moments, chord_finder *finder, uint32_t shape, double weight) {
  const weighing job = {finder, shape, weight, moments};
  thin_rod rod;
  if (!shape_has_chords(&finder->shapes[shape]) || finder->shapes[shape].kind == SHAPE_TANK) return false;
  if (finder->shapes[shape].kind == SHAPE_BOX && is_whole(finder, shape))
    add_box(&job);
  else if (!shape_is_rod(&finder->shapes[shape], &rod) || !add_rod(&job, &rod))
    add_by_lines(&job);
  return true;
}
