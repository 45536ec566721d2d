#include "base/heap.h"
#include "grid/shares.h"
#include "grid/subdomain_map.h"
#include "support/suite.h"

#include <math.h>
#include <stdlib.h>

enum { WIDEST = 24, TRIALS = 300 };

typedef struct {
  cell_grid grid;
  int lines;
  uint64_t work[WIDEST * WIDEST];
  partition decomposition;
} random_split;

static int random_up_to(uint64_t *seed, int most) { return 1 + (int)(random_bits(seed) % (uint64_t)most); }

/* From full grids to nearly empty ones, with up to 67 ranks and any axes periodic. */
static random_split random_split_make(uint64_t seed) {
  random_split split = {0};
  split.grid.cells[MIDDLE] = seed % 5 ? random_up_to(&seed, WIDEST) : 1;
  split.grid.cells[SLOW] = random_up_to(&seed, WIDEST);
  for (int order = MIDDLE; order <= SLOW; order++)
    split.grid.periodic[order] = split.grid.cells[order] >= MIN_PERIOD_CUTOFFS && random_bits(&seed) % 2;
  split.lines = (int)grid_line_count(&split.grid);
  const double filled = pow(random_between(&seed, 0, 1.2), 3);
  for (int line = 0; line < split.lines; line++)
    if (random_between(&seed, 0, 1) < filled) split.work[line] = random_up_to(&seed, 1000);
  split.work[random_up_to(&seed, split.lines) - 1] = 1;
  const int ranks = random_up_to(&seed, 67);
  split.decomposition = partition_make(&split.grid, split.work, ranks, random_up_to(&seed, ranks), NULL);
  return split;
}

/* The header's definition, by linear search; -1 outside the grid. */
static int plain_owner(const partition *decomposition, int middle, int slow) {
  if (decomposition->middle_wraps) middle = (middle + decomposition->middle_lines) % decomposition->middle_lines;
  if (decomposition->slow_wraps) slow = (slow + decomposition->slow_lines) % decomposition->slow_lines;
  if (middle < 0 || middle >= decomposition->middle_lines || slow < 0 || slow >= decomposition->slow_lines) return -1;
  int band = 0;
  while (slow * decomposition->middle_lines + middle >= decomposition->band_start[band + 1]) band++;
  int rank = decomposition->band_first_rank[band + 1] - 1;
  while (middle * decomposition->slow_lines + slow < decomposition->rank_start[rank]) rank--;
  return rank;
}

/* How many of the nine lines around one belong to `rank`. */
static int lines_around(const partition *decomposition, int middle, int slow, int rank) {
  int count = 0;
  for (int run = 0; run < LINE_RUNS; run++)
    count += plain_owner(decomposition, middle + run % 3 - 1, slow + run / 3 - 1) == rank;
  return count;
}

static rank_share *shares_of(const partition *decomposition, const uint64_t *work) {
  return shares_count(decomposition, &(line_contents){work, work, work, work});
}

static void check_storage(const partition *decomposition, const subdomain_map *map, int rank) {
  uint32_t stored = 0;
  for (int slow = -1; slow <= decomposition->slow_lines; slow++)
    for (int middle = -1; middle <= decomposition->middle_lines; middle++) {
      const int owner = plain_owner(decomposition, middle, slow),
                mine = lines_around(decomposition, middle, slow, rank);
      const uint32_t number = subdomain_map_find(map, middle, slow);
      if (owner < 0 || mine == 0) {
        if (number != NO_LINE) ck_abort_msg("rank %d stores the far line (%d, %d)", rank, middle, slow);
        continue;
      }
      ck_assert(decomposition->middle_lines > 0 && decomposition->slow_lines > 0);
      const int home_middle = (middle + decomposition->middle_lines) % decomposition->middle_lines;
      const int home_slow = (slow + decomposition->slow_lines) % decomposition->slow_lines;
      stored += middle == home_middle && slow == home_slow;
      ck_assert(number < map->line_count && map->lines[number].middle == home_middle &&
                map->lines[number].slow == home_slow);
      ck_assert_int_eq(partition_owner(decomposition, home_middle, home_slow), owner);
      ck_assert_int_eq(number < map->owned_lines, owner == rank);
      ck_assert_int_eq(number < map->interior_lines, mine + lines_around(decomposition, middle, slow, -1) == LINE_RUNS);
      for (int run = 0; run < LINE_RUNS && owner == rank; run++)
        if (map->lines[number].around[run] != subdomain_map_find(map, middle + run % 3 - 1, slow + run / 3 - 1))
          ck_abort_msg("run %d of line (%d, %d) is wrong", run, middle, slow);
    }
  ck_assert_uint_eq(map->line_count, stored);
}

static void check_grid_order(const subdomain_map *map, uint32_t first, uint32_t end) {
  for (uint32_t number = first + 1; number < end; number++) {
    const grid_line *a = &map->lines[number - 1], *b = &map->lines[number];
    ck_assert(a->slow < b->slow || (a->slow == b->slow && a->middle < b->middle));
  }
}

