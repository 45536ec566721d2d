#include "plan/command.h"

#include "base/log.h"
#include "base/text.h"
#include "case/load.h"
#include "plan/estimates.h"
#include "plan/json.h"
#include "plan/log.h"
#include "plan/refusal.h"

#include <stdlib.h>

enum { NOTABLE_BYTES = 1000000 };
enum { OWNED, HALO, CELLS, ALLOCABLE, BURSTS, MEMORY, COLUMNS };

typedef struct {
  uint64_t column[COLUMNS];
} rank_row;

static rank_row row_of(const rank_plan *rank) {
  return (rank_row){
      {rank->owned, rank->halo, rank->extents.cells, rank->allocable, (uint64_t)rank->bursts, rank->bytes_planned}};
}

static void print_row(const char *label, rank_row row) {
  const uint64_t *figure = row.column;
  log_info("  %-8s %15s %13s %15s %14s %7s %9s", label, text_count(figure[OWNED]).text, text_count(figure[HALO]).text,
           text_count(figure[CELLS]).text, text_count(figure[ALLOCABLE]).text, text_count(figure[BURSTS]).text,
           text_bytes(figure[MEMORY]).text);
}

static void print_summary_rows(const run_plan *plan) {
  rank_row least = row_of(plan->per_rank), greatest = least, mean = {{0}};
  for (int rank = 0; rank < plan->ranks; rank++) {
    const rank_row row = row_of(&plan->per_rank[rank]);
    for (int k = 0; k < COLUMNS; k++) {
      least.column[k] = MIN(least.column[k], row.column[k]);
      greatest.column[k] = MAX(greatest.column[k], row.column[k]);
      mean.column[k] += row.column[k];
    }
  }
  for (int k = 0; k < COLUMNS; k++) mean.column[k] = (mean.column[k] + plan->ranks / 2) / plan->ranks;
  print_row("least", least);
  print_row("mean", mean);
  print_row("greatest", greatest);
}

static void print_ranks(const run_plan *plan) {
  log_info("\n  %-8s %15s %13s %15s %14s %7s %9s", "rank", "owned", "halo", "cells", "allocable", "bursts", "memory");
  if (plan->ranks > MAX_LISTED_RANKS)
    print_summary_rows(plan);
  else
    for (int rank = 0; rank < plan->ranks; rank++) print_row(text_count(rank).text, row_of(&plan->per_rank[rank]));
}

static void print_buffers(const run_plan *plan) {
  const int fullest = plan_fullest_rank(plan);
  const rank_plan *rank = &plan->per_rank[fullest];
  const memory_layout layout = layout_make(&rank->extents);
  log_info("\nMemory of rank %d%s, for %s particles with room to grow:\n  %-16s %17s %6s %9s", fullest,
           plan->ranks > 1 ? ", the fullest" : "", text_count(rank->extents.particles).text, "buffer", "elements",
           "each", "bytes");
  for (const buffer_layout *buffer = layout.buffers; buffer < layout.buffers + layout.count; buffer++)
    if (buffer->bytes)
      log_info("  %-16s %17s %6s %9s", buffer->name, text_count(buffer->elements).text,
               text_bytes(buffer->element_size).text, text_bytes(buffer->bytes).text);
  log_info("  %-41s %9s\n  %-41s %9s\n  %-41s %9s\n", "total, with alignment", text_bytes(layout.bytes).text,
           "safety margin", text_bytes(rank->safety_margin_bytes).text, "free", text_bytes(rank->free_bytes).text);
}

static void print_lists(const run_plan *plan, const rank_search *search) {
  log_info("\n  %-16s %12s %6s %13s", "neighbour lists", "per particle", "fits", "fewest ranks");
  for (int streams = 0; streams <= 1; streams++) {
    const list_search *lists = &search->lists[streams];
    log_info("  %-16s %12s %6s %13s%s", plan_lists_name(streams), text_bytes(lists->bytes_per_particle).text,
             lists->fits ? "yes" : "no", lists->min_ranks ? text_count(lists->min_ranks).text : "none",
             streams == plan->streams_lists ? "  chosen" : "");
  }
  log_info("%s", "");
}

