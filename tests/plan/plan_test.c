#include "grid/subdomain_map.h"
#include "plan/estimates.h"
#include "plan/plan_cases.h"
#include "plan/report.h"

#include <dirent.h>

enum { X = 1, Y = 2, Z = 4 };

static const char *log_of(spume_options options, int ranks) {
  counted_case counted = count_case(STILL_WATER, options);
  run_plan plan = plan_of(&counted, ranks, CARD);
  start_capture();
  plan_log(&plan);
  plan_release(&plan);
  release_case(&counted);
  return stop_capture();
}

START_TEST(allocable_follows_the_formula_and_never_wraps) {
  const memory_costs costs = {.bytes_per_particle = 283, .cell_bytes = 1000, .fixed_bytes = 500};
  ck_assert_uint_eq(plan_allocable(1507 + 283 * 64, 7, &costs), 64);
  ck_assert_uint_eq(plan_allocable(1506 + 283 * 64, 7, &costs), 32);
  ck_assert_uint_eq(plan_allocable(1200, 0, &costs), 0);
  ck_assert_uint_eq(plan_allocable(CARD, CARD + 1, &costs), 0);
  ck_assert_uint_eq(plan_allocable(CARD, UINT64_MAX - 1000, &costs), 0);
  ck_assert_uint_eq(plan_allocable(UINT64_MAX, 0, &costs), MAX_RANK_PARTICLES);
  ck_assert_uint_eq(plan_safety_margin(&(spume_options){.margin_kind = MARGIN_SHARE, .margin_share = 0.03}, CARD),
                    330000000);
  ck_assert_uint_eq(plan_safety_margin(&(spume_options){0}, CARD), (128 << 20) + 55000000);
  ck_assert_uint_eq(plan_with_room(0), 1024);
  ck_assert_uint_eq(plan_with_room(1000000), 1100000);
  ck_assert_uint_eq(plan_with_room(1000001), 1100032);
}
END_TEST

static counted_case random_case(uint64_t *seed, spume_options options, const char *time_keys) {
  char path[] = "/tmp/spume_plan_XXXXXX";
  FILE *file = fdopen(mkstemp(path), "w");
  const bool is_2d = random_bits(seed) % 4 == 0;
  fprintf(file, "name = \"random\"; dimensions = %d; deltap = %g; time = { end = 1.0; %s };\n", is_2d ? 2 : 3,
          is_2d ? 0.004 : 0.025, time_keys);
  fputs("fluids = ({ name = \"water\"; density = 1000; });\ngeometry = (", file);
  double size[3];
  for (int axis = 0; axis < 3; axis++) size[axis] = random_between(seed, 0.5, 2.5);
  for (int shape = 0; shape < 2; shape++) {
    fprintf(file, "%s min = %s; max = [%f, ",
            shape ? "{ role = \"fluid\"; shape = \"box\";" : "{ role = \"wall\"; shape = \"tank\";",
            is_2d ? "[0, 0]" : "[0, 0, 0]", size[0]);
    if (!is_2d) fprintf(file, "%f, ", size[1]);
    fprintf(file, "%f]; }%s\n", size[2], shape ? ");" : ",");
    for (int axis = 0; axis < 3; axis++) size[axis] *= random_between(seed, 0.2, 1);
  }
  fclose(file);
  const counted_case counted = count_case(path, options);
  unlink(path);
  return counted;
}

static void check_memory(const rank_plan *rank) {
  const double left = (double)rank->free_bytes - (double)rank->safety_margin_bytes -
                      (double)(rank->costs.cell_bytes + rank->costs.fixed_bytes);
  ck_assert_uint_eq(rank->allocable, 32 * (uint64_t)(fmax(left, 0) / (double)rank->costs.bytes_per_particle / 32));
  ck_assert_int_eq(rank->fits, plan_with_room(rank->owned + rank->halo) <= rank->allocable);
  ck_assert_uint_eq(rank->bytes_planned, layout_make(&rank->extents).bytes);
  if (rank->fits) ck_assert_uint_le(rank->bytes_planned + rank->safety_margin_bytes, rank->free_bytes);
}