START_TEST(territories_equal_brute_force) {
  random_split split = random_split_make(_i);
  uint32_t owned = 0;
  for (int rank = 0; rank < split.decomposition.ranks; rank++) {
    subdomain_map map = subdomain_map_make(&split.decomposition, rank);
    check_storage(&split.decomposition, &map, rank);
    check_grid_order(&map, 0, map.interior_lines);
    check_grid_order(&map, map.interior_lines, map.owned_lines);
    owned += map.owned_lines;
    subdomain_map_release(&map);
  }
  ck_assert_uint_eq(owned, split.lines);
  partition_release(&split.decomposition);
}
END_TEST

static void check_link(const subdomain_map *sender, const subdomain_map_peer *to, const subdomain_map *receiver,
                       int sender_rank) {
  const subdomain_map_peer *from = NULL;
  for (int peer = 0; peer < receiver->peer_count; peer++)
    if (receiver->peers[peer].rank == sender_rank) from = &receiver->peers[peer];
  ck_assert_ptr_nonnull(from);
  ck_assert_uint_eq(to->send_line_count, from->halo_line_count);
  for (uint32_t k = 0; k < to->send_line_count; k++) {
    const grid_line *sent = &sender->lines[to->send_lines[k]];
    ck_assert(to->send_lines[k] >= sender->interior_lines && to->send_lines[k] < sender->owned_lines);
    ck_assert_uint_eq(subdomain_map_find(receiver, sent->middle, sent->slow), from->first_halo_line + k);
  }
}

START_TEST(a_rank_sends_what_its_peer_keeps) {
  random_split split = random_split_make(1000 + _i);
  const int ranks = split.decomposition.ranks;
  subdomain_map *lands = heap_allocate(ranks, sizeof *lands);
  for (int rank = 0; rank < ranks; rank++) lands[rank] = subdomain_map_make(&split.decomposition, rank);
  for (int rank = 0; rank < ranks; rank++) {
    const subdomain_map *map = &lands[rank];
    uint32_t next_halo_line = map->owned_lines;
    for (int k = 0; k < map->peer_count; k++) {
      const subdomain_map_peer *peer = &map->peers[k];
      ck_assert(peer->rank != rank && (k == 0 || map->peers[k - 1].rank < peer->rank));
      ck_assert_uint_eq(peer->first_halo_line, next_halo_line);
      next_halo_line += peer->halo_line_count;
      check_grid_order(map, peer->first_halo_line, next_halo_line);
      check_link(map, peer, &lands[peer->rank], rank);
    }
    ck_assert_uint_eq(next_halo_line, map->line_count);
  }
  for (int rank = 0; rank < ranks; rank++) subdomain_map_release(&lands[rank]);
  free(lands);
  partition_release(&split.decomposition);
}
END_TEST

static uint64_t work_on(const random_split *split, const grid_line *line) {
  return split->work[line->slow * split->decomposition.middle_lines + line->middle];
}

START_TEST(the_shares_agree_with_the_territories) {
  random_split split = random_split_make(2000 + _i);
  rank_share *shares = shares_of(&split.decomposition, split.work);
  for (int rank = 0; rank < split.decomposition.ranks; rank++) {
    subdomain_map map = subdomain_map_make(&split.decomposition, rank);
    uint64_t owned = 0, halo = 0, sent = 0, sent_lines = 0;
    for (uint32_t number = 0; number < map.line_count; number++)
      *(number < map.owned_lines ? &owned : &halo) += work_on(&split, &map.lines[number]);
    for (int peer = 0; peer < map.peer_count; peer++)
      for (uint32_t k = 0; k < map.peers[peer].send_line_count; k++, sent_lines++)
        sent += work_on(&split, &map.lines[map.peers[peer].send_lines[k]]);
    const rank_share *counted = &shares[rank];
    ck_assert(counted->work == owned && counted->sensor_points == owned);
    ck_assert(counted->owned == 2 * owned && counted->halo == 2 * halo && counted->sent == 2 * sent);
    ck_assert(counted->owned_lines == map.owned_lines && counted->halo_lines == map.line_count - map.owned_lines);
    ck_assert(counted->sent_lines == sent_lines && counted->peer_count == map.peer_count);
    subdomain_map_release(&map);
  }
  shares_release(shares, split.decomposition.ranks);
  partition_release(&split.decomposition);
}
END_TEST

/* Each of the two cuts is within one line of its target. */
START_TEST(work_is_even_and_idle_ranks_have_no_lines) {
  random_split split = random_split_make(3000 + _i);
  const int ranks = split.decomposition.ranks, bands = split.decomposition.bands;
  double total = 0, heaviest = 0;
  for (int line = 0; line < split.lines; line++) {
    total += (double)split.work[line];
    heaviest = fmax(heaviest, (double)split.work[line]);
  }
  rank_share *shares = shares_of(&split.decomposition, split.work);
  for (int band = 0; band < bands; band++) {
    const int first = split.decomposition.band_first_rank[band],
              count = split.decomposition.band_first_rank[band + 1] - first;
    ck_assert(count == ranks / bands || count == ranks / bands + 1);
    for (int rank = first; rank < first + count; rank++) {
      ck_assert_double_le(fabs((double)shares[rank].work - total / ranks), (heaviest + 1) * (1 + 1.0 / count));
      if (!shares[rank].work) ck_assert(shares[rank].owned_lines == 0 && shares[rank].peer_count == 0);
    }
  }
  shares_release(shares, ranks);
  partition_release(&split.decomposition);
}
END_TEST

