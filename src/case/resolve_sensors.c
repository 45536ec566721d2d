#include "base/heap.h"
#include "case/bodies.h"
#include "case/resolve.h"

#include <string.h>

static spume_status place_sensors(const case_document *document, const simulation_case *setup, const entry_list *list,
                                  int axes, sensor_spec **sensors, size_t *count) {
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
    sensor->is_mounted = entry->carrier;
    if (entry->carrier) TRY(case_find_body(document, setup, entry->head.setting, "on", entry->carrier, &sensor->body));
  }
  return SPUME_OK;
}

static spume_status check_gauge_names(const case_document *document, const entry_list *gauges) {
  const sensor_entry *entries = gauges->entries;
  for (size_t index = 0; index < gauges->count; index++)
    if (strcmp(entries[index].head.name, "time") == 0)
      return document_fail(document, entries[index].head.setting, "name",
                           "\"time\" is the first column of gauges.csv. Choose another name");
  return SPUME_OK;
}

spume_status resolve_sensors(const case_document *document, case_draft *draft) {
  simulation_case *setup = &draft->setup;
  TRY(check_gauge_names(document, &draft->gauges));
  TRY(place_sensors(document, setup, &draft->gauges, 2, &setup->gauges, &setup->gauge_count));
  return place_sensors(document, setup, &draft->probes, 3, &setup->probes, &setup->probe_count);
}