START_TEST(random_plans_keep_their_promises) {
  uint64_t seed = 100 + _i;
  spume_options options = {.margin_kind = _i % 2 ? MARGIN_BYTES : MARGIN_SHARE};
  options.neighbor_lists = _i % 3;
  options.margin_bytes = random_bits(&seed) % 4000000;
  options.margin_share = random_between(&seed, 0, 0.3);
  static const char *const methods[] = {"integrator = predictor-corrector;", "integrator = verlet;", "", "", ""};
  const size_t method = _i % COUNT_OF(methods);
  counted_case counted = random_case(&seed, options, methods[method]);
  const uint64_t free_bytes = (uint64_t)(6e6 * pow(12, random_between(&seed, 0, 1)));
  run_plan plan = plan_of(&counted, 1 + (int)(random_bits(&seed) % 40), free_bytes);
  run_plan roomy = plan_of(&counted, plan.ranks, CARD);
  uint64_t owned = 0;
  for (int rank = 0; rank < plan.ranks; rank++) {
    check_memory(&plan.per_rank[rank]);
    ck_assert(field_set_has(plan.per_rank[rank].extents.fields, FIELD_RATES) == (method == 1));
    ck_assert(field_set_has(plan.per_rank[rank].extents.fields, FIELD_HISTORY) == (method > 1));
    ck_assert(plan.per_rank[rank].extents.streams_lists == plan.streams_lists);
    if (!plan.cut_for_memory && plan.streams_lists == roomy.streams_lists)
      ck_assert_uint_eq(plan.per_rank[rank].bytes_planned, roomy.per_rank[rank].bytes_planned);
    owned += plan.per_rank[rank].owned;
  }
  ck_assert_uint_eq(owned, counted.census.fluid + counted.census.wall);
  const rank_search search = rank_search_make(&plan);
  const int fewest = search.min_ranks;
  if (options.neighbor_lists == LISTS_AUTO)
    ck_assert(plan.fits == (search.lists[0].fits || search.lists[1].fits) &&
              !(plan.streams_lists && search.lists[0].fits));
  else
    ck_assert(plan.streams_lists == (options.neighbor_lists == LISTS_STREAMED));
  ck_assert(plan.fits == search.lists[plan.streams_lists].fits);
  if (plan.fits) ck_assert(fewest >= 1 && fewest <= plan.ranks);
  if (fewest > 0) ck_assert(case_fits(&counted, fewest, free_bytes));
  if (fewest > 1) ck_assert(!case_fits(&counted, fewest - 1, free_bytes));
  for (int streams = 0; streams <= 1; streams++) {
    counted.options.neighbor_lists = streams ? LISTS_STREAMED : LISTS_STORED;
    ck_assert(search.lists[streams].fits == case_fits(&counted, plan.ranks, free_bytes));
  }
  plan_release(&roomy);
  plan_release(&plan);
  release_case(&counted);
}
END_TEST

START_TEST(the_large_tank_fits_and_more_ranks_add_room) {
  counted_case counted = count_case(STILL_WATER, (spume_options){.particles_per_height = 400});
  ck_assert_uint_eq(counted.census.fluid + counted.census.wall, 132128272);
  uint64_t bytes = UINT64_MAX, host_bytes = UINT64_MAX;
  for (int ranks = 8; ranks <= 128; ranks *= 2) {
    run_plan plan = plan_of(&counted, ranks, CARD);
    const rank_plan *fullest = &plan.per_rank[plan_fullest_rank(&plan)];
    const split_candidate *split = &plan.split.candidates[plan.split.chosen];
    ck_assert(plan.fits);
    ck_assert_uint_le(fullest->costs.bytes_per_particle, 300);
    ck_assert_uint_lt(fullest->bytes_planned, bytes);
    ck_assert_uint_lt(plan_estimates(&plan).host_bytes, host_bytes);
    bytes = fullest->bytes_planned;
    host_bytes = plan_estimates(&plan).host_bytes;
    const rank_search search = rank_search_make(&plan);
    ck_assert(search.min_ranks == 2 && search.lists[0].min_ranks == 4);
    ck_assert_double_le(split->halo_share, ranks <= 16 ? 0.12 : 0.35);
    ck_assert_double_le(split->imbalance, 1.05);
    plan_release(&plan);
  }
  release_case(&counted);
}
END_TEST

