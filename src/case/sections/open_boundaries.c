#include "case/sections/open_boundaries.h"

#include "base/heap.h"
#include "base/vector.h"
#include "case/sections/rows.h"
#include "case/sections/table_key.h"
#include "geometry/lattice/walk.h"

#include <math.h>

#define ZONE(field) offsetof(zone_entry, field)
#define CORNERS                                                                                                        \
  {"min", KEY_VECTOR, ZONE(zone.min), "the lowest corner, m", REQUIRED, ANYWHERE}, {                                   \
    "max", KEY_VECTOR, ZONE(zone.max), "the highest corner, m", REQUIRED, ANYWHERE                                     \
  }

const key_spec INLET_KEYS[] = {
    {"direction", KEY_CHOICE, SHAPE(inlet.direction), "that of the flow, such as \"x+\"", REQUIRED, .choices = FACES,
     FOR_ROLE(ROLE_INLET)},
    {"velocity", KEY_NUMBER, SHAPE(inlet.values[0]), "the speed of the inflow, m/s", OPTIONAL, RANGE(0, MAX_SPEED),
     FOR_ROLE(ROLE_INLET)},
    {"discharge", KEY_NUMBER, SHAPE(inlet.values[1]), "the inflow, m^3/s", OPTIONAL, RANGE(0, 1e15),
     FOR_ROLE(ROLE_INLET)},
    {"velocity_table", KEY_FILE, SHAPE(inlet.tables[0]), "the speed over time", .max = MAX_TABLE_BYTES,
     FOR_ROLE(ROLE_INLET)},
    {"discharge_table", KEY_FILE, SHAPE(inlet.tables[1]), "the inflow over time", .max = MAX_TABLE_BYTES,
     FOR_ROLE(ROLE_INLET)},
    {TABLE_COLUMN(SHAPE(inlet.column)), FOR_ROLE(ROLE_INLET)},
    {TIME_SHIFT(SHAPE(inlet.time_shift)), FOR_ROLE(ROLE_INLET)},
    LAYOUT_KEYS(SHAPE(inlet.layout), FOR_ROLE(ROLE_INLET)),
    {"ramp", KEY_NUMBER, SHAPE(inlet.zone.inlet.ramp), "the time to start up in, s", AN_INTERVAL, FOR_ROLE(ROLE_INLET)},
    {"room", KEY_NUMBER, SHAPE(inlet.zone.inlet.room), "the volume to plan memory for, m^3", OPTIONAL, MAY_CHANGE,
     RANGE(0, 1e27), FOR_ROLE(ROLE_INLET)},
    {0}};

const key_spec OUTLET_KEYS[] = {
    {"name", KEY_NAME, NAME, "the column in flows.csv", REQUIRED},
    CORNERS,
    {"direction", KEY_CHOICE, ZONE(direction), "that of the flow, such as \"x+\"", REQUIRED, .choices = FACES},
    {"level", KEY_NUMBER, ZONE(values[0]), "the z of the water's surface, m", OPTIONAL, ANYWHERE},
    {"pressure", KEY_NUMBER, ZONE(values[1]), "a uniform pressure, Pa", OPTIONAL, RANGE(0, 1e15)},
    {"level_table", KEY_FILE, ZONE(tables[0]), "the level over time", .max = MAX_TABLE_BYTES},
    {"pressure_table", KEY_FILE, ZONE(tables[1]), "the pressure over time", .max = MAX_TABLE_BYTES},
    {TABLE_COLUMN(ZONE(column))},
    {TIME_SHIFT(ZONE(time_shift))},
    LAYOUT_KEYS(ZONE(layout), ),
    {0}};

const key_spec FLOW_SENSOR_KEYS[] = {{"name", KEY_NAME, NAME, "the column in flows.csv", REQUIRED}, CORNERS, {0}};

const key_spec DAMPING_KEYS[] = {
    {"name", KEY_NAME, NAME, .help = "what --set calls the zone"},
    CORNERS,
    {"direction", KEY_SUBSET, ZONE(zone.damping.sides), "the way in which the damping grows, such as \"x+\"", REQUIRED,
     .choices = FACES},
    {"length", KEY_NUMBER, ZONE(zone.damping.length), "over which it grows, m", DERIVED, RANGE(1e-9, 1e10)},
    {"strength", KEY_NUMBER, ZONE(zone.damping.strength), "the rate that it reaches, 1/s", DERIVED, RANGE(1e-9, 1e12)},
    {0}};

/* ---- The table of an inlet or an outlet ---- */

