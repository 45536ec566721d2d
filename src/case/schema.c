#include "case/schema.h"

#include "case/rows.h"

#include <stdlib.h>
#include <string.h>

static const key_spec DOMAIN_KEYS[] = {
    {"periodic", KEY_SUBSET, MODEL(periodic), "the axes that wrap around", .choices = WORDS("x", "y", "z")},
    {"min", KEY_VECTOR, SETUP(domain_min), "the domain's lowest corner, m", DERIVED, ANYWHERE},
    {"max", KEY_VECTOR, SETUP(domain_max), "the domain's highest corner, m", DERIVED, ANYWHERE},
    {0}};

static const key_spec TIME_KEYS[] = {
    {"end", KEY_NUMBER, SETUP(end_time), "the time to stop at, s", REQUIRED, MAY_CHANGE, RANGE(1e-9, 1e9)},
    {"cfl", KEY_NUMBER, MODEL(cfl), "the adaptive step's Courant number", .fallback = 0.3, RANGE(0.001, 1)},
    {"dt", KEY_NUMBER, MODEL(fixed_dt), "a fixed time step, s; 0 adapts", AN_INTERVAL},
    {"integrator", KEY_CHOICE, MODEL(integrator), "the time scheme", .choices = WORDS("predictor-corrector", "verlet")},
    {"repack_steps", KEY_INTEGER, SETUP(repack_steps), "the damped steps before the start", MAY_CHANGE, RANGE(0, 1e7)},
    {0}};

static const key_spec ALLOW_KEYS[] = {
    {"water_loss", KEY_BOOLEAN, SETUP(allows_water_loss), .help = "whether much water may leave through no outlet"},
    {"fast_flow", KEY_BOOLEAN, SETUP(allows_fast_flow), .help = "whether the flow may stay near the sound speed"},
    {0}};

#define CARRIER_ROW                                                                                                    \
  { "on", KEY_NAME, offsetof(sensor_entry, carrier), .help = "the body that it moves with" }

static const key_spec GAUGE_KEYS[] = {{"name", KEY_NAME, NAME, "the column in gauges.csv", REQUIRED},
                                      {"position", KEY_SPOT, POSITION, "where the wire stands, m", REQUIRED, ANYWHERE},
                                      CARRIER_ROW,
                                      {0}};

static const key_spec PROBE_KEYS[] = {{"name", KEY_NAME, NAME, "the columns in probes.csv", REQUIRED},
                                      {"position", KEY_VECTOR, POSITION, "the point to sample, m", REQUIRED, ANYWHERE},
                                      CARRIER_ROW,
                                      {0}};

/* In the order of the FRAME_ bits. */
static const char *const FIELD_NAMES[] = {"pressure",  "velocity", "density", "mass", "type", "id",
                                          "vorticity", "surface",  "fluid",   "rank", NULL};

static const key_spec OUTPUT_KEYS[] = {
    {"frames_every", KEY_NUMBER, SETUP(frames_every), "the time between frames, s", DERIVED, MAY_CHANGE, AN_INTERVAL},
    {"series_every", KEY_NUMBER, SETUP(series_every), "the time between rows, s", DERIVED, AN_INTERVAL},
    {"fields", KEY_FIELDS, offsetof(case_draft, fields), "the arrays in a frame", DERIVED, MAY_CHANGE,
     .choices = FIELD_NAMES},
    {"extra_fields", KEY_FIELDS, offsetof(case_draft, extra_fields), "arrays to add to those", .is_applied = true,
     .choices = FIELD_NAMES},
    {"walls", KEY_CHOICE, SETUP(frame_walls), "when walls are written", MAY_CHANGE,
     .choices = WORDS("always", "never", "once")},
    {"compression", KEY_INTEGER, SETUP(frame_compression), "the frames' deflate level", MAY_CHANGE, RANGE(0, 9)},
    {0}};

