#include "case/sections/domain.h"

#include "base/vector.h"
#include "case/sections/bodies.h"
#include "case/sections/fluids.h"
#include "case/sections/rows.h"
#include "case/sections/shape_hints.h"
#include "structures/swing.h"

#include <math.h>
#include <string.h>

const key_spec DOMAIN_KEYS[] = {
    {"periodic", KEY_SUBSET, MODEL(periodic), "the axes that wrap around", .choices = WORDS("x", "y", "z")},
    {"min", KEY_VECTOR, SETUP(domain_min), "the domain's lowest corner, m", DERIVED, ANYWHERE},
    {"max", KEY_VECTOR, SETUP(domain_max), "the domain's highest corner, m", DERIVED, ANYWHERE},
    {0}};

/* Nominal along a periodic axis. Returns the longest side along any other. */
static double bound_particles(const simulation_case *setup, double until, double min[3], double max[3]) {
  const scene_geometry *geometry = &setup->geometry;
  const bool *periodic = setup->model.periodic;
  double longest = 0;
  bounds_clear(min, max);
  for (size_t index = 0; index < geometry->shape_count; index++) {
    if (geometry->shapes[index].role == ROLE_VOID) continue;
    double low[3], high[3], nominal_low[3], nominal_high[3];
    shape_nominal_bounds(&geometry->shapes[index], geometry->dimensions, nominal_low, nominal_high);
    sweep_bounds(setup, index, until, low, high);
    for (int axis = 0; axis < 3; axis++) {
      min[axis] = fmin(min[axis], periodic[axis] ? nominal_low[axis] : low[axis]);
      max[axis] = fmax(max[axis], periodic[axis] ? nominal_high[axis] : high[axis]);
      if (!periodic[axis]) longest = fmax(longest, max[axis] - min[axis]);
    }
  }
  const structure_spec spec = case_structure(setup);
  swing_add_bounds(&spec, periodic, min, max);
  return longest;
}

/* How far a floating body can stick out of the shapes' bounds while its centre is within them. */
static double overhang(const simulation_case *setup) {
  double radius = 0;
  for (size_t index = 0; index < setup->body_count; index++)
    radius = fmax(radius, setup->bodies[index].floating.radius);
  return radius;
}

/* Holds the fluid and the walls, with room for splashes. Along a periodic axis, it is their nominal bounds. A wall that
 * never stops is followed to the time `until`. */
static void default_domain(const simulation_case *setup, double until, double min[3], double max[3]) {
  const flow_scales scales = flow_scales_of(setup);
  const double size = bound_particles(setup, until, min, max), speed = scales.speed;
  const double margin = fmax(4 * model_list_cutoff(&setup->model), 0.1 * scales.fall) + overhang(setup) +
                        (scales.gravity > 0 ? 0 : 2.5 * size);
  const double splash = scales.gravity > 0 ? 2 * scales.fall + speed * speed / (2 * scales.gravity) : 0;
  for (int axis = 0; axis < 3; axis++) {
    if (setup->model.periodic[axis]) continue;
    min[axis] -= margin + splash * scales.up[axis][0];
    max[axis] += margin + splash * scales.up[axis][1];
  }
  if (setup->geometry.dimensions == 2) min[1] = max[1] = 0;
}

/* A domain that misses the shape only by rounding is widened to hold it. */
static spume_status enclose_shape(const shape_entry *entry, const shape_spec *shape, simulation_case *setup) {
  double min[3], max[3];
  shape_bounds(&setup->geometry, shape, min, max);
  const double slack = 1e-4 * setup->model.deltap;
  for (int axis = 0; axis < 3; axis += setup->model.dimensions == 2 ? 2 : 1) {
    if (setup->model.periodic[axis]) continue;
    const bool has_layers =
        shape_outer_layers(&setup->geometry, shape, axis, 0) || shape_outer_layers(&setup->geometry, shape, axis, 1);
    if (min[axis] < setup->domain_min[axis] - slack || max[axis] > setup->domain_max[axis] + slack)
      return REFUSE_KEY(
          NULL,
          "this shape%s spans %c = %.10g to %.10g, but the domain only %.10g to %.10g. Enlarge the "
          "domain, or remove it to get the default%s%s",
          has_layers ? ", with its wall layers," : "", 'x' + axis, min[axis], max[axis], setup->domain_min[axis],
          setup->domain_max[axis],
          shape->kind == SHAPE_TERRAIN || shape->kind == SHAPE_PLANE ? ", or cut the shape with min and max" : "",
          shape_hint_for_case(setup).text);
    setup->domain_min[axis] = fmin(setup->domain_min[axis], min[axis]);
    setup->domain_max[axis] = fmax(setup->domain_max[axis], max[axis]);
  }
  return SPUME_OK;
}

spume_status resolve_domain(parsed_case *parsed) {
  simulation_case *setup = &parsed->setup;
  double min[3], max[3];
  default_domain(setup, parsed_end_time(parsed), min, max);
  if (isnan(setup->domain_min[2])) memcpy(setup->domain_min, min, sizeof min);
  if (isnan(setup->domain_max[2])) memcpy(setup->domain_max, max, sizeof max);
  for (int axis = 0; axis < 3; axis++)
    if (setup->model.periodic[axis] && setup->domain_max[axis] <= setup->domain_min[axis])
      return setting_fail(setting_member(parsed->root, "domain"), "max",
                          "%c is %.10g, and must be greater than that of min, %.10g, as the difference is the period",
                          'x' + axis, setup->domain_max[axis], setup->domain_min[axis]);
  for (size_t index = 0; index < parsed->shape_count; index++)
    if (parsed->shapes[index].shape.role != ROLE_VOID)
      TRY(enclose_shape(&parsed->shapes[index], &setup->geometry.shapes[index], setup));
  return SPUME_OK;
}