/* What a heading may call each number, and the words that can mean nothing else. */
static const struct condition {
  const char *name;
  quantity quantity;
  const char *words, *own_names;
} CONDITIONS[] = {{"velocity", QUANTITY_SPEED, "velocity speed vel u v", "velocity speed"},
                  {"discharge", QUANTITY_DISCHARGE, "discharge q flow inflow flowrate", "discharge q"},
                  {"level", QUANTITY_LENGTH, "level stage elevation tide tailwater wl wse eta z h", "level waterlevel"},
                  {"pressure", QUANTITY_PRESSURE, "pressure p", "pressure p"}};

typedef struct {
  const struct condition *condition;
  quantity quantity;
  const char *column; /* as the case gives it; NULL if it does not */
} wanted_column;

/* A fitting name counts for more than a fitting unit, and that for more than holding numbers. */
static int rank_column(const table_file *file, size_t column, const wanted_column *wanted) {
  const heading_parts parts = heading_read(delimited_heading(&file->reader, column), wanted->quantity);
  const bool is_named = span_has_word(span_of(parts.name.text), wanted->condition->words);
  if (column == file->time) return 0;
  if (parts.verdict == UNIT_UNSUITABLE) return table_file_has_values(file, column);
  if (table_file_has_values(file, column)) return is_named ? 5 : parts.verdict == UNIT_FITS ? 4 : 2;
  return heading_is(&parts, wanted->condition->words) || parts.verdict == UNIT_FITS ? 3 : 0;
}

static spume_status find_column(const table_key *use, const table_file *file, const wanted_column *wanted,
                                size_t *found) {
  const delimited_reader *reader = &file->reader;
  const char *name = wanted->condition->name;
  int best = 0, equals = 0;
  for (size_t column = reader->preamble.first; column < reader->preamble.width; column++) {
    const int rank = rank_column(file, column, wanted);
    if (rank > best) best = rank, equals = 0, *found = column;
    equals += rank == best;
  }
  const heading_parts time = heading_read(delimited_heading(reader, file->time), wanted->quantity);
  if (heading_is(&time, wanted->condition->own_names))
    return REFUSE_TABLE("no column is the time; %s. Head one \"time\"" HEADER_ADVICE,
                        delimited_list_columns(reader).text);
  if (best == 0)
    return REFUSE_TABLE("no column beside the time holds numbers; %s. Add one for the %s",
                        delimited_list_columns(reader).text, name);
  if (equals > 1)
    return REFUSE_TABLE("more than one column could be the %s; %s. Choose one by its heading or number, as in column = "
                        "%zu;",
                        name, delimited_list_columns(reader).text, *found - reader->preamble.first + 1);
  const text_span heading = delimited_heading(reader, *found);
  const heading_parts parts = heading_read(heading, wanted->quantity);
  const struct condition *other = &CONDITIONS[(wanted->condition - CONDITIONS) ^ 1];
  if (parts.verdict != UNIT_UNSTATED || !heading_is(&parts, other->own_names)) return SPUME_OK;
  return REFUSE_TABLE("its column is headed \"%.*s\". Use %s_table, or head it \"%s\"" HEADER_ADVICE, EXCERPT(heading),
                      other->name, name);
}

static spume_status choose_column(table_key *use, const table_file *file, const void *context) {
  const wanted_column *wanted = context;
  use->count = 1;
  use->columns[0] = (delimited_column){.quantity = wanted->quantity};
  if (!wanted->column) return find_column(use, file, wanted, &use->columns[0].index);
  if (table_file_find(file, wanted->column, wanted->quantity, &use->columns[0].index) == SPUME_OK) return SPUME_OK;
  return setting_fail(use->group, "column", "%s", status_message());
}

/* The file that `key` names holds what the key `number` would. */
static spume_status resolve_zone_table(simulation_case *setup, zone_entry *entry, const key_spec *number,
                                       const char *key, const char *path) {
  wanted_column wanted = {.condition = CONDITIONS, .column = entry->column};
  while (wanted.condition < CONDITIONS + COUNT_OF(CONDITIONS) - 1 && strcmp(wanted.condition->name, number->name) != 0)
    wanted.condition++;
  const bool is_per_width = wanted.condition->quantity == QUANTITY_DISCHARGE && setup->model.dimensions == 2;
  wanted.quantity = is_per_width ? QUANTITY_DISCHARGE_2D : wanted.condition->quantity;
  table_key use = {setup, entry->head.setting, key, path, .time_shift = entry->time_shift, .layout = &entry->layout};
  TRY(table_key_read(&use, choose_column, &wanted, &entry->zone.setting.table));
  return table_key_check_range(&use, &entry->zone.setting.table, number);
}

/* ---- Inlets and outlets ---- */

static const double MAX_INLET_SITES = 1e9;