/* Read in this order: `dimensions` must come before any vector. */
const key_spec CASE_KEYS[] = {
    {"name", KEY_NAME, SETUP(name), "the name of the run", MAY_CHANGE},
    {"dimensions", KEY_INTEGER, MODEL(dimensions), "2 or 3", .fallback = 3, RANGE(2, 3)},
    {"deltap", KEY_NUMBER, MODEL(deltap), "the particle spacing, m", DERIVED, RANGE(1e-9, 1e6)},
    {"reference_height", KEY_NUMBER, SETUP(reference_height), "the height that --ppH divides, m", RANGE(0, 1e9)},
    {"gravity_table", KEY_FILE, offsetof(case_draft, gravity_table), "gravity over time", .most = MAX_TABLE_BYTES},
    {TIME_SHIFT(offsetof(case_draft, gravity_time_shift))},
    LAYOUT_KEYS(offsetof(case_draft, gravity_layout), ),
    {"gravity", KEY_VECTOR, MODEL(gravity), "the acceleration of gravity, m/s^2", .fallback = -9.81, RANGE(-1e6, 1e6),
     .unless = "gravity_table"},
    {"domain", KEY_GROUP, .members = DOMAIN_KEYS},
    {"time", KEY_GROUP, .members = TIME_KEYS},
    {"fluids", KEY_LIST, offsetof(case_draft, fluids), "the fluids", RANGE(1, MAX_FLUIDS),
     LIST_OF(fluid_entry, FLUID_KEYS)},
    {"sph", KEY_GROUP, .members = SPH_KEYS},
    {"geometry", KEY_LIST, offsetof(case_draft, shapes), "the list of shapes", REQUIRED, RANGE(1, MAX_SHAPES),
     LIST_OF(shape_entry, SHAPE_KEYS)},
    {"outlets", KEY_LIST, offsetof(case_draft, zones[ZONE_OUTLET]), "where fluid leaves", RANGE(0, MAX_ZONES),
     LIST_OF(zone_entry, OUTLET_KEYS)},
    {"damping_zones", KEY_LIST, offsetof(case_draft, zones[ZONE_DAMPING]), "where waves die out", RANGE(0, MAX_ZONES),
     LIST_OF(zone_entry, DAMPING_KEYS)},
    {"moorings", KEY_LIST, offsetof(case_draft, moorings), "the floating bodies' lines", RANGE(0, MAX_MOORINGS),
     LIST_OF(mooring_entry, MOORING_KEYS)},
    {"gauges", KEY_LIST, offsetof(case_draft, gauges), "the wave gauges", RANGE(0, MAX_SENSORS),
     LIST_OF(sensor_entry, GAUGE_KEYS)},
    {"probes", KEY_LIST, offsetof(case_draft, probes), "the point probes", RANGE(0, MAX_SENSORS),
     LIST_OF(sensor_entry, PROBE_KEYS)},
    {"volumes", KEY_LIST, offsetof(case_draft, zones[ZONE_VOLUME]), "boxes to measure the fluid in",
     RANGE(0, MAX_ZONES), LIST_OF(zone_entry, FLOW_SENSOR_KEYS)},
    {"sections", KEY_LIST, offsetof(case_draft, zones[ZONE_SECTION]), "rectangles to measure the discharge through",
     RANGE(0, MAX_ZONES), LIST_OF(zone_entry, FLOW_SENSOR_KEYS)},
    {"output", KEY_GROUP, .members = OUTPUT_KEYS},
    {"allow", KEY_GROUP, MAY_CHANGE, .members = ALLOW_KEYS},
    {0}};

const key_spec *schema_find(const key_spec *keys, const char *name) {
  for (; keys->name; keys++)
    if (word_equal(keys->name, name)) return keys;
  return NULL;
}

bool schema_gives_way(const key_spec *keys, const key_spec *key, const void *record) {
  for (const key_spec *row = keys; key->unless && row->name; row++)
    if (strcmp(row->name, key->unless) == 0 && *(char *const *)((const char *)record + row->offset)) return true;
  return false;
}

bool schema_applies(const key_spec *keys, const key_spec *key, const void *record) {
  if (schema_gives_way(keys, key, record)) return false;
  if (!key->only_if) return true;
  const key_spec *choice = schema_find(keys, key->only_if);
  return schema_applies(keys, choice, record) &&
         key->is_one_of >> *(const int *)((const char *)record + choice->offset) & 1;
}

bool schema_in_range(const key_spec *key, double value) {
  return (value >= key->least && value <= key->most) || (value == 0 && key->allows_zero);
}

const char *schema_axes(const key_spec *key, int dimensions) {
  if (key->type == KEY_ANGLES) return dimensions == 3 ? "xyz" : "y";
  if (key->type == KEY_SPOT) return dimensions == 3 ? "xy" : "x";
  return dimensions == 3 ? "xyz" : "xz";
}

/* Where a key of this exact name lives, when it was typed in another group; NULL if nowhere. */
static const char *home_of(const char *typed) {
  if (schema_find(CASE_KEYS, typed)) return "the top level";
  for (const key_spec *key = CASE_KEYS; key->name; key++)
    if (key->members && schema_find(key->members, typed)) return key->name;
  return NULL;
}

spume_status schema_refuse_key(const key_spec *keys, const char *typed) {
  word_search search = {.typed = typed};
  for (; keys->name; keys++) {
    word_offer(&search, keys->name);
    /* Of the keys whose last word was typed, the first is the likeliest. */
    if (strchr(keys->name, '_') && word_equal(strrchr(keys->name, '_') + 1, typed) && search.distance > 0)
      search = (word_search){typed, keys->name, 0, true};
  }
  const char *home = home_of(typed);
  if (home && search.is_near)
    return status_fail(SPUME_BAD_INPUT, "unknown key \"%s\" here. It belongs in %s; or did you mean \"%s\"?", typed,
                       home, search.nearest);
  if (home) return status_fail(SPUME_BAD_INPUT, "unknown key \"%s\" here. It belongs in %s", typed, home);
  return status_fail(SPUME_BAD_INPUT, "unknown key \"%.60s\". %s", typed,
                     word_guess(&search, "Remove it; case-file.md in the manual lists the keys").text);
}

void schema_release(const key_spec *keys, void *record) {
  for (const key_spec *key = keys; key->name; key++) {
    void *field = (char *)record + key->offset;
    if (key->type == KEY_NAME) free(*(char **)field);
    if (key->type == KEY_FILE) free(((case_file *)field)->path);
    if (key->type == KEY_FORMULA) free(*(formula **)field);
    for (int axis = 0; axis < 3 && key->type == KEY_FORMULAS; axis++) free(((formula **)field)[axis]);
    if (key->type == KEY_GROUP) schema_release(key->members, record);
    if (key->type != KEY_LIST) continue;
    const entry_list *list = field;
    for (size_t index = 0; index < list->count; index++)
      schema_release(key->members, (char *)list->entries + index * key->entry_size);
    free(list->entries);
  }
}
