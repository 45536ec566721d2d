#include "solver/gpu_affinity.h"
#include "support/suite.h"

enum { MAX_RANKS = 12, MAX_GPUS = 6, DOMAINS = 8 };

/* On a node whose NUMA domains are the leaves of a binary tree. A rank has 2^level of them. */
static uint32_t distance_between(unsigned rank_domain, unsigned level, unsigned gpu_domain) {
  while (rank_domain >> level != gpu_domain >> level) level++;
  return 1U << level;
}

static void random_node(uint64_t *seed, int ranks, int gpus, uint32_t *distances) {
  unsigned gpu_domains[MAX_GPUS];
  for (int gpu = 0; gpu < gpus; gpu++) gpu_domains[gpu] = random_bits(seed) % DOMAINS;
  for (int rank = 0; rank < ranks; rank++) {
    const unsigned domain = random_bits(seed) % DOMAINS, level = random_bits(seed) % 3;
    for (int gpu = 0; gpu < gpus; gpu++) *distances++ = distance_between(domain, level, gpu_domains[gpu]);
  }
}

static uint32_t least_total(const uint32_t *distances, int ranks, int gpus, unsigned taken) {
  uint32_t least = ranks ? UINT32_MAX : 0;
  for (int gpu = 0; ranks && gpu < gpus; gpu++) {
    if (taken >> gpu & 1) continue;
    const uint32_t total = distances[gpu] + least_total(distances + gpus, ranks - 1, gpus, taken | 1U << gpu);
    least = MIN(least, total);
  }
  return least;
}

START_TEST(equal_distances_give_round_robin_order) {
  const uint32_t distances[MAX_RANKS * MAX_GPUS] = {0};
  int chosen[MAX_RANKS];
  for (int ranks = 1; ranks <= MAX_RANKS; ranks++)
    for (int gpus = 1; gpus <= MAX_GPUS; gpus++) {
      gpu_assign(distances, ranks, gpus, chosen);
      for (int rank = 0; rank < ranks; rank++) ck_assert_int_eq(chosen[rank], rank % gpus);
    }
}
END_TEST

START_TEST(loads_are_even_and_no_one_to_one_assignment_is_nearer) {
  uint64_t seed = 1;
  for (int trial = 0; trial < SWEEP(4000); trial++) {
    const int ranks = 1 + (int)(random_bits(&seed) % MAX_RANKS), gpus = 1 + (int)(random_bits(&seed) % MAX_GPUS);
    uint32_t distances[MAX_RANKS * MAX_GPUS], total = 0;
    int chosen[MAX_RANKS], loads[MAX_GPUS] = {0};
    random_node(&seed, ranks, gpus, distances);
    gpu_assign(distances, ranks, gpus, chosen);
    for (int rank = 0; rank < ranks; rank++) {
      loads[chosen[rank]]++;
      total += distances[rank * gpus + chosen[rank]];
    }
    for (int gpu = 0; gpu < gpus; gpu++) ck_assert(loads[gpu] == ranks / gpus || loads[gpu] == ranks / gpus + 1);
    if (ranks <= gpus) ck_assert_uint_eq(total, least_total(distances, ranks, gpus, 0));
  }
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, equal_distances_give_round_robin_order);
  tcase_add_test(tests, loads_are_even_and_no_one_to_one_assignment_is_nearer);
}
