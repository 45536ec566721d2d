#include "memory/layout.h"
#include "support/suite.h"

/* Spread evenly over the magnitudes, 0 included. */
static uint64_t random_count(uint64_t *seed, int bits) {
  const int kept = (int)(random_bits(seed) % (uint64_t)(bits + 1));
  return random_bits(seed) & ((UINT64_C(1) << kept) - 1);
}

static memory_extents random_extents(uint64_t *seed, uint32_t list_entries) {
  memory_extents extents = {.particles = random_count(seed, 26) * PARTICLE_GRANULE};

  extents.streams_lists = random_bits(seed) % 2;
  extents.cells = random_count(seed, 31);
  extents.is_sparse = random_bits(seed) % 2;
  extents.sparse_cells = extents.is_sparse ? extents.cells / 2 : 0;
  const uint64_t bits = random_bits(seed);
  extents.fields = fields_for_terms((term_set)(bits & bits >> 32));
  extents.lines = random_count(seed, 25);
  extents.exchanged = random_count(seed, 31);
  extents.halo_walls = random_count(seed, 31);
  extents.sent_cells = random_count(seed, 28);
  extents.line_cells = random_count(seed, 12);
  extents.peers = random_count(seed, 10);
  extents.sensor_points = random_count(seed, 27);
  extents.exact_sums = random_count(seed, 20);
  extents.halo = random_bits(seed) % (extents.particles + 1);
  extents.list_rows = layout_planned_rows(&extents, list_entries);
  return extents;
}

START_TEST(costs_bound_the_layout_closely) {
  uint64_t seed = 1;
  for (int trial = 0; trial < 20000; trial++) {
    const uint32_t list_entries = (uint32_t)random_count(&seed, 12);
    const memory_extents extents = random_extents(&seed, list_entries);
    const memory_costs costs = layout_costs(&extents, list_entries);
    const uint64_t bound = extents.particles * costs.bytes_per_particle + costs.cell_bytes + costs.fixed_bytes;
    const uint64_t bytes = layout_make(&extents).bytes;
    ck_assert_uint_le(bytes, bound);
    ck_assert_uint_le(bound - bytes, extents.particles + ARENA_GRANULE + (uint64_t)MAX_BUFFERS * BUFFER_ALIGNMENT);
  }
}
END_TEST

START_TEST(buffers_are_aligned_apart_and_cover_every_pointer) {
  uint64_t seed = 2 + _i;
  const memory_extents extents = random_extents(&seed, 94);
  const memory_layout layout = layout_make(&extents);
  uint64_t end = 0, members = 0;
  for (const buffer_layout *buffer = layout.buffers; buffer < layout.buffers + layout.count; buffer++) {
    ck_assert(buffer->offset >= end && buffer->offset % BUFFER_ALIGNMENT == 0);
    end = buffer->offset + buffer->elements * buffer->element_size;
    members += UINT64_C(1) << buffer->member / sizeof(void *);
  }
  ck_assert(layout.bytes >= end && layout.bytes % ARENA_GRANULE == 0);
  const field_set unused = FIELDS_OF(PARTICLE_FIELDS) & ~extents.fields; /* the fields are the first members */
  ck_assert_uint_eq(members, (UINT64_C(1) << sizeof(device_buffers) / sizeof(void *)) - 1 - unused);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, costs_bound_the_layout_closely);
  tcase_add_loop_test(tests, buffers_are_aligned_apart_and_cover_every_pointer, 0, 20);
}
