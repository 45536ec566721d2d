#include "plan/plan_cases.h"
#include "plan/report.h"

enum { MAX_RANKS = 12 };

/* Checks each rank's particles and work line by line, and returns the most that one must have room for. */
static uint64_t check_shares(const counted_case *counted, const run_plan *plan) {
  const case_census *census = &counted->census;
  uint64_t *line_work = split_line_work(census), owned[MAX_RANKS] = {0}, work[MAX_RANKS] = {0}, most = 0;
  for (int32_t slow = 0, line = 0; slow < census->grid.cells[SLOW]; slow++)
    for (int32_t middle = 0; middle < census->grid.cells[MIDDLE]; middle++, line++) {
      const int owner = partition_owner(&plan->decomposition, middle, slow);
      owned[owner] += census->line_fluid[line] + census->line_wall[line];
      work[owner] += line_work[line];
    }
  for (int rank = 0; rank < plan->ranks; rank++) {
    ck_assert(plan->per_rank[rank].owned == owned[rank] && plan->per_rank[rank].work == work[rank]);
    most = MAX(most, plan->per_rank[rank].extents.particles);
  }
  free(line_work);
  return most;
}

static uint64_t fullest_with(const counted_case *counted, int ranks, int bands, int blend) {
  uint64_t *line_work = split_line_work(&counted->census), most = 0;
  partition decomposition = split_cut(&counted->census, line_work, &(rank_set){.count = ranks}, bands, blend);
  rank_share *shares = split_shares(&counted->census, line_work, &decomposition);
  for (int rank = 0; rank < ranks; rank++) most = MAX(most, plan_with_room(shares[rank].owned + shares[rank].halo));
  shares_release(shares, ranks);
  partition_release(&decomposition);
  free(line_work);
  return most;
}

static counted_case dam_break(void) { return count_case(PROBLEMS "spheric2.cfg", (spume_options){0}); }

START_TEST(dry_walls_move_the_cuts_no_further_than_needed) {
  counted_case counted = dam_break();
  const uint64_t by_work = fullest_with(&counted, _i, _i, 0), by_count = fullest_with(&counted, _i, _i, FULL_BLEND);
  ck_assert_uint_lt(by_count, by_work);
  const uint64_t limits[] = {by_work, by_work - PARTICLE_GRANULE, (by_work + by_count) / 2, by_count};
  counted.options.split_axes = 1U << counted.census.grid.axis[SLOW];
  double blend = 0;
  for (size_t k = 0; k < COUNT_OF(limits); k++) {
    counted.options.max_device_particles = limits[k];
    run_plan plan = plan_of(&counted, _i, CARD);
    ck_assert_int_eq(plan.decomposition.bands, _i);
    ck_assert(plan.fits && !plan.streams_lists && plan.cut_for_memory == (k > 0) && plan.blend >= blend);
    ck_assert_uint_le(check_shares(&counted, &plan), limits[k]);
    blend = plan.blend;
    if (k == 1) ck_assert_double_lt(blend, 0.5);
    plan_release(&plan);
  }
  release_case(&counted);
}
END_TEST

START_TEST(the_tightest_limit_that_any_split_meets_fits) {
  counted_case counted = dam_break();
  uint64_t least = UINT64_MAX;
  for (int bands = 1; bands <= _i; bands++)
    for (int blend = 0; blend <= FULL_BLEND; blend += FULL_BLEND) {
      const uint64_t fullest = fullest_with(&counted, _i, bands, blend);
      least = MIN(least, fullest);
    }
  counted.options.max_device_particles = least;
  run_plan plan = plan_of(&counted, _i, CARD);
  ck_assert(plan.fits && plan.split.candidates[plan.split.chosen].bands == plan.decomposition.bands);
  ck_assert_uint_le(check_shares(&counted, &plan), least);
  counted.options.max_device_particles = least * 3 / 4;
  ck_assert(!case_fits(&counted, _i, CARD));
  plan_release(&plan);
  release_case(&counted);
}
END_TEST

START_TEST(a_new_plan_follows_the_water_until_it_is_gone) {
  counted_case counted = dam_break();
  const int64_t lines = grid_line_count(&counted.census.grid);
  for (int64_t line = 0; line < lines; line++) counted.census.line_fluid[line] = (uint64_t)(line * 100 / lines);
  run_plan moved = plan_of(&counted, _i, CARD);
  check_shares(&counted, &moved);
  ck_assert_double_le(moved.split.candidates[moved.split.chosen].imbalance, 1.05);
  for (int64_t line = 0; line < lines; line++) counted.census.line_fluid[line] = counted.census.line_wall[line] = 0;
  run_plan empty = plan_of(&counted, _i, CARD);
  ck_assert(empty.fits && check_shares(&counted, &empty) == plan_with_room(0));
  plan_release(&moved), plan_release(&empty);
  release_case(&counted);
}
END_TEST

