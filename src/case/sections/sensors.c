#include "case/sections/sensors.h"

#include "base/heap.h"
#include "case/sections/bodies.h"
#include "case/sections/rows.h"

#include <string.h>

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

static spume_status check_gauge_names(const entry_list *gauges) {
  const sensor_entry *entries = gauges->entries;
  for (size_t index = 0; index < gauges->count; index++)
    if (strcmp(entries[index].head.name, "time") == 0)
      return setting_fail(entries[index].head.setting, "name",
                          "\"time\" is the first column of gauges.csv. Choose another name");
  return SPUME_OK;
}

spume_status resolve_sensors(parsed_case *parsed) {
  simulation_case *setup = &parsed->setup;
  TRY(check_gauge_names(&parsed->gauges));
  TRY(place_sensors(setup, &parsed->gauges, 2, &setup->gauges, &setup->gauge_count));
  return place_sensors(setup, &parsed->probes, 3, &setup->probes, &setup->probe_count);
}
