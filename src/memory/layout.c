#include "memory/layout.h"

#include "base/heap.h"
#include "physics/constants.h"

/* The list search reads whole vectors, so it may look this far past the last anchor. */
enum { REFERENCE_OVERREAD = 32 };

/* A streamed pool is this many times smaller than a stored one. */
enum { STREAMED_CHUNKS = 32 };

static uint64_t round_up(uint64_t value, uint64_t granule) { return (value + granule - 1) / granule * granule; }

#define BUFFER(label, field, kind, count, state)                                                                       \
  {                                                                                                                    \
    .name = (label), .cost = (kind), .elements = (count), .element_size = sizeof *((device_buffers){0}).field,         \
    .member = offsetof(device_buffers, field), .is_state = (state)                                                     \
  }

field_set fields_in_use(const physics_model *model) {
  const unsigned terms = model->integrator == INTEGRATOR_VERLET ? TERM_VERLET : 0;
#define IF_NEEDED(NAME, member, type, needed_by, ...) | (!(needed_by) || terms & (needed_by) ? FIELD(NAME) : 0)
  return 0 CONSERVED_FIELDS(IF_NEEDED);
}

memory_layout layout_make(const memory_extents *extents) {
  const uint64_t particles = extents->particles;
  const buffer_layout table[] = {
      BUFFER("records", records, COST_PARTICLE, particles, true),
      BUFFER("half_records", half_records, COST_PARTICLE, particles, false),
      BUFFER("ids", ids, COST_PARTICLE, particles, true),
      BUFFER("anchors_fast", references[FAST], COST_PARTICLE, particles + REFERENCE_OVERREAD, true),
      BUFFER("anchors_middle", references[MIDDLE], COST_PARTICLE, particles + REFERENCE_OVERREAD, true),
      BUFFER("anchors_slow", references[SLOW], COST_PARTICLE, particles + REFERENCE_OVERREAD, true),
      BUFFER("cells", cells, COST_PARTICLE, particles, true),
      BUFFER("order", order, COST_PARTICLE, particles, false),
      BUFFER("rates", rates, COST_PARTICLE, extents->keeps_rates ? particles : 0, true),
      BUFFER("notes_flow", notes[0], COST_PARTICLE, extents->notes & 1 ? particles : 0, false),
      BUFFER("notes_stress", notes[1], COST_PARTICLE, extents->notes & 2 ? particles : 0, false),
      BUFFER("notes_correction", notes[2], COST_PARTICLE, extents->notes & 4 ? particles : 0, false),
      BUFFER("list_lengths", list_lengths, COST_PARTICLE, particles, false),
      BUFFER("slice_rows", slice_rows, COST_PARTICLE, particles / SLICE_PARTICLES, false),
      BUFFER("list_pool", list_pool, COST_PARTICLE, extents->list_rows, false),
      BUFFER("cell_starts", cell_starts, COST_CELL, layout_cell_slots(extents), true),
      BUFFER("page_masks", page_masks, COST_CELL, layout_cell_pages(extents), true),
      BUFFER("page_slots", page_slots, COST_CELL, layout_cell_pages(extents), true),
      BUFFER("scan_scratch", scan_scratch, COST_CELL, layout_scan_words(extents), false),
      BUFFER("lines", lines, COST_CELL, extents->lines, true),
      BUFFER("wet_spans", wet_spans, COST_CELL, extents->lines, true),
      BUFFER("strips", strips, COST_FIXED, extents->sent_lines, true),
      BUFFER("send_records", send_records, COST_FIXED, extents->sent, false),
      BUFFER("transit", staging, COST_FIXED, STAGING_PARTICLES, false),
      BUFFER("sensor_points", sensor_points, COST_FIXED, extents->sensor_points + extents->carried_points, true),
      BUFFER("sensor_sums", sensor_sums, COST_FIXED, extents->sensor_sums, false),
      BUFFER("bodies", bodies, COST_FIXED, extents->bodies, true),
      BUFFER("shape_bodies", shape_bodies, COST_FIXED, extents->body_shapes, true),
      BUFFER("zones", zones, COST_FIXED, extents->zones, true),
      BUFFER("counters", counters, COST_FIXED, 1, false),
  };
  memory_layout layout = {.count = COUNT_OF(table)};
  _Static_assert(COUNT_OF(table) <= MAX_BUFFERS, "raise MOST_BUFFERS");
  for (size_t k = 0; k < layout.count; k++) {
    buffer_layout *buffer = &layout.buffers[k];
    *buffer = table[k];
    buffer->bytes = buffer->elements * buffer->element_size;
    buffer->offset = layout.bytes;
    layout.bytes += round_up(buffer->bytes, BUFFER_ALIGNMENT);
  }
  layout.bytes = round_up(layout.bytes, ARENA_GRANULE);
  return layout;
}

static uint64_t bytes_of_kind(const memory_layout *layout, cost_kind kind) {
  uint64_t bytes = 0;
  for (size_t k = 0; k < layout->count; k++)
    if (layout->buffers[k].cost == kind) bytes += layout->buffers[k].bytes;
  return bytes;
}

/* The layout for `particles`, with the pool that is planned for them. */
static memory_layout layout_for(memory_extents extents, uint64_t particles, uint32_t list_entries) {
  extents.particles = particles;
  extents.list_rows = (extents.streams_lists ? layout_streamed_rows : layout_list_rows)(particles, list_entries);
  return layout_make(&extents);
}

memory_costs layout_costs(const memory_extents *extents, uint32_t list_entries) {
  const uint64_t sample = (uint64_t)PARTICLE_GRANULE * STREAMED_CHUNKS;
  const memory_layout empty = layout_for(*extents, 0, list_entries);
  const memory_layout sampled = layout_for(*extents, sample, list_entries);
  const uint64_t constant = bytes_of_kind(&empty, COST_PARTICLE);
  const uint64_t for_slots = bytes_of_kind(&sampled, COST_CELL) - bytes_of_kind(&empty, COST_CELL);
  return (memory_costs){
      .bytes_per_particle = round_up(bytes_of_kind(&sampled, COST_PARTICLE) - constant + for_slots, sample) / sample,
      .bytes_per_cell = extents->is_sparse ? 1 : sizeof *((device_buffers){0}).cell_starts,
      .cell_bytes = bytes_of_kind(&empty, COST_CELL),
      .fixed_bytes = bytes_of_kind(&empty, COST_FIXED) + constant + empty.count * BUFFER_ALIGNMENT + ARENA_GRANULE,
  };
}

uint64_t layout_list_rows(uint64_t particles, uint32_t list_entries) {
  return particles / SLICE_PARTICLES * list_groups(list_entries);
}

/* The constant part holds the longest slice that there can be, so a streamed pool never has to grow. */
uint64_t layout_streamed_rows(uint64_t particles, uint32_t list_entries) {
  return layout_list_rows(particles, list_entries) / STREAMED_CHUNKS + list_groups(LIST_CAPACITY);
}

uint64_t layout_cell_slots(const memory_extents *extents) {
  return (extents->is_sparse ? extents->particles : 0) + extents->cells - extents->sparse_cells + 1;
}

uint64_t layout_cell_pages(const memory_extents *extents) {
  return extents->sparse_cells ? extents->sparse_cells / PAGE_CELLS + 2 : 0;
}

/* CUB keeps a word or two per tile of over a thousand cells, and cannot be asked without a GPU. */
uint64_t layout_scan_words(const memory_extents *extents) {
  return (layout_cell_slots(extents) + layout_cell_pages(extents)) / 256 + 1024;
}