static void check_bursts(const char *path) {
  static const int rank_counts[] = {2, 3, 7, 16, 61, 128, 1021, 1024};
  counted_case counted = count_case(path, (spume_options){0});
  for (size_t k = 0; k < COUNT_OF(rank_counts); k++) {
    run_plan plan = plan_of(&counted, rank_counts[k], CARD);
    for (int rank = 0; rank < plan.ranks; rank++) {
      subdomain_map map = subdomain_map_make(&plan.decomposition, rank);
      const rank_plan *planned = &plan.per_rank[rank];
      ck_assert(planned->bursts == map.peer_count);
      ck_assert_uint_eq(planned->needs.cells, (uint64_t)map.line_count * counted.census.grid.cells[FAST]);
      subdomain_map_release(&map);
    }
    plan_release(&plan);
  }
  release_case(&counted);
}

START_TEST(shipped_cases_take_one_burst_per_peer) {
  DIR *folder = opendir(PROBLEMS);
  int cases = 0;
  for (const struct dirent *entry; folder && (entry = readdir(folder));) {
    if (!strstr(entry->d_name, ".cfg")) continue;
    char *path = heap_format(PROBLEMS "%s", entry->d_name);
    check_bursts(path);
    free(path);
    cases++;
  }
  ck_assert_int_gt(cases, 0);
  closedir(folder);
}
END_TEST

START_TEST(a_forced_split_is_obeyed) {
  static const char *const names[] = {[X] = "x", [Y] = "y", [X | Y] = "xy", [Z] = "z", [X | Z] = "xz", [Y | Z] = "yz"};
  counted_case counted = count_case(STILL_WATER, (spume_options){.split_axes = _i});
  for (int ranks = 3; ranks < 20; ranks += 7) {
    run_plan plan = plan_of(&counted, ranks, CARD);
    const axes_text name = split_name(&counted.census.grid, ranks, plan.decomposition.bands);
    ck_assert_str_eq(name.text, names[_i]);
    plan_release(&plan);
  }
  release_case(&counted);
}
END_TEST

START_TEST(the_fastest_axis_is_not_cut) {
  const spume_options options = {
      .has_linearization = true, .linearization = {1, 2, 0}, .split_axes = Y, .device_memory = CARD};
  ck_assert_int_eq(plan_command(STILL_WATER, &options), SPUME_BAD_INPUT);
  ck_assert_holds(status_message(), "Use --linearization zxy");
}
END_TEST

START_TEST(the_log_keeps_its_wordings_and_warns) {
  const char *text = log_of((spume_options){.max_device_particles = 30000001}, 2);
  ck_assert_holds(text, "B/particle\nEstimated memory consumption: 4B/cell");
  ck_assert_holds(text, "device 0 can allocate 30000000 particles");
  ck_assert_holds(text, "data transfers compacted in 1 bursts [0 node + 1 network]");
  ck_assert_ptr_null(strstr(text, "warning"));
  text = log_of((spume_options){.max_device_particles = 90000000, .debug = DEBUG_BURSTS}, 2);
  ck_assert_holds(text, "exceeds the estimate");
  ck_assert_holds(text, "Candidate splits");
  text = log_of((spume_options){.particles_per_height = 200, .split_axes = Z}, 32);
  ck_assert_holds(text, "--split xy has");
  text = log_of((spume_options){.particles_per_height = 200, .split_axes = X | Y}, 32);
  ck_assert_ptr_null(strstr(text, "warning"));
}
END_TEST

static bool spacing_fits(double deltap, int ranks) {
  case_override spacing = {"deltap", heap_format("%.17g", deltap), "--deltap", false};
  counted_case counted = count_case(
      STILL_WATER, (spume_options){.override_count = 1, .overrides = &spacing, .neighbor_lists = LISTS_STORED});
  const bool fits = case_fits(&counted, ranks, CARD);
  release_case(&counted);
  free(spacing.value);
  return fits;
}

