#include "case/sections/output.h"

#include "base/heap.h"
#include "case/sections/bodies.h"
#include "case/sections/rows.h"

#include <libconfig.h>
#include <string.h>

#define FRAME_KEY(BIT, key, ...) key,
static const char *const FRAME_KEYS[] = {FRAME_ARRAYS(FRAME_KEY, FRAME_SKIP) NULL};

const key_spec OUTPUT_KEYS[] = {
    {"frames_every", KEY_NUMBER, SETUP(frames_every), "the time between frames, s", DERIVED, MAY_CHANGE, AN_INTERVAL},
    {"series_every", KEY_NUMBER, SETUP(series_every), "the time between rows, s", DERIVED, AN_INTERVAL},
    {"fields", KEY_FIELDS, offsetof(parsed_case, fields), "the arrays in a frame", DERIVED, MAY_CHANGE,
     .choices = FRAME_KEYS},
    {"extra_fields", KEY_FIELDS, offsetof(parsed_case, extra_fields), "arrays to add to those", .is_folded = true,
     .choices = FRAME_KEYS},
    {"dissipation", KEY_BOOLEAN, SETUP(sums_dissipation), .help = "whether the series have the dissipated power"},
    {"walls", KEY_CHOICE, SETUP(frame_walls), "when walls are written", MAY_CHANGE,
     .choices = WORDS("always", "never", "once")},
    {"compression", KEY_INTEGER, SETUP(frame_compression), "the frames' deflate level", MAY_CHANGE, RANGE(0, 9)},
    {"partitions", KEY_INTEGER, SETUP(frame_partitions), "the partitions of a frame", MAY_CHANGE, RANGE(0, 65536)},
    {0}};

const key_spec ALLOW_KEYS[] = {
    {"water_loss", KEY_BOOLEAN, SETUP(allows_water_loss), .help = "whether much water may leave through no outlet"},
    {"fast_flow", KEY_BOOLEAN, SETUP(allows_fast_flow), .help = "whether the flow may stay near the sound speed"},
    {0}};

#define POSITION offsetof(sensor_entry, position)
#define MOUNT_ROW                                                                                                      \
  { "on", KEY_NAME, offsetof(sensor_entry, mount), .help = "the body that it moves with" }

const key_spec GAUGE_KEYS[] = {{"name", KEY_NAME, NAME, "the column in gauges.csv", REQUIRED},
                               {"position", KEY_HORIZONTAL, POSITION, "where the wire stands, m", REQUIRED, ANYWHERE},
                               MOUNT_ROW,
                               {0}};

const key_spec PROBE_KEYS[] = {{"name", KEY_NAME, NAME, "the columns in probes.csv", REQUIRED},
                               {"position", KEY_VECTOR, POSITION, "the point to sample, m", REQUIRED, ANYWHERE},
                               MOUNT_ROW,
                               {0}};

static spume_status place_sensors(const simulation_case *setup, const entry_list *list, int axes, sensor_spec **sensors,
                                  size_t *count) {
  *sensors = heap_allocate(list->count, sizeof **sensors);
  const sensor_entry *entries = list->entries;
  for (const sensor_entry *entry = entries; *count < list->count; entry++) {
    for (int axis = 0; axis < axes; axis++)
      if (entry->position[axis] < setup->domain_min[axis] || entry->position[axis] > setup->domain_max[axis])
        return REFUSE_KEY("position",
                          "%c = %.10g is outside the domain, %.10g to %.10g. Move the sensor, or enlarge the domain",
                          'x' + axis, entry->position[axis], setup->domain_min[axis], setup->domain_max[axis]);
    sensor_spec *sensor = &(*sensors)[(*count)++];
    sensor->name = heap_copy_text(entry->head.name);
    memcpy(sensor->position, entry->position, sizeof sensor->position);
    sensor->is_mounted = entry->mount;
    if (entry->mount) TRY(case_find_body(setup, entry->head.setting, "on", entry->mount, &sensor->body));
  }
  return SPUME_OK;
}

static void resolve_fields(const spume_options *options, parsed_case *parsed) {
  simulation_case *setup = &parsed->setup;
  if (parsed->fields == (unsigned)UNRESOLVED)
    parsed->fields = FRAME_DEFAULTS | (setup->model.fluid_count > 1 ? FRAME_FLUID : 0);
  parsed->fields |= parsed->extra_fields;
  setup->omitted_fields = FRAME_DEFAULTS & ~parsed->fields;
  setup->added_fields = parsed->fields & ~FRAME_DEFAULTS;
  if (options->debug & DEBUG_NEIGHBORS) setup->added_fields |= FRAME_NEIGHBORS;
  if (options->debug & DEBUG_FORCES) setup->added_fields |= FRAME_FORCES;
}

static const config_setting_t *dissipation_setting(const config_setting_t *root) {
  const config_setting_t *output = setting_member(root, "output");
  return output ? setting_member(output, "dissipation") : NULL;
}

/* A resumed run keeps what it began with, and so its columns. */
static bool dissipation_by_default(const simulation_case *setup, const earlier_run *earlier) {
  if (earlier->text && !earlier->is_replaced) {
    case_document document = {0};
    const bool is_readable = document_open(earlier->origin, earlier->text, &document) == SPUME_OK;
    const config_setting_t *stated = is_readable ? dissipation_setting(document.root) : NULL;
    const char *word = stated ? config_setting_get_string(stated) : NULL;
    const bool was_summed = word && strcmp(word, "true") == 0;
    document_release(&document);
    return was_summed;
  }
  for (size_t b = 0; b < setup->body_count; b++)
    if (setup->bodies[b].is_floating) return setup->model.scheme == SCHEME_STANDARD;
  return false;
}

static spume_status resolve_dissipation(const spume_options *options, parsed_case *parsed) {
  simulation_case *setup = &parsed->setup;
  const config_setting_t *stated = dissipation_setting(parsed->root);
  if (!stated) setup->sums_dissipation = dissipation_by_default(setup, &options->earlier);
  if (!stated || !setup->sums_dissipation || setup->model.scheme == SCHEME_STANDARD) return SPUME_OK;
  return setting_fail(stated, NULL,
                      "the classic scheme does not sum its dissipation. Remove this setting, or use "
                      "the standard scheme");
}

spume_status resolve_output(parsed_case *parsed, const spume_options *options) {
  simulation_case *setup = &parsed->setup;
  const double end = parsed_end_time(parsed); /* so that a run resumed with a later --tend samples as it did before */
  if (isnan(setup->frames_every)) setup->frames_every = end / 50;
  if (isnan(setup->series_every)) setup->series_every = end / 1000;
  resolve_fields(options, parsed);
  TRY(resolve_dissipation(options, parsed));
  const sensor_entry *gauges = parsed->gauges.entries;
  for (size_t index = 0; index < parsed->gauges.count; index++)
    if (strcmp(gauges[index].head.name, "time") == 0)
      return setting_fail(gauges[index].head.setting, "name",
                          "\"time\" is the first column of gauges.csv. Choose another name");
  TRY(place_sensors(setup, &parsed->gauges, 2, &setup->gauges, &setup->gauge_count));
  return place_sensors(setup, &parsed->probes, 3, &setup->probes, &setup->probe_count);
}