START_TEST(a_wall_is_wet_across_a_seam) {
  uint64_t fluid[16] = {[0] = 1}, wall[16] = {[10] = 1, [15] = 1};
  const case_census census = {
      .grid = {.cells = {1, 4, 4}, .periodic = {false, _i & 1, _i & 2}}, .line_fluid = fluid, .line_wall = wall};
  uint64_t *work = split_line_work(&census);
  ck_assert(work[10] == WORK_DRY_WALL && work[15] == (_i == 3 ? WORK_WET_WALL : WORK_DRY_WALL));
  free(work);
}
END_TEST

START_TEST(auto_streams_only_where_stored_lists_do_not_fit) {
  counted_case counted = count_case(STILL_WATER, (spume_options){.particles_per_height = 400});
  run_plan plan = plan_of(&counted, _i, CARD);
  const rank_search search = rank_search_make(&plan);
  json_t *object = plan_to_json(&plan, &search);
  const char *chosen;
  int fewest[3], bytes[2], fits[2];
  ck_assert_int_eq(json_unpack(object, "{ss si s{s{si sb si} s{si sb si}}}", "neighbor_lists", &chosen, "min_ranks",
                               &fewest[2], "neighbor_list_options", "stored", "bytes_per_particle", &bytes[0], "fits",
                               &fits[0], "min_ranks", &fewest[0], "streamed", "bytes_per_particle", &bytes[1], "fits",
                               &fits[1], "min_ranks", &fewest[1]),
                   0);
  ck_assert_str_eq(chosen, _i < fewest[0] ? "streamed" : "stored");
  ck_assert(plan.fits == (_i >= 2) && fits[0] == (_i >= fewest[0]) && fits[1] == (_i >= 2));
  ck_assert(fewest[0] == 4 && fewest[1] == 2 && fewest[2] == 2 && bytes[0] <= 300 && bytes[1] <= 110);
  start_capture();
  plan_log(&plan);
  const char *text = stop_capture();
  ck_assert_holds(text, _i < fewest[0] ? "because stored lists do not fit: rank " : "Neighbour lists: stored");
  if (!plan.fits) {
    plan_refuse(&plan, &search);
    ck_assert_holds(status_message(), "even with streamed");
    ck_assert_holds(status_message(), "run on 2 ranks, each with this much memory, or on ");
  }
  json_decref(object);
  plan_release(&plan);
  release_case(&counted);
}
END_TEST

START_TEST(the_rough_check_asks_for_no_more_ranks_than_fit) {
  counted_case counted = count_case(STILL_WATER, (spume_options){.particles_per_height = 800});
  ck_assert_double_eq(counted.census.estimate, (double)(counted.census.fluid + counted.census.wall));
  ck_assert_int_eq(plan_check_roughly(&counted.setup, &counted.options, &counted.census, 1, CARD, &(int){0}),
                   SPUME_DOES_NOT_FIT);
  ck_assert_holds(status_message(), "run on at least ");
  const int least = (int)strtol(strstr(status_message(), "at least ") + strlen("at least "), NULL, 10);
  ck_assert(!case_fits(&counted, least - 1, CARD) && case_fits(&counted, least + 2, CARD));
  ck_assert_int_eq(plan_check_roughly(&counted.setup, &counted.options, &counted.census, least / 3, CARD, &(int){0}),
                   SPUME_OK);
  release_case(&counted);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, the_rough_check_asks_for_no_more_ranks_than_fit);
  tcase_add_loop_test(tests, dry_walls_move_the_cuts_no_further_than_needed, 2, 9);
  tcase_add_loop_test(tests, the_tightest_limit_that_any_split_meets_fits, 2, MAX_RANKS + 1);
  tcase_add_loop_test(tests, a_new_plan_follows_the_water_until_it_is_gone, 1, 9);
  tcase_add_loop_test(tests, a_wall_is_wet_across_a_seam, 0, 4);
  tcase_add_loop_test(tests, auto_streams_only_where_stored_lists_do_not_fit, 1, 6);
}
