#include "base/heap.h"
#include "case/resolve.h"

#include <math.h>

/* The strength in units of wave speed over length. Less lets waves come back from the end, and more from the front. */
static const double DAMPING_STRENGTH = 12;

static spume_status check_corners(const case_document *document, const zone_entry *entry, int dimensions,
                                  int flat_axis) {
  const zone_spec *zone = &entry->zone;
  for (int axis = 0; axis < 3; axis += dimensions == 2 ? 2 : 1)
    if (zone->max[axis] <= zone->min[axis] && axis != flat_axis)
      return REFUSE_KEY("max", "%c is %.10g, and must be greater than that of min, %.10g", 'x' + axis, zone->max[axis],
                        zone->min[axis]);
  return SPUME_OK;
}

static spume_status resolve_damping(const case_document *document, zone_entry *entry) {
  zone_spec *zone = &entry->zone;
  int sides = 0;
  double extent = INFINITY;
  for (int axis = 0; axis < 3; axis++) {
    const int faces = zone->damping.sides[axis][0] + zone->damping.sides[axis][1];
    if (faces) extent = fmin(extent, zone->max[axis] - zone->min[axis]);
    sides += faces;
  }
  if (sides == 0)
    return REFUSE_KEY("direction", "this is empty. Give the way in which the damping grows, such as \"x+\"");
  if (sides > 1 && isnan(zone->damping.length))
    return REFUSE_KEY("direction", "several directions need a length, the width of the strip along each side. Add it");
  if (isnan(zone->damping.length)) zone->damping.length = extent;
  if (zone->damping.length <= extent * (1 + 1e-9)) return SPUME_OK;
  return REFUSE_KEY("length", "this is more than the %.10g m from min to max. Shorten it, or remove it", extent);
}

static spume_status resolve_section(const case_document *document, zone_entry *entry, int dimensions) {
  zone_spec *zone = &entry->zone;
  int flat_axes = 0;
  for (int axis = 0; axis < 3; axis += dimensions == 2 ? 2 : 1)
    if (zone->min[axis] == zone->max[axis]) zone->axis = axis, flat_axes++;
  zone->sign = 1;
  if (flat_axes == 1) return check_corners(document, entry, dimensions, zone->axis);
  return REFUSE_KEY("max", "a section is flat. Give min and max the same value along one axis, and only one");
}

static spume_status resolve_zone(const case_document *document, zone_entry *entry, simulation_case *setup) {
  const zone_kind kind = entry->zone.kind;
  const int dimensions = setup->model.dimensions;
  if (kind == ZONE_INLET) return resolve_inlet(document, setup, entry);
  if (kind == ZONE_SECTION) return resolve_section(document, entry, dimensions);
  TRY(check_corners(document, entry, dimensions, -1));
  if (kind == ZONE_OUTLET) return resolve_outlet(document, setup, entry);
  return kind == ZONE_DAMPING ? resolve_damping(document, entry) : SPUME_OK;
}

/* The entry of a zone, given how many of its kind come before it. */
static zone_entry *entry_of(const case_draft *draft, const zone_spec *zone, size_t earlier) {
  if (zone->kind == ZONE_INLET) return &((shape_entry *)draft->shapes.entries)[zone->inlet.shape].inlet;
  return (zone_entry *)draft->zones[zone->kind].entries + earlier;
}

static spume_status add_zone(const case_document *document, zone_entry *entry, zone_kind kind, simulation_case *setup) {
  entry->zone.kind = kind;
  const spume_status status = resolve_zone(document, entry, setup);
  setup->zones = heap_resize(setup->zones, setup->zone_count + 1, sizeof *setup->zones);
  zone_spec *zone = &setup->zones[setup->zone_count++];
  *zone = entry->zone;
  zone->name = heap_copy_text(entry->head.name);
  return status;
}

spume_status resolve_zones(const case_document *document, case_draft *draft) {
  simulation_case *setup = &draft->setup;
  shape_entry *shapes = draft->shapes.entries;
  for (size_t index = 0; index < draft->shapes.count; index++) {
    if (shapes[index].shape.role != ROLE_INLET) continue;
    zone_entry *entry = &shapes[index].inlet;
    entry->head = shapes[index].head;
    entry->zone.inlet.shape = index;
    if (setup->zone_count == MAX_ZONES) return REFUSE_KEY("role", "a case may have %d inlets. Merge some", MAX_ZONES);
    TRY(add_zone(document, entry, ZONE_INLET, setup));
  }
  for (zone_kind kind = ZONE_OUTLET; kind < ZONE_KINDS; kind++)
    for (size_t index = 0; index < draft->zones[kind].count; index++)
      TRY(add_zone(document, (zone_entry *)draft->zones[kind].entries + index, kind, setup));
  return SPUME_OK;
}

