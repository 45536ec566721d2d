#include "plan/json.h"

#include "base/heap.h"
#include "plan/estimates.h"

/* JSON's integers are signed here, and a margin may be as large as the user likes. */
static json_int_t json_count(uint64_t count) { return (json_int_t)MIN(count, INT64_MAX); }

static json_t *rank_to_json(const rank_plan *rank) {
  const struct {
    const char *key;
    uint64_t value;
  } figures[] = {{"owned", rank->owned},
                 {"halo", rank->halo},
                 {"cells", rank->extents.cells},
                 {"free_bytes", rank->free_bytes},
                 {"cell_bytes", rank->costs.cell_bytes},
                 {"fixed_bytes", rank->costs.fixed_bytes},
                 {"safety_margin_bytes", rank->safety_margin_bytes},
                 {"allocable", rank->allocable},
                 {"bytes_planned", rank->bytes_planned},
                 {"peers", (uint64_t)rank->peers},
                 {"bursts", (uint64_t)rank->bursts},
                 {"inflow_room", rank->inflow_room},
                 {"particles_planned", rank->extents.particles},
                 {"work", rank->work}};
  json_t *object = json_object();
  for (size_t k = 0; k < COUNT_OF(figures); k++)
    json_object_set_new(object, figures[k].key, json_integer(json_count(figures[k].value)));
  return object;
}

static json_t *candidates_to_json(const case_census *census, const run_plan *plan) {
  json_t *list = json_array();
  for (int k = 0; k < plan->split.count; k++) {
    const split_candidate *split = &plan->split.candidates[k];
    json_array_append_new(list, json_pack("{ss si si sf sf sb}", "split",
                                          split_name(&census->grid, plan->ranks, split->bands).text, "bands",
                                          split->bands, "bursts", split->bursts, "halo_share", split->halo_share,
                                          "imbalance", split->imbalance, "chosen", k == plan->split.chosen));
  }
  return list;
}

static json_t *buffers_to_json(const rank_plan *rank) {
  const memory_layout layout = layout_make(&rank->extents);
  json_t *object = json_object();
  for (size_t k = 0; k < layout.count; k++)
    json_object_set_new(object, layout.buffers[k].name, json_integer(json_count(layout.buffers[k].bytes)));
  return object;
}

static json_t *fewest_to_json(int ranks) { return ranks ? json_integer(ranks) : json_null(); }

static json_t *lists_to_json(const list_search *lists) {
  return json_pack("{sI sb so}", "bytes_per_particle", json_count(lists->bytes_per_particle), "fits", lists->fits,
                   "min_ranks", fewest_to_json(lists->min_ranks));
}

json_t *plan_to_json(const simulation_case *setup, const spume_options *options, const case_census *census,
                     const run_plan *plan, const rank_search *search) {
  const int fullest = plan_fullest_rank(plan);
  const memory_costs *costs = &plan->per_rank[0].costs;
  const run_length length = plan_length(setup, options, census);
  json_t *per_rank = json_array();
  for (int rank = 0; rank < plan->ranks; rank++) json_array_append_new(per_rank, rank_to_json(&plan->per_rank[rank]));
  const struct {
    const char *key;
    json_t *value;
  } members[] = {
      {"particles", json_pack("{sI sI}", "fluid", json_count(census->fluid), "wall", json_count(census->wall))},
      {"deltap", json_real(setup->model.deltap)},
      {"ranks", json_integer(plan->ranks)},
      {"fits", json_boolean(plan->fits)},
      {"min_ranks", fewest_to_json(search->min_ranks)},
      {"bytes_per_particle", json_integer(json_count(costs->bytes_per_particle))},
      {"bytes_per_cell", json_integer(json_count(costs->bytes_per_cell))},
      {"host_bytes_per_rank", json_integer(json_count(plan_host_bytes(setup, options, census, plan)))},
      {"bytes_per_frame", json_integer(json_count(plan_frame_bytes(setup, census)))},
      {"frames_planned", json_integer(json_count(length.frames))},
      {"bytes_per_checkpoint", json_integer(json_count(length.checkpoint_bytes))},
      {"max_dt", json_real(length.max_dt)},
      {"min_steps", json_integer(json_count(length.min_steps))},
      {"neighbor_lists", json_string(plan_lists_name(plan->streams_lists))},
      {"neighbor_list_options",
       json_pack("{so so}", "stored", lists_to_json(&search->lists[0]), "streamed", lists_to_json(&search->lists[1]))},
      {"linearization", json_string(grid_linearization(&census->grid).text)},
      {"split", json_string(split_name(&census->grid, plan->ranks, plan->decomposition.bands).text)},
      {"bands", json_integer(plan->decomposition.bands)},
      {"cut_blend", json_real(plan->blend)},
      {"split_candidates", candidates_to_json(census, plan)},
      {"fullest_rank", json_pack("{si so}", "rank", fullest, "buffers", buffers_to_json(&plan->per_rank[fullest]))},
      {"per_rank", per_rank}};
  json_t *object = json_object();
  for (size_t k = 0; k < COUNT_OF(members); k++) json_object_set_new(object, members[k].key, members[k].value);
  return object;
}