START_TEST(a_misfit_prints_and_its_remedies_work) {
  const spume_options options = {
      .particles_per_height = 400, .ranks = _i, .device_memory = CARD, .json = true, .neighbor_lists = LISTS_STORED};
  start_capture();
  const spume_status status = plan_command(STILL_WATER, &options);
  json_t *plan = json_loads(stop_capture(), 0, NULL);
  ck_assert_int_eq(status, SPUME_DOES_NOT_FIT);
  int fits, fewest, figure;
  const char *name;
  json_t *rank, *any;
  ck_assert_int_eq(json_unpack(plan, "{s{so so} sb si si si ss ss ss s[o]}", "particles", "fluid", &any, "wall", &any,
                               "fits", &fits, "min_ranks", &fewest, "bytes_per_particle", &figure, "bytes_per_cell",
                               &figure, "neighbor_lists", &name, "linearization", &name, "split", &name, "per_rank",
                               &rank),
                   0);
  static const char *const keys[] = {
      "owned",     "halo",  "cells",  "free_bytes",    "cell_bytes",         "fixed_bytes",
      "allocable", "peers", "bursts", "bytes_planned", "safety_margin_bytes"};
  for (size_t k = 0; k < COUNT_OF(keys); k++) ck_assert(json_is_integer(json_object_get(rank, keys[k])));
  ck_assert(!fits && fewest == 4);
  ck_assert_holds(status_message(), "Largest buffers: list_pool");
  ck_assert_holds(status_message(), "run on ");
  ck_assert_int_eq(strtol(strstr(status_message(), "run on ") + strlen("run on "), NULL, 10), fewest);
  ck_assert(!strstr(status_message(), "use --neighbor-lists streamed") == (_i == 1));
  ck_assert_holds(status_message(), "--deltap ");
  const double deltap = strtod(strstr(status_message(), "--deltap ") + strlen("--deltap "), NULL);
  ck_assert(spacing_fits(deltap, _i) && !spacing_fits(0.97 * deltap, _i));
  json_decref(plan);
}
END_TEST

START_TEST(a_margin_past_the_memory_leaves_nothing) {
  spume_options options = {.margin_kind = MARGIN_BYTES, .margin_bytes = UINT64_MAX, .json = _i};
  ck_assert_int_eq(plan_command(STILL_WATER, &options), SPUME_BAD_INPUT);
  ck_assert_holds(status_message(), "--device-memory");
  options.device_memory = CARD;
  start_capture();
  const spume_status status = plan_command(STILL_WATER, &options);
  const char *text = stop_capture();
  ck_assert_int_eq(status, SPUME_DOES_NOT_FIT);
  ck_assert_holds(text, options.json ? "\"min_ranks\": null" : "Fits: no");
  ck_assert_holds(status_message(), "lower --safety-margin");
}
END_TEST

START_TEST(a_rank_past_the_index_limits_does_not_fit) {
  counted_case counted = count_case(STILL_WATER, (spume_options){.max_device_particles = UINT64_MAX});
  counted.census.grid.cells[FAST] = 90000000;
  run_plan plan = plan_of(&counted, 1, UINT64_MAX);
  ck_assert(!plan.fits && plan.per_rank[0].allocable == MAX_RANK_PARTICLES);
  const rank_search search = rank_search_make(&plan);
  plan_refuse(&plan, &search);
  ck_assert_holds(status_message(), "cells, and a rank can index 2,000,000,000");
  plan_release(&plan);
  release_case(&counted);
}
END_TEST

START_TEST(a_frame_counts_only_what_it_holds) {
  counted_case counted = count_case(STILL_WATER, (spume_options){0});
  run_plan plan = plan_of(&counted, 1, CARD);
  ck_assert_uint_eq(plan_estimates(&plan).frame_bytes, 64 * (counted.census.fluid + counted.census.wall));
  counted.setup.frame_walls = FRAME_WALLS_ONCE;
  counted.setup.omitted_fields = FRAME_ID;
  ck_assert_uint_eq(plan_estimates(&plan).frame_bytes, 56 * counted.census.fluid);
  plan_release(&plan);
  release_case(&counted);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, a_frame_counts_only_what_it_holds);
  tcase_add_test(tests, allocable_follows_the_formula_and_never_wraps);
  tcase_add_loop_test(tests, random_plans_keep_their_promises, 0, SWEEP(120));
  tcase_add_test(tests, the_large_tank_fits_and_more_ranks_add_room);
  tcase_add_test(tests, shipped_cases_take_one_burst_per_peer);
  tcase_add_loop_test(tests, a_forced_split_is_obeyed, X, X | Y | Z);
  tcase_add_test(tests, the_fastest_axis_is_not_cut);
  tcase_add_test(tests, the_log_keeps_its_wordings_and_warns);
  tcase_add_loop_test(tests, a_misfit_prints_and_its_remedies_work, 1, 4);
  tcase_add_loop_test(tests, a_margin_past_the_memory_leaves_nothing, 0, 2);
  add_slow_test(tests, a_rank_past_the_index_limits_does_not_fit);
}