/* The height of the fluid that starts in the zone or, if it starts dry, of all the fluid. */
static double depth_in(const scene_geometry *geometry, const zone_spec *zone, bool counts_all) {
  double bottom = INFINITY, top = -INFINITY;
  for (const shape_spec *shape = geometry->shapes; shape < geometry->shapes + geometry->shape_count; shape++) {
    if (shape->role != ROLE_FLUID) continue;
    double min[3], max[3];
    shape_nominal_bounds(shape, geometry->dimensions, min, max);
    bool meets = true;
    for (int axis = 0; axis < geometry->dimensions - 1; axis++)
      meets &= min[axis] < zone->max[axis] && max[axis] > zone->min[axis];
    if (meets || counts_all) bottom = fmin(bottom, min[2]), top = fmax(top, max[2]);
  }
  return top > bottom || counts_all ? top - bottom : depth_in(geometry, zone, true);
}

/* With no gravity, the only waves are those of sound. */
static double default_strength(const simulation_case *setup, const zone_spec *zone) {
  const double speed = sqrt(fabs(setup->model.gravity[2]) * depth_in(&setup->geometry, zone, false));
  return DAMPING_STRENGTH * (speed > 0 ? speed : model_sound_speed(&setup->model)) / zone->damping.length;
}

static spume_status check_place(const case_document *document, const zone_entry *entry, const simulation_case *setup) {
  const zone_spec *zone = &entry->zone;
  for (int axis = 0; axis < 3; axis += setup->model.dimensions == 2 ? 2 : 1) {
    const bool may_lie_on_face = zone->kind == ZONE_SECTION && axis == zone->axis && setup->model.periodic[axis];
    const double slack = may_lie_on_face ? setup->model.deltap / 2 : 0;
    if (zone->max[axis] <= setup->domain_min[axis] - slack || zone->min[axis] >= setup->domain_max[axis] + slack)
      return REFUSE_KEY(
          NULL, "this spans %c = %.10g to %.10g, outside the domain, %.10g to %.10g. Move it, or enlarge the domain",
          'x' + axis, zone->min[axis], zone->max[axis], setup->domain_min[axis], setup->domain_max[axis]);
  }
  return SPUME_OK;
}

/* An inlet must lie whole within a period, and an outlet's far face within the domain, or particles would be lost. */
static spume_status check_opening(const case_document *document, const zone_entry *entry,
                                  const simulation_case *setup) {
  const zone_spec *zone = &entry->zone;
  const double slack = 0.499 * setup->model.deltap;
  if (setup->model.periodic[zone->axis])
    return REFUSE_KEY("direction",
                      "%c is periodic, so nothing enters or leaves along it. Remove it from domain.periodic",
                      'x' + zone->axis);
  for (int axis = 0; axis < 3; axis++) {
    const bool is_inlet = zone->kind == ZONE_INLET, is_along = axis == zone->axis;
    const bool low_counts = is_inlet ? setup->model.periodic[axis] : is_along && zone->sign < 0;
    const bool high_counts = is_inlet ? setup->model.periodic[axis] : is_along && zone->sign > 0;
    if ((low_counts && zone->min[axis] < setup->domain_min[axis] - (is_inlet ? slack : 0)) ||
        (high_counts && zone->max[axis] > setup->domain_max[axis] + (is_inlet ? slack : 0)))
      return REFUSE_KEY(NULL, "this spans %c = %.10g to %.10g, but the domain only %.10g to %.10g. Keep it inside",
                        'x' + axis, zone->min[axis], zone->max[axis], setup->domain_min[axis], setup->domain_max[axis]);
  }
  for (const zone_spec *inlet = setup->zones; zone->kind == ZONE_OUTLET && inlet->kind == ZONE_INLET; inlet++) {
    bool meets = true;
    for (int axis = 0; axis < 3; axis += setup->model.dimensions == 2 ? 2 : 1)
      meets &= inlet->min[axis] + slack < zone->max[axis] && inlet->max[axis] - slack > zone->min[axis];
    if (meets) return REFUSE_KEY(NULL, "this overlaps the inlet \"%s\". Move one of them", inlet->name);
  }
  return SPUME_OK;
}

spume_status resolve_zone_places(const case_document *document, case_draft *draft) {
  simulation_case *setup = &draft->setup;
  size_t taken[ZONE_KINDS] = {0};
  for (zone_spec *zone = setup->zones; zone < setup->zones + setup->zone_count; zone++) {
    zone_entry *entry = entry_of(draft, zone, taken[zone->kind]++);
    TRY(check_place(document, entry, setup));
    if (zone_is_opening(zone)) TRY(check_opening(document, entry, setup));
    if (zone->kind == ZONE_DAMPING && isnan(zone->damping.strength))
      zone->damping.strength = entry->zone.damping.strength = default_strength(setup, zone);
  }
  return SPUME_OK;
}
