/* The stages of a step. Each is a body that both backends run over a range of items, with one shared argument. */
#pragma once

#include "memory/buffers.h"
#include "physics/constants.h"
#include "physics/contact_law.h"
#include "physics/zone_kind.h"

/* Stages whose body takes one item: X(constant, body) */
#define ITEM_STAGES(X)                                                                                                 \
  X(STAGE_IMPORT, stage_import)                                                                                        \
  X(STAGE_EXPORT, stage_export)                                                                                        \
  X(STAGE_EXPORT_LEAVERS, stage_export_leavers)                                                                        \
  X(STAGE_LOCATE, stage_locate)                                                                                        \
  X(STAGE_MARK_CELL, stage_mark_cell)                                                                                  \
  X(STAGE_COUNT_PAGE, stage_count_page)                                                                                \
  X(STAGE_COUNT_CELL, stage_count_cell)                                                                                \
  X(STAGE_PLACE, stage_place)                                                                                          \
  X(STAGE_ARRANGE, stage_arrange)                                                                                      \
  X(STAGE_SETTLE, stage_settle)                                                                                        \
  X(STAGE_SPAN, stage_span)                                                                                            \
  X(STAGE_ARRANGE_RATES, stage_arrange_rates)                                                                          \
  X(STAGE_SETTLE_RATES, stage_settle_rates)                                                                            \
  X(STAGE_PACK, stage_pack)                                                                                            \
  X(STAGE_ANCHOR_HALO, stage_anchor_halo)                                                                              \
  X(STAGE_STEER, stage_steer)                                                                                          \
  X(STAGE_CONTACT, stage_contact)                                                                                      \
  X(STAGE_BODY_LOADS, stage_body_loads)                                                                                \
  X(STAGE_TOTALS, stage_totals)                                                                                        \
  X(STAGE_SENSE_FLOW, stage_sense_flow)                                                                                \
  X(STAGE_SENSE, stage_sense)

/* Stages whose body takes LANES particles. Their range starts on a slice and ends on one, or at the last owned. */
#define LANE_STAGES(X) X(STAGE_WALL_PRESSURE, stage_wall_pressure)

/* The same, for bodies that serve every option and test its terms as they run. */
#define FULL_STAGES(X)                                                                                                 \
  X(STAGE_FULL_FORCES, stage_full_forces)                                                                              \
  X(STAGE_FULL_WALLS, stage_full_walls)                                                                                \
  X(STAGE_WALL_LOAD, stage_wall_load)                                                                                  \
  X(STAGE_GRADIENTS, stage_gradients)                                                                                  \
  X(STAGE_FILTER, stage_filter)                                                                                        \
  X(STAGE_DESCRIBE, stage_describe)

/* The sets of terms that get a force stage of their own: X(name, terms). Other BASIC_TERMS share one. */
#define FORCE_VARIANTS(X)                                                                                              \
  X(default_viscous, TERM_DUMMY_WALLS | TERM_FOURTAKAS | TERM_LAMINAR)                                                 \
  X(default_inviscid, TERM_DUMMY_WALLS | TERM_FOURTAKAS)                                                               \
  X(dynamic_viscous, TERM_FOURTAKAS | TERM_LAMINAR)                                                                    \
  X(dynamic_colagrossi, TERM_COLAGROSSI)

#define STAGE_CONSTANT(constant, body) constant,
typedef enum {
  ITEM_STAGES(STAGE_CONSTANT) LANE_STAGES(STAGE_CONSTANT) FULL_STAGES(STAGE_CONSTANT) STAGE_BUILD_LISTS,
  STAGE_FORCES,
  STAGE_COUNT
} stage_id;

const char *stage_name(stage_id stage);

/* What stage_import() takes from `transit`. */
typedef struct {
  record state;
  verlet_rates rates;
  uint64_t id;
  uint32_t reference[3]; /* x, y, z */
  uint32_t cell;
} incoming_particle;

/* What stage_describe() leaves in `transit`: STAGING_PARTICLES of the first, then as many of the second. */
typedef struct {
  float vorticity[3], is_surface, normal[3], neighbors;
} flow_description;
typedef struct {
  float acceleration[3], density_deviation, unused[4];
} rate_description;

/* Set on the cell of a particle that the sort is about to drop. */
#define CELL_LEAVING (1U << 31)

typedef struct {
  device_buffers buffers;
  physics_constants physics;
  cell_grid grid;
  uint32_t owned, owned_lines, list_rows, strip_count;
  uint32_t list_entries; /* as planned */
  bool is_sparse;        /* as in memory_extents */
  uint32_t sparse_cells, sparse_slots;

  record *records;        /* the state that a pass reads: buffers.records or buffers.half_records */
  float dt, last_dt;      /* of this step and the one before */
  float reference_lead;   /* time_step_reference_lead() */
  bool skips_lists[2];    /* of fluid, of walls: a streamed pass builds only those that it reads */
  bool sends_references;  /* stage_pack() sends anchors in place of positions */
  bool sends_ids;         /* and ids in place of positions, which stage_anchor_halo() takes from the half records */
  uint32_t staging_first; /* the particle that transit[0] stands for */

  bool steers;    /* stage_steer() follows each force pass */
  float settling; /* while repacking, the share of the fluid's velocity that a step takes away; nothing else steers */
  bool has_bodies, loads_bodies_only;
  contact_law contact;
  uint32_t first_body_sum, first_zone_sum;
  uint32_t zone_starts[ZONE_KINDS + 1]; /* each kind's first in buffers.zones, and their count */

  bool sums_loads; /* stage_wall_load() has run */
  /* What brings the terms of the sensors' sums near 1. */
  double length_scale, acceleration_scale;
} stage_data;

/* The place in cell_starts of a cell that is not sparse. */
SHARED_INLINE uint32_t stage_dense_slot(const stage_data *data, uint32_t cell) {
  return cell - data->sparse_cells + data->sparse_slots;
}

/* The records that a pass is not reading, which a force pass writes. */
SHARED_INLINE record *stage_written(const stage_data *data) {
  return data->records == data->buffers.records ? data->buffers.half_records : data->buffers.records;
}

/* Whether a force pass goes only to the middle of the step. */
SHARED_INLINE bool stage_predicts(const stage_data *data) {
  return data->records == data->buffers.records && !data->physics.is_verlet;
}

/* The first particle of an item of stage_totals(). */
SHARED_INLINE uint32_t stage_batch_first(uint32_t item) {
  return item / SLICE_PARTICLES * (SLICE_PARTICLES * EXACT_BATCH) + item % SLICE_PARTICLES;
}

/* stage_totals() takes this many items for `particles` particles. */
SHARED_INLINE uint32_t stage_totals_items(uint32_t particles) {
  return (particles + SLICE_PARTICLES * EXACT_BATCH - 1) / (SLICE_PARTICLES * EXACT_BATCH) * SLICE_PARTICLES;
}
