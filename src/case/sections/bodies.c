#include "case/sections/bodies.h"

#include "base/heap.h"
#include "case/syntax/words.h"

#include <string.h>

size_t shape_called(const scene_geometry *geometry, const char *name) {
  size_t shape = 0;
  while (shape < geometry->shape_count &&
         !(geometry->shapes[shape].name && strcasecmp(geometry->shapes[shape].name, name) == 0))
    shape++;
  return shape;
}

const shape_entry *entry_of_body(const parsed_case *parsed, uint32_t body) {
  size_t shape = 0;
  while (parsed->setup.shape_bodies[shape] != body) shape++;
  return &parsed->shapes[shape];
}

spume_status case_add_body(parsed_case *parsed, size_t shape, body_spec **body) {
  simulation_case *setup = &parsed->setup;
  const scene_geometry *geometry = &setup->geometry;
  const entry_head *head = &parsed->shapes[shape].head;
  if (setup->body_count == MAX_BODIES)
    return setting_fail(head->setting, NULL,
                        "a case can have %d moving walls and floating bodies, and this is one more. Remove some",
                        MAX_BODIES);
  if (setup->body_count == 0) {
    setup->bodies = heap_allocate(geometry->shape_count, sizeof *setup->bodies);
    setup->shape_bodies = heap_allocate(geometry->shape_count, sizeof *setup->shape_bodies);
    memset(setup->shape_bodies, 0xFF, geometry->shape_count * sizeof *setup->shape_bodies);
  }

  setup->shape_bodies[shape] = (uint32_t)setup->body_count;
  *body = &setup->bodies[setup->body_count++];
  (*body)->name = head->name ? heap_copy_text(head->name) : heap_format("shape%zu", shape);
  if (head->name || shape_called(geometry, (*body)->name) == geometry->shape_count) return SPUME_OK;
  return setting_fail(head->setting, NULL,
                      "bodies.csv would call this \"%s\", which is another shape's name. Give it a name",
                      (*body)->name);
}

spume_status case_find_body(const simulation_case *setup, const config_setting_t *group, const char *key,
                            const char *name, size_t *body) {
  const scene_geometry *geometry = &setup->geometry;
  const size_t shape = shape_called(geometry, name);
  if (shape < geometry->shape_count && case_body_of(setup, shape)) {
    *body = setup->shape_bodies[shape];
    return SPUME_OK;
  }
  if (shape < geometry->shape_count)
    return setting_fail(group, key, "\"%s\" neither floats nor has a motion. Remove this key", name);
  word_search search = {.typed = name};
  for (size_t s = 0; s < geometry->shape_count; s++)
    if (geometry->shapes[s].name && case_body_of(setup, s)) word_offer(&search, geometry->shapes[s].name);
  return setting_fail(group, key, "no shape is called \"%s\". %s", name,
                      word_guess(&search, "Give that name to a moving wall or a floating body").text);
}

/* ---- Where a wall goes in its motion, and how fast ---- */

enum { CORNERS = 8 };

/* A shape lies within `padding` of the convex hull of these points. */
typedef struct {
  double points[CORNERS][3], padding;
} shape_hull;

/* Round shapes are not taken by their corners, so that one can spin in a domain that just holds it. */
static shape_hull hull_of(const scene_geometry *geometry, const shape_spec *shape) {
  const bool is_round = shape->fill != FILL_OUTSIDE &&
                        (shape->kind == SHAPE_SPHERE || (shape->kind == SHAPE_CYLINDER && geometry->dimensions == 3));
  shape_hull hull = {.padding = is_round ? shape->radius : 0};
  double bounds[2][3];
  shape_bounds(geometry, shape, bounds[0], bounds[1]);
  for (int corner = 0; corner < CORNERS; corner++) {
    const double *middle = shape->kind == SHAPE_SPHERE ? shape->center : corner % 2 ? shape->base : shape->top;
    for (int axis = 0; axis < 3; axis++)
      hull.points[corner][axis] = is_round ? middle[axis] : bounds[corner >> axis & 1][axis];
  }
  return hull;
}

/* The point is at middle + radial cos(angle) + ahead sin(angle). */
typedef struct {
  double middle[3], radial[3], ahead[3];
} point_orbit;

static point_orbit orbit_of(const body_spec *body, const double point[3]) {
  const double *axis = body->motion.axis;
  point_orbit orbit;
  double along = 0;
  for (int a = 0; a < 3; a++) along += axis[a] * (point[a] - body->reference[a]);
  for (int a = 0; a < 3; a++) {
    orbit.middle[a] = body->reference[a] + along * axis[a];
    orbit.radial[a] = point[a] - orbit.middle[a];
  }
  vector_cross(axis, orbit.radial, orbit.ahead);
  return orbit;
}

double sweep_radius(const scene_geometry *geometry, const shape_spec *shape, const body_spec *body) {
  const shape_hull hull = hull_of(geometry, shape);
  double radius = 0;
  for (int corner = 0; corner < CORNERS; corner++) {
    const point_orbit orbit = orbit_of(body, hull.points[corner]);
    radius = fmax(radius, hypot(hypot(orbit.radial[0], orbit.radial[1]), orbit.radial[2]));
  }
  return radius + hull.padding;
}

/* Of a cos(angle) + b sin(angle). */
static double greatest_over(const signal_range *angles, double a, double b) {
  const double peak = atan2(b, a), next_peak = peak + 2 * M_PI * ceil((angles->min - peak) / (2 * M_PI));
  return hypot(a, b) * (next_peak <= angles->max ? 1 : fmax(cos(angles->min - peak), cos(angles->max - peak)));
}

static void turn_bounds(const shape_hull *hull, const body_spec *body, const signal_range *angles, int axis,
                        double *min, double *max) {
  if (fabs(body->motion.axis[axis]) == 1) return;
  for (int corner = 0; corner < CORNERS; corner++) {
    const point_orbit orbit = orbit_of(body, hull->points[corner]);
    *min =
        fmin(*min, orbit.middle[axis] - greatest_over(angles, -orbit.radial[axis], -orbit.ahead[axis]) - hull->padding);
    *max =
        fmax(*max, orbit.middle[axis] + greatest_over(angles, orbit.radial[axis], orbit.ahead[axis]) + hull->padding);
  }
}

void sweep_bounds(const simulation_case *setup, size_t shape, double until, double min[3], double max[3]) {
  const body_spec *body = case_body_of(setup, shape);
  shape_bounds(&setup->geometry, &setup->geometry.shapes[shape], min, max);
  if (!body || body->is_floating) return;
  const shape_hull hull = hull_of(&setup->geometry, &setup->geometry.shapes[shape]);
  const signal_range angles = prescribed_range(&body->motion, DOF_ANGLE, until);
  for (int axis = 0; axis < 3; axis++) {
    if (angles.rate > 0) turn_bounds(&hull, body, &angles, axis, &min[axis], &max[axis]);
    const signal_range shifts = prescribed_range(&body->motion, axis, until);
    min[axis] += shifts.min;
    max[axis] += shifts.max;
  }
}

double sweep_speed(const simulation_case *setup, size_t shape) {
  const body_spec *body = case_body_of(setup, shape);
  if (!body || body->is_floating) return 0;
  double speed = 0;
  for (int axis = 0; axis < 3; axis++) speed = hypot(speed, prescribed_range(&body->motion, axis, 0).rate);
  return speed + prescribed_range(&body->motion, DOF_ANGLE, 0).rate *
                     sweep_radius(&setup->geometry, &setup->geometry.shapes[shape], body);
}