START_TEST(a_gap_is_halved_by_a_straight_cut) {
  const cell_grid grid = {.cells = {1, 20, 20}};
  uint64_t work[20 * 20] = {[3 * 20 + 5] = 7, [14 * 20 + 16] = 7};
  for (int bands = 1; bands <= 2; bands++) {
    partition decomposition = partition_make(&grid, work, 2, bands, NULL);
    for (int slow = 0; slow < 20; slow++)
      for (int middle = 0; middle < 20; middle++)
        ck_assert_int_eq(partition_owner(&decomposition, middle, slow), bands == 2 ? slow >= 9 : middle >= 11);
    partition_release(&decomposition);
  }
}
END_TEST

START_TEST(empty_space_adds_no_peers_to_slabs) {
  const cell_grid grid = {.cells = {1, 40, 40}};
  uint64_t work[40 * 40] = {0};
  for (int slow = 10; slow < 17; slow++)
    for (int middle = 12; middle < 20; middle++) work[slow * 40 + middle] = UINT64_C(1) << 56; /* products would wrap */
  partition decomposition = partition_make(&grid, work, 7, 7, NULL);
  rank_share *shares = shares_of(&decomposition, work);
  for (int rank = 0; rank < 7; rank++) {
    ck_assert_int_eq(shares[rank].peer_count, rank == 0 || rank == 6 ? 1 : 2);
    ck_assert_uint_eq(shares[rank].work, UINT64_C(8) << 56);
  }
  shares_release(shares, 7);
  partition_release(&decomposition);
}
END_TEST

START_TEST(work_follows_the_weights_of_the_ranks) {
  const cell_grid grid = {.cells = {1, 60, 50}};
  uint64_t work[60 * 50];
  for (size_t line = 0; line < COUNT_OF(work); line++) work[line] = 10;
  const uint32_t weights[] = {100, 400, 250, 50, 200};
  partition decomposition = partition_make(&grid, work, COUNT_OF(weights), _i, weights);
  rank_share *shares = shares_of(&decomposition, work);
  for (size_t rank = 0; rank < COUNT_OF(weights); rank++)
    ck_assert_uint_eq(shares[rank].work, 30 * (uint64_t)weights[rank]);
  shares_release(shares, COUNT_OF(weights));
  partition_release(&decomposition);
}
END_TEST

START_TEST(a_seam_adds_no_message_to_one_or_two_ranks) {
  const cell_grid grid = {.cells = {1, 6, 8}, .periodic = {false, true, true}};
  uint64_t work[6 * 8];
  for (size_t line = 0; line < COUNT_OF(work); line++) work[line] = 10;
  partition decomposition = partition_make(&grid, work, _i, _i, NULL);
  subdomain_map map = subdomain_map_make(&decomposition, 0);
  ck_assert_int_eq(map.peer_count, _i - 1);
  ck_assert_uint_eq(map.line_count - map.owned_lines, _i == 2 ? 2 * 6 : 0);
  const grid_line *corner = &map.lines[map.lines[subdomain_map_find(&map, 0, 0)].around[0]];
  ck_assert(corner->middle == 5 && corner->slow == 7);
  subdomain_map_release(&map);
  partition_release(&decomposition);
}
END_TEST

START_TEST(a_rank_at_a_seam_keeps_a_small_rectangle) {
  const cell_grid grid = {.cells = {1, 80, 80}, .periodic = {false, true, true}};
  uint64_t work[80 * 80];
  for (size_t line = 0; line < COUNT_OF(work); line++) work[line] = 10;
  partition decomposition = partition_make(&grid, work, 64, 8, NULL);
  for (int rank = 0; rank < 64; rank++) {
    subdomain_map map = subdomain_map_make(&decomposition, rank);
    ck_assert(map.peer_count == 8 && map.line_count == 12 * 12);
    ck_assert_int_le((int64_t)map.middle_span * map.slow_span, INT64_C(14) * 12);
    subdomain_map_release(&map);
  }
  partition_release(&decomposition);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_seam_adds_no_message_to_one_or_two_ranks, 1, 3);
  tcase_add_test(tests, a_rank_at_a_seam_keeps_a_small_rectangle);
  tcase_add_loop_test(tests, territories_equal_brute_force, 0, TRIALS / 3);
  tcase_add_loop_test(tests, a_rank_sends_what_its_peer_keeps, 0, TRIALS / 3);
  tcase_add_loop_test(tests, the_shares_agree_with_the_territories, 0, TRIALS);
  tcase_add_loop_test(tests, work_is_even_and_idle_ranks_have_no_lines, 0, TRIALS);
  tcase_add_test(tests, a_gap_is_halved_by_a_straight_cut);
  tcase_add_loop_test(tests, work_follows_the_weights_of_the_ranks, 1, 6);
  tcase_add_test(tests, empty_space_adds_no_peers_to_slabs);
}