static void print_host(const simulation_case *setup, const spume_options *options, const case_census *census,
                       const run_plan *plan) {
  log_info("Host memory per rank: up to about %s, and what CUDA takes for itself",
           text_bytes(plan_host_bytes(setup, options, census, plan)).text);
  const memory_use geometry = plan_geometry_memory(&setup->geometry);
  if (geometry.peak >= NOTABLE_BYTES)
    log_info("  of which the shapes' files and lakes take %s while the case loads, and %s after that",
             text_bytes(geometry.peak).text, text_bytes(geometry.held).text);
}

static void print_disk(const simulation_case *setup, const spume_options *options, const case_census *census) {
  const run_length length = plan_length(setup, options, census);
  const uint64_t frame = plan_frame_bytes(setup, census);
  const uint64_t all = (uint64_t)MIN((double)frame * (double)length.frames, 1e19);
  log_info("Each frame: %s, so %s for the run's %s", text_bytes(frame).text, text_bytes(all).text,
           text_count(length.frames).text);
  log_info("Each checkpoint: %s", text_bytes(length.checkpoint_bytes).text);
}

static void print_table(const simulation_case *setup, const spume_options *options, const case_census *census,
                        const run_plan *plan, const rank_search *search) {
  const short_text each = text_bytes(options->device_memory);
  log_info("Plan for %s at deltap %g, on %d x %s", setup->name, setup->model.deltap, plan->ranks, each.text);
  plan_log_bodies(setup);
  plan_log_overview(setup, options, census, plan);
  print_ranks(plan);
  print_buffers(plan);
  if (plan->ranks > 1) {
    plan_log_candidates(census, plan);
    log_info("%s", "");
  }
  print_host(setup, options, census, plan);
  print_disk(setup, options, census);
  print_lists(plan, search);
  const int fewest = search->min_ranks;
  log_info("Fewest ranks of %s that fit: %s%s", each.text, fewest ? "" : "none up to ",
           text_count(fewest ? fewest : search->searched_ranks).text);
  log_info("Fits: %s", plan->fits ? "yes" : "no");
}

static void print_object(json_t *object) {
  char *text = json_dumps(object, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
  log_info("%s", text);
  free(text);
  json_decref(object);
}

/* A case that is quick to count gets its exact plan, however far it is from fitting. */
static spume_status check_roughly(const simulation_case *setup, const spume_options *options,
                                  const case_census *census) {
  const int ranks = MAX(options->ranks, 1);
  if (!census->is_slow_to_count) return SPUME_OK;
  const spume_status status = plan_check_roughly(setup, options, census, ranks, options->device_memory);
  if (status != SPUME_OK && options->json)
    print_object(plan_rough_json(setup, options, census, ranks, options->device_memory));
  return status;
}

static spume_status print_plan(const simulation_case *setup, const spume_options *options, const case_census *census) {
  run_plan plan;
  TRY(plan_make_even(setup, options, census, MAX(options->ranks, 1), options->device_memory, &plan));
  const rank_search search = rank_search_make(setup, options, census, &plan);
  if (options->json)
    print_object(plan_to_json(setup, options, census, &plan, &search));
  else
    print_table(setup, options, census, &plan, &search);
  plan_log_warnings(setup, options, census, &plan);
  spume_status status = plan.fits ? SPUME_OK : plan_refuse(setup, options, &plan, &search);
  if (fflush(stdout) != 0 || ferror(stdout))
    status = status_fail(SPUME_IO_FAILURE, "the plan could not be written to standard output. Is the disk full?");
  plan_release(&plan);
  return status;
}

spume_status plan_command(const char *case_path, const spume_options *options) {
  if (!options->device_memory)
    return status_fail(SPUME_BAD_INPUT, "plan needs --device-memory SIZE, the free memory of one GPU: for example "
                                        "--device-memory 11GB. `spume devices` on a GPU node shows it.");
  simulation_case setup;
  TRY(case_load(case_path, options, &setup));
  case_census census;
  spume_status status = census_start(&setup, options, &census);
  if (status == SPUME_OK) status = check_roughly(&setup, options, &census);
  if (status == SPUME_OK) status = census_count(&setup, &census);
  if (status == SPUME_OK) status = print_plan(&setup, options, &census);
  census_release(&census);
  case_release(&setup);
  return status;
}
