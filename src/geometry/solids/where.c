#include "geometry/solids/where.h"

#include <stdlib.h>

enum { MOST_SAMPLES = 100000 };
static const double GRADIENT_STEP = 4e-3;

static double value_at(const solid_form *form, const formula *of, vec at) {
  double values[VARIABLE_COUNT] = {0};
  for (int a = 0; a < 3; a += form->is_2d ? 2 : 1) values[a] = lattice_to_metres(form->geometry, a, at.at[a]);
  return formula_value(of, values);
}

static vec gradient_over(const solid_form *form, const formula *of, vec at, double step) {
  vec gradient = {{0}};
  for (int a = 0; a < 3; a += form->is_2d ? 2 : 1)
    gradient.at[a] =
        (value_at(form, of, vec_step(at, step, vec_axis(a))) - value_at(form, of, vec_step(at, -step, vec_axis(a)))) /
        (2 * step);
  return gradient;
}

double where_difference(const solid_form *form, const formula *difference, vec at, vec *gradient) {
  *gradient = gradient_over(form, difference, at, GRADIENT_STEP);
  return value_at(form, difference, at);
}

/* These fractions scatter the points evenly. */
static vec scattered_step(const zone *all, int number) {
  const double turns[3] = {0.8191725134, 0.6710436067, 0.5497004779};
  vec step = {{0}};
  for (int a = 0; a < 3; a++) step = vec_step(step, 2 * fmod(number * turns[a], 1) - 1, all->halves[a]);
  return step;
}

/* Enough to find any bump that the lattice could show. */
static double sample_count(const zone *all) {
  const double x = vec_length(all->halves[0]), y = vec_length(all->halves[1]), z = vec_length(all->halves[2]);
  return 256 + fmax(x * y, z * fmax(x, y)) / 2;
}

static where_border curved_border(const solid_form *form, formula *difference, const zone *all) {
  double steepest = sample_count(all) > MOST_SAMPLES ? INFINITY : 0;
  for (int n = 0; n < sample_count(all) && steepest < INFINITY; n++) {
    const vec at = vec_plus(all->center, scattered_step(all, n));
    const double slope = vec_length(gradient_over(form, difference, at, GRADIENT_STEP));
    steepest = isnan(slope) ? INFINITY : fmax(steepest, slope);
  }
  return (where_border){difference, .steepest = steepest};
}

static where_border border_of(const solid_form *form, formula *difference, const extent *bounds) {
  const zone all = zone_of(bounds, 0);
  const vec gradient = gradient_over(form, difference, all.center, all.radius);
  const double slope = vec_length(gradient), middle = value_at(form, difference, all.center);
  for (int n = 0; n < fmin(sample_count(&all), MOST_SAMPLES); n++) {
    const vec step = scattered_step(&all, n);
    const double error = value_at(form, difference, vec_plus(all.center, step)) - middle - vec_dot(gradient, step);
    if (!(fabs(error) < 0.1 * PROBE * slope)) return curved_border(form, difference, &all);
  }
  free(difference);
  const vec normal = vec_unit(gradient);
  return (where_border){.normal = normal, .offset = vec_dot(normal, all.center) - middle / slope};
}

void where_find_borders(solid_form *form, const extent *bounds) {
  for (formula *difference; (difference = formula_comparison(form->spec->where, (int)form->border_count));) {
    form->borders = heap_resize(form->borders, form->border_count + 1, sizeof *form->borders);
    form->borders[form->border_count++] = border_of(form, difference, bounds);
  }
}

void where_release(solid_form *form) {
  for (size_t b = 0; b < form->border_count; b++) free(form->borders[b].difference);
  free(form->borders);
}

bool where_holds(const solid_form *form, vec at) { return fabs(value_at(form, form->spec->where, at)) > 0; }

/* A formula has no bound on its curvature, so its gradient at one point is trusted only over a few spacings. */
static bool may_meet(const solid_form *form, const where_border *border, const zone *area) {
  if (!border->difference)
    return fabs(vec_dot(border->normal, area->center) - border->offset) <= zone_reach(area, border->normal);
  const double value = fabs(value_at(form, border->difference, area->center)), reach = 2 * area->radius + GRADIENT_STEP;
  if (value > reach * border->steepest) return false;
  return area->radius > 4 ||
         value <= reach * vec_length(gradient_over(form, border->difference, area->center, GRADIENT_STEP));
}

zone_side where_side(const solid_form *form, const zone *area) {
  for (size_t b = 0; b < form->border_count; b++)
    if (may_meet(form, &form->borders[b], area)) return ACROSS;
  return !form->border_count ? ACROSS : where_holds(form, area->center) ? INSIDE : OUTSIDE;
}

void where_add_faces(const solid_form *form, const zone *area, face_list *list) {
  for (const where_border *border = form->borders; border < form->borders + form->border_count; border++) {
    if (!border->difference) face_list_add_either_way(list, form, area, border->normal, border->offset);
    if (!border->difference || !may_meet(form, border, area)) continue;
    for (int sign = -1; sign <= 1; sign += 2) {
      solid_face *face = face_list_add(list, form, FACE_WHERE, sign);
      face->difference = border->difference, face->is_loose = true;
    }
  }
}
