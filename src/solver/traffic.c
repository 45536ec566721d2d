#include "solver/traffic.h"

#include "base/clock.h"
#include "base/heap.h"

#include <stdlib.h>

static const char *const PART_NAMES[STEP_PARTS] = {"step", "rebuild", "rebalance"};

static void add_scaled(traffic *sum, const traffic *term, double factor) {
#define ADD_FIGURE(member, row) sum->member += factor * term->member;
  TRAFFIC_FIGURES(ADD_FIGURE)
}

traffic traffic_begin(const traffic_log *log, const subdomain *local) {
  traffic uncounted = {.host_waits = (double)local->space.waits,
                       .reductions = (double)comm_reductions(),
                       .halo_exchanges = (double)local->halo.exchanges,
                       .messages = (double)local->exchange.messages,
                       .bytes = (double)local->exchange.bytes,
                       .migrants = (double)local->migrants_sent,
                       .seconds = clock_seconds(),
                       .seconds_waiting = local->exchange.seconds + local->seconds_reducing};
  add_scaled(&uncounted, &log->counted, -1);
  return uncounted;
}

void traffic_end(traffic_log *log, const subdomain *local, const traffic *begun, step_part part, uint64_t times) {
  traffic added = traffic_begin(log, local);
  add_scaled(&added, begun, -1);
  add_scaled(&log->totals[part], &added, 1);
  add_scaled(&log->counted, &added, 1);
  log->counts[part] += times;
}

static json_t *part_to_json(const traffic_log *log, step_part part) {
  json_t *object = json_pack("{sI}", "count", (json_int_t)log->counts[part]);
#define SET_FIGURE(member, row) json_object_set_new(object, #member, json_real(log->totals[part].member));
  TRAFFIC_FIGURES(SET_FIGURE)
  return object;
}

void traffic_add_to_summary(const traffic_log *log, json_t *per_rank) {
  traffic_log *all = heap_allocate(comm_size(), sizeof *all);
  comm_gather_all(log, sizeof *log, all);
  for (size_t rank = 0; rank < json_array_size(per_rank); rank++) {
    json_t *parts = json_object();
    for (step_part part = 0; part < STEP_PARTS; part++)
      json_object_set_new(parts, PART_NAMES[part], part_to_json(&all[rank], part));
    json_object_set_new(json_array_get(per_rank, rank), "traffic", parts);
  }
  free(all);
}

void traffic_list(const traffic_log *log, void (*row)(const char *name, double mine)) {
  char name[64];
  for (step_part part = 0; part < STEP_PARTS; part++) {
    if (log->counts[part] == 0) continue;
#define LIST_FIGURE(member, label)                                                                                     \
  snprintf(name, sizeof name, "%s per %s", label, PART_NAMES[part]);                                                   \
  row(name, log->totals[part].member / (double)log->counts[part]);
    TRAFFIC_FIGURES(LIST_FIGURE)
  }
}
