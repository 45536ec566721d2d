/* What a rank waits for and sends, by the part of a step that causes it. */
#pragma once

#include "domain/subdomain.h"

#include <jansson.h>

/* X(member, its row in --debug timing) */
#define TRAFFIC_FIGURES(X)                                                                                             \
  X(host_waits, "host waits")                                                                                          \
  X(reductions, "reductions")                                                                                          \
  X(halo_exchanges, "halo exchanges")                                                                                  \
  X(messages, "messages")                                                                                              \
  X(bytes, "bytes")                                                                                                    \
  X(migrants, "particles sent")                                                                                        \
  X(seconds, "seconds")                                                                                                \
  X(seconds_waiting, "seconds waiting")

#define TRAFFIC_MEMBER(member, row) double member;
typedef struct {
  TRAFFIC_FIGURES(TRAFFIC_MEMBER)
} traffic;

typedef enum { PART_STEP, PART_REBUILD, PART_REBALANCE, STEP_PARTS } step_part;

/* Starts zeroed. A step's totals leave out the other two parts. */
typedef struct {
  traffic totals[STEP_PARTS];
  uint64_t counts[STEP_PARTS];
  traffic counted; /* in all parts */
} traffic_log;

/* Local. What falls between the two goes to `part`, less what a pair inside them has taken. It adds `times` to the
 * part's count. */
traffic traffic_begin(const traffic_log *log, const subdomain *local);
void traffic_end(traffic_log *log, const subdomain *local, const traffic *begun, step_part part, uint64_t times);

/* Adds "traffic" to each of the summary's ranks, on the rank that has a summary. */
void traffic_add_to_summary(const traffic_log *log, json_t *per_rank);

/* Calls `row` with this rank's figure for each line of --debug timing. */
void traffic_list(const traffic_log *log, void (*row)(const char *name, double mine));