/* `rows` are those of two numbers and then of their tables, of which the entry must have one. */
static spume_status resolve_condition(simulation_case *setup, zone_entry *entry, const key_spec *rows, bool *is_first) {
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
    return resolve_zone_table(setup, entry, &rows[given - 2], rows[given].name, entry->tables[given - 2].path);
  const char *unused = entry->column              ? "column"
                       : isnan(entry->time_shift) ? layout_stated_key(&entry->layout)
                                                  : "time_shift";
  if (unused) return REFUSE_KEY(unused, "this has no effect without a table. Remove it");
  zone->setting.value = entry->values[given];
  return SPUME_OK;
}

/* The fluid beside it must find a full kernel. */
static spume_status check_depth(const zone_entry *entry, double least) {
  const zone_spec *zone = &entry->zone;
  const double depth = zone->max[zone->axis] - zone->min[zone->axis];
  if (depth >= least * (1 - 1e-6)) return SPUME_OK;
  return REFUSE_KEY(
      NULL,
      "this is %.6g m long in the direction of flow, and must cover the kernel's radius. Make it at least "
      "%.6g m, or use a finer deltap",
      depth, least);
}

static spume_status resolve_outlet(simulation_case *setup, zone_entry *entry) {
  TRY(resolve_condition(setup, entry, schema_find(OUTLET_KEYS, "level"), &entry->zone.has_level));
  return check_depth(entry, model_list_cutoff(&setup->model));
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

static spume_status find_sites(zone_entry *entry, const scene_geometry *geometry, const scene_sites *scene) {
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

static spume_status check_form(const zone_entry *entry, const shape_spec *shape, double deltap) {
  if (!entry->head.name) return REFUSE_KEY(NULL, "an inlet needs a name, for its column in flows.csv. Add one");
  if (shape->kind != SHAPE_BOX && shape->kind != SHAPE_CYLINDER)
    return REFUSE_KEY("shape", "an inlet is a \"box\" or a \"cylinder\". Use one of those");
  bool is_askew = shape->is_rotated;
  for (int axis = 0; axis < 3 && shape->kind == SHAPE_CYLINDER; axis++)
    is_askew |= axis != entry->zone.axis && fabs(shape->top[axis] - shape->base[axis]) > SITE_TOLERANCE * deltap;
  return is_askew ? REFUSE_KEY("direction", "an inlet must lie along its direction, and this one is askew. Align it")
                  : SPUME_OK;
}

static spume_status resolve_inlet(simulation_case *setup, zone_entry *entry) {
  scene_geometry *geometry = &setup->geometry;
  zone_spec *zone = &entry->zone;
  shape_spec *shape = &geometry->shapes[zone->inlet.shape];
  const double deltap = geometry->deltap, cutoff = model_list_cutoff(&setup->model);
  bool has_velocity = false;
  TRY(resolve_condition(setup, entry, schema_find(INLET_KEYS, "velocity"), &has_velocity));
  TRY(check_form(entry, shape, deltap));
  scene_sites scene = scene_sites_make(geometry);
  const spume_status status = find_sites(entry, geometry, &scene);
  scene_sites_release(&scene);
  TRY(status);
  TRY(check_depth(entry, ceil(cutoff / deltap - SITE_TOLERANCE) * deltap));
  zone->inlet.to_speed =
      has_velocity ? 1 : 1 / ((double)zone->inlet.layer_sites * pow(deltap, geometry->dimensions - 1));
  shape->velocity[zone->axis] = zone->sign * zone_inlet_speed(zone, 0) + 0.0;
  const double fastest = zone->inlet.to_speed * zone_setting_greatest(&zone->setting);
  if (fastest <= MAX_SPEED) return SPUME_OK;
  return REFUSE_KEY("discharge", "this takes %g m/s through the inlet. Check that it is in m^3/s, or widen the inlet",
                    fastest);
}

/* ---- Every kind of zone ---- */

/* The strength in units of wave speed over length. Less lets waves come back from the end, and more from the front. */
static const double DAMPING_STRENGTH = 12;

static spume_status check_corners(const zone_entry *entry, int dimensions, int flat_axis) {
  const zone_spec *zone = &entry->zone;
  for (int axis = 0; axis < 3; axis += dimensions == 2 ? 2 : 1)
    if (zone->max[axis] <= zone->min[axis] && axis != flat_axis)
      return REFUSE_KEY("max", "%c is %.10g, and must be greater than that of min, %.10g", 'x' + axis, zone->max[axis],
                        zone->min[axis]);
  return SPUME_OK;
}

static spume_status resolve_damping(zone_entry *entry) {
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

static spume_status resolve_section(zone_entry *entry, int dimensions) {
  zone_spec *zone = &entry->zone;
  int flat_axes = 0;
  for (int axis = 0; axis < 3; axis += dimensions == 2 ? 2 : 1)
    if (zone->min[axis] == zone->max[axis]) zone->axis = axis, flat_axes++;
  zone->sign = 1;
  if (flat_axes == 1) return check_corners(entry, dimensions, zone->axis);
  return REFUSE_KEY("max", "a section is flat. Give min and max the same value along one axis, and only one");
}

static spume_status resolve_zone(zone_entry *entry, simulation_case *setup) {
  const zone_kind kind = entry->zone.kind;
  const int dimensions = setup->model.dimensions;
  if (kind == ZONE_INLET) return resolve_inlet(setup, entry);
  if (kind == ZONE_SECTION) return resolve_section(entry, dimensions);
  TRY(check_corners(entry, dimensions, -1));
  if (kind == ZONE_OUTLET) return resolve_outlet(setup, entry);
  return kind == ZONE_DAMPING ? resolve_damping(entry) : SPUME_OK;
}

/* The entry of a zone, given how many of its kind come before it. */
static zone_entry *entry_of(const parsed_case *parsed, const zone_spec *zone, size_t earlier) {
  if (zone->kind == ZONE_INLET) return &parsed->shapes[zone->inlet.shape].inlet;
  return (zone_entry *)parsed->zones[zone->kind].entries + earlier;
}

static spume_status add_zone(zone_entry *entry, zone_kind kind, simulation_case *setup) {
  entry->zone.kind = kind;
  const spume_status status = resolve_zone(entry, setup);
  setup->zones = heap_resize(setup->zones, setup->zone_count + 1, sizeof *setup->zones);
  zone_spec *zone = &setup->zones[setup->zone_count++];
  *zone = entry->zone;
  zone->name = heap_copy_text(entry->head.name);
  return status;
}

spume_status resolve_zones(parsed_case *parsed) {
  simulation_case *setup = &parsed->setup;
  for (size_t index = 0; index < parsed->shape_count; index++) {
    if (parsed->shapes[index].shape.role != ROLE_INLET) continue;
    zone_entry *entry = &parsed->shapes[index].inlet;
    entry->head = parsed->shapes[index].head;
    entry->zone.inlet.shape = index;
    if (setup->zone_count == MAX_ZONES) return REFUSE_KEY("role", "a case may have %d inlets. Merge some", MAX_ZONES);
    TRY(add_zone(entry, ZONE_INLET, setup));
  }
  for (zone_kind kind = ZONE_OUTLET; kind < ZONE_KINDS; kind++)
    for (size_t index = 0; index < parsed->zones[kind].count; index++)
      TRY(add_zone((zone_entry *)parsed->zones[kind].entries + index, kind, setup));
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

static spume_status check_place(const zone_entry *entry, const simulation_case *setup) {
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
static spume_status check_open_boundary(const zone_entry *entry, const simulation_case *setup) {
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

spume_status resolve_zone_places(parsed_case *parsed) {
  simulation_case *setup = &parsed->setup;
  size_t taken[ZONE_KINDS] = {0};
  for (zone_spec *zone = setup->zones; zone < setup->zones + setup->zone_count; zone++) {
    zone_entry *entry = entry_of(parsed, zone, taken[zone->kind]++);
    TRY(check_place(entry, setup));
    if (zone_is_open_boundary(zone)) TRY(check_open_boundary(entry, setup));
    if (zone->kind == ZONE_DAMPING && isnan(zone->damping.strength))
      zone->damping.strength = entry->zone.damping.strength = default_strength(setup, zone);
  }
  return SPUME_OK;
}

spume_status check_outlet_pressures(const parsed_case *parsed) {
  const simulation_case *setup = &parsed->setup;
  const fluid_properties *densest = &setup->model.fluids[model_wall_fluid(&setup->model)];
  for (size_t index = 0; index < parsed->zones[ZONE_OUTLET].count; index++) {
    const zone_entry *entry = (const zone_entry *)parsed->zones[ZONE_OUTLET].entries + index;
    const zone_spec *zone = &entry->zone;
    const double setting = zone_setting_greatest(&zone->setting), bottom = fmax(zone->min[2], setup->domain_min[2]);
    const double pressure =
        zone->has_level ? densest->density * vector_length(setup->model.gravity) * (setting - bottom) : setting;
    if (pressure > 0 && model_density_deviation_at(densest, pressure) > 1)
      return REFUSE_KEY(zone->has_level ? "level" : "pressure",
                        "this asks for %.3g Pa, which would more than double the fluid's density. Check the units, "
                        "or raise sound_speed",
                        pressure);
  }
  return SPUME_OK;
}
