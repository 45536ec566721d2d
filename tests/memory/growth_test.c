#include "base/heap.h"
#include "memory/growth.h"
#include "support/suite.h"

enum { ENTRIES = 96, MILLION = 1000000 };

static const memory_extents NEEDS = {.particles = MILLION,
                                     .cells = 50000,
                                     .lines = 900,
                                     .exchanged = 32000,
                                     .fields = FIELDS_OF(BASIC_FIELDS) | FIELD(SPARE_RECORDS) | FIELD(ORDER) |
                                               FIELD(LIST_LENGTHS)};

static memory_limits limits_with(uint64_t budget, bool may_stream) {
  return (memory_limits){budget, {MAX_RANK_PARTICLES, MAX_RANK_PARTICLES}, ENTRIES, may_stream};
}

static uint64_t random_below(uint64_t *seed, uint64_t limit) { return random_bits(seed) % limit; }

/* The layout that holds `needs` with no room at all. */
static uint64_t least_bytes(memory_extents needs, bool streams) {
  needs.particles = (needs.particles + PARTICLE_GRANULE - 1) / PARTICLE_GRANULE * PARTICLE_GRANULE;
  needs.exchanged = (needs.exchanged + PARTICLE_GRANULE - 1) / PARTICLE_GRANULE * PARTICLE_GRANULE;
  needs.streams_lists = streams;
  needs.list_rows = streams ? layout_streamed_rows(needs.particles, ENTRIES)
                            : MAX(layout_list_rows(needs.particles, ENTRIES), needs.list_rows);
  return layout_make(&needs).bytes;
}

static void check_choice(const memory_extents *choice, const memory_extents *needs, const memory_limits *limits) {
  ck_assert(choice->particles >= needs->particles && choice->particles % PARTICLE_GRANULE == 0);
  ck_assert(choice->particles <= limits->allocable[choice->streams_lists]);
  ck_assert(choice->exchanged >= needs->exchanged && choice->cells == needs->cells && choice->lines == needs->lines);
  ck_assert(choice->list_rows >= (choice->streams_lists ? list_groups(LIST_CAPACITY) : needs->list_rows));
  ck_assert(choice->streams_lists == needs->streams_lists || (choice->streams_lists && limits->may_stream));
  ck_assert(layout_make(choice).bytes <= limits->budget);
}

START_TEST(choices_keep_to_the_limits_and_exist_whenever_one_could) {
  uint64_t seed = 1;
  int full = 0, streamed = 0, stored = 0;
  for (int trial = 0; trial < 3000; trial++) {
    memory_extents needs = NEEDS;
    needs.particles = random_below(&seed, MILLION);
    needs.exchanged = random_below(&seed, MILLION / 4);
    needs.list_rows = random_below(&seed, 2) * random_below(&seed, MILLION / 2);
    needs.streams_lists = random_below(&seed, 4) == 0;
    memory_limits limits = limits_with(random_below(&seed, UINT64_C(400) * MILLION), false);
    limits.may_stream = random_below(&seed, 2);
    bool could[2];
    for (int streams = 0; streams < 2; streams++) {
      limits.allocable[streams] = random_below(&seed, 2 * MILLION / PARTICLE_GRANULE) * PARTICLE_GRANULE;
      could[streams] = (streams == needs.streams_lists || (streams && limits.may_stream)) &&
                       needs.particles <= limits.allocable[streams] && least_bytes(needs, streams) <= limits.budget;
    }
    memory_extents choices[MAX_GROWTH_CHOICES];
    const size_t count = growth_choices(&needs, &limits, choices);
    ck_assert((count > 0) == (could[0] || could[1]));
    ck_assert(count == 0 || choices[0].streams_lists == !could[0]);
    for (size_t k = 0; k < count; k++) check_choice(&choices[k], &needs, &limits);
    ++*(count == 0 ? &full : could[0] ? &stored : &streamed);
  }
  ck_assert(full > 300 && streamed > 300 && stored > 300);
}
END_TEST

START_TEST(a_rank_takes_a_quarter_more_and_then_ever_less) {
  memory_extents choices[MAX_GROWTH_CHOICES];
  const memory_limits limits = limits_with(UINT64_MAX, true);
  ck_assert_uint_eq(growth_choices(&NEEDS, &limits, choices), MAX_GROWTH_CHOICES);
  ck_assert_uint_eq(choices[0].particles, 1250016);
  ck_assert_uint_eq(choices[0].exchanged, 40000);
  for (size_t k = 1; k < MAX_GROWTH_CHOICES; k++)
    ck_assert_uint_lt(layout_make(&choices[k]).bytes, layout_make(&choices[k - 1]).bytes);
  ck_assert_uint_eq(choices[MAX_GROWTH_CHOICES - 1].particles, MILLION);
}
END_TEST

START_TEST(the_last_particle_of_the_allocable_count_is_used) {
  memory_extents choices[MAX_GROWTH_CHOICES], needs = NEEDS;
  memory_limits limits = limits_with(UINT64_MAX, false);
  limits.allocable[0] = MILLION;
  ck_assert_uint_gt(growth_choices(&needs, &limits, choices), 0);
  ck_assert_uint_eq(choices[0].particles, MILLION);
  needs.particles++;
  ck_assert_uint_eq(growth_choices(&needs, &limits, choices), 0);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, choices_keep_to_the_limits_and_exist_whenever_one_could);
  tcase_add_test(tests, a_rank_takes_a_quarter_more_and_then_ever_less);
  tcase_add_test(tests, the_last_particle_of_the_allocable_count_is_used);
}
