/* Inlets and outlets: what drives them, and an inlet's sites. */
#include "case/resolve.h"
#include "case/rows.h"
#include "geometry/lattice/walk.h"

static const double MAX_INLET_SITES = 1e9;

/* `rows` are those of two numbers and then of their tables, of which the entry must have one. */
static spume_status resolve_drive(const case_document *document, simulation_case *setup, zone_entry *entry,
                                  const key_spec *rows, bool *is_first) {
  zone_spec *zone = &entry->zone;
  zone->axis = entry->direction / 2;
  zone->sign = entry->direction % 2 ? 1 : -1;
  if (zone->axis == 1 && setup->model.dimensions == 2)
    return REFUSE_KEY("direction", "a 2D case has no y. Its axes are x and z");
  int given = -1;
  for (int k = 0; k < 4; k++) {
    if (k < 2 ? isnan(entry->values[k]) : !entry->tables[k - 2].path) continue;
    if (given >= 0) return REFUSE_KEY(rows[k].name, "this key does not go with %s. Remove one", rows[given].name);
    given = k;
  }
  if (given < 0)
    return REFUSE_KEY(NULL, "nothing sets the flow here. Add %s, %s, %s or %s", rows[0].name, rows[1].name,
                      rows[2].name, rows[3].name);
  *is_first = given % 2 == 0;
  if (given >= 2)
    return resolve_zone_table(document, setup, entry, &rows[given - 2], rows[given].name,
                              entry->tables[given - 2].path);
  const char *idle = entry->column              ? "column"
                     : isnan(entry->time_shift) ? layout_stated_key(&entry->layout)
                                                : "time_shift";
  if (idle) return REFUSE_KEY(idle, "this has no effect without a table. Remove it");
  zone->setting.value = entry->values[given];
  return SPUME_OK;
}

/* The fluid beside it must find a full kernel. */
static spume_status check_depth(const case_document *document, const zone_entry *entry, double least) {
  const zone_spec *zone = &entry->zone;
  const double depth = zone->max[zone->axis] - zone->min[zone->axis];
  if (depth >= least * (1 - 1e-6)) return SPUME_OK;
  return REFUSE_KEY(
      NULL,
      "this is %.6g m long in the direction of flow, and must cover the kernel's radius. Make it at least "
      "%.6g m, or use a finer deltap",
      depth, least);
}

spume_status resolve_outlet(const case_document *document, simulation_case *setup, zone_entry *entry) {
  TRY(resolve_drive(document, setup, entry, schema_find(OUTLET_KEYS, "level"), &entry->zone.has_level));
  return check_depth(document, entry, model_list_cutoff(&setup->model));
}

typedef struct {
  size_t shape;
  uint64_t count;
  site_box bounds;
} site_census;

static void count_sites(void *context, const column_patch *patch) {
  site_census *census = context;
  for (const site_span *span = patch->spans; span < patch->spans + patch->span_count; span++) {
    if (span->shape != census->shape) continue;
    const site_box box = {{patch->first[0], patch->first[1], span->first}, {patch->end[0], patch->end[1], span->end}};
    site_box_add(&census->bounds, &box);
    census->count += (uint64_t)site_box_sites(&box);
  }
}

static spume_status find_sites(const case_document *document, zone_entry *entry, const scene_geometry *geometry,
                               const scene_sites *scene) {
  zone_spec *zone = &entry->zone;
  const site_box *bounds = &scene->shapes[zone->inlet.shape].bounds;
  if (site_box_sites(bounds) > MAX_INLET_SITES)
    return REFUSE_KEY(NULL, "this inlet's bounds hold over %g sites. Make it shorter, or use a coarser deltap",
                      MAX_INLET_SITES);
  site_census whole = {.shape = zone->inlet.shape}, rear = whole;
  scene_sites_visit(scene, bounds, count_sites, &whole);
  if (whole.count == 0)
    return REFUSE_KEY(
        NULL, "this inlet gets no particle. List it after the shapes that take its space, or use a finer deltap");
  zone->inlet.rear = whole.bounds;
  const int64_t first = whole.bounds.first[zone->axis], end = whole.bounds.end[zone->axis];
  zone->inlet.rear.first[zone->axis] = zone->sign > 0 ? first : end - 1;
  zone->inlet.rear.end[zone->axis] = zone->inlet.rear.first[zone->axis] + 1;
  scene_sites_visit(scene, &zone->inlet.rear, count_sites, &rear);
  zone->inlet.layer_sites = rear.count;
  for (int axis = 0; axis < 3; axis += geometry->dimensions == 2 ? 2 : 1) {
    zone->min[axis] = geometry->origin[axis] + (double)whole.bounds.first[axis] * geometry->deltap;
    zone->max[axis] = geometry->origin[axis] + (double)whole.bounds.end[axis] * geometry->deltap;
  }
  if (whole.count == rear.count * (uint64_t)(end - first)) return SPUME_OK;
  return REFUSE_KEY(NULL, "this inlet's section changes along the direction of flow. List it after the shapes that cut "
                          "into it, or move it clear of them");
}

static spume_status check_form(const case_document *document, const zone_entry *entry, const shape_spec *shape,
                               double deltap) {
  if (!entry->head.name) return REFUSE_KEY(NULL, "an inlet needs a name, for its column in flows.csv. Add one");
  if (shape->kind != SHAPE_BOX && shape->kind != SHAPE_CYLINDER)
    return REFUSE_KEY("shape", "an inlet is a \"box\" or a \"cylinder\". Use one of those");
  bool is_askew = shape->is_rotated;
  for (int axis = 0; axis < 3 && shape->kind == SHAPE_CYLINDER; axis++)
    is_askew |= axis != entry->zone.axis && fabs(shape->top[axis] - shape->base[axis]) > SITE_TOLERANCE * deltap;
  return is_askew ? REFUSE_KEY("direction", "an inlet must lie along its direction, and this one is askew. Align it")
                  : SPUME_OK;
}

spume_status resolve_inlet(const case_document *document, simulation_case *setup, zone_entry *entry) {
  scene_geometry *geometry = &setup->geometry;
  zone_spec *zone = &entry->zone;
  shape_spec *shape = &geometry->shapes[zone->inlet.shape];
  const double deltap = geometry->deltap, reach = model_list_cutoff(&setup->model);
  bool has_velocity = false;
  TRY(resolve_drive(document, setup, entry, schema_find(SHAPE_KEYS, "discharge") - 1, &has_velocity));
  TRY(check_form(document, entry, shape, deltap));
  scene_sites scene = scene_sites_make(geometry);
  const spume_status status = find_sites(document, entry, geometry, &scene);
  scene_sites_release(&scene);
  TRY(status);
  TRY(check_depth(document, entry, ceil(reach / deltap - SITE_TOLERANCE) * deltap));
  zone->inlet.to_speed =
      has_velocity ? 1 : 1 / ((double)zone->inlet.layer_sites * pow(deltap, geometry->dimensions - 1));
  shape->velocity[zone->axis] = zone->sign * zone_inlet_speed(zone, 0) + 0.0;
  const double fastest = zone->inlet.to_speed * zone_setting_greatest(&zone->setting);
  if (fastest <= MAX_SPEED) return SPUME_OK;
  return REFUSE_KEY("discharge", "this takes %g m/s through the inlet. Check that it is in m^3/s, or widen the inlet",
                    fastest);
}
