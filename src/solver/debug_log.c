/* What --debug prints. Ranks send their lines to the first, so that lines never interleave. */
#include "base/heap.h"
#include "base/log.h"
#include "base/text.h"
#include "solver/simulation.h"

#include <math.h>
#include <stdlib.h>

void debug_log_buffers(simulation *run) {
  const workspace *space = &run->local.space;
  const rank_plan *plan = &run->plan.per_rank[comm_rank()];
  const memory_layout planned = layout_make(&plan->extents);
  char *text = NULL;
  size_t size;
  FILE *lines = open_memstream(&text, &size);
  fprintf(lines, "%srank %d buffers: %s bytes free before\n", comm_rank() ? "\n" : "", comm_rank(),
          text_count(space->free_before).text);
  fprintf(lines, "  %-16s %15s %8s %17s %17s %17s\n", "buffer", "elements", "size", "bytes", "planned",
          "running total");
  for (size_t k = 0; k < space->layout.count; k++) {
    const buffer_layout *buffer = &space->layout.buffers[k];
    fprintf(lines, "  %-16s %15s %8s %17s %17s %17s\n", buffer->name, text_count(buffer->elements).text,
            text_count(buffer->element_size).text, text_count(buffer->bytes).text,
            text_count(planned.buffers[k].bytes).text, text_count(buffer->offset + buffer->bytes).text);
  }
  fprintf(lines, "rank %d total: %s bytes allocated, %s planned, %s free after", comm_rank(),
          text_count(space->bytes_allocated).text, text_count(plan->bytes_planned).text,
          text_count(space->device->free_memory(space->device)).text);
  fclose(lines);
  char *all = comm_gather_text(text);
  if (all) log_info("%s", all);
  free(all);
  free(text);
}

static void log_spread(const char *name, double mine) {
  double *all = heap_allocate(comm_size(), sizeof *all);
  comm_gather_all(&mine, sizeof mine, all);
  double least = INFINITY, sum = 0, greatest = 0;
  for (int rank = 0; rank < comm_size(); rank++) {
    least = fmin(least, all[rank]);
    greatest = fmax(greatest, all[rank]);
    sum += all[rank];
  }
  if (greatest > 0) log_info("  %-22s %12.4f %12.4f %12.4f", name, least, sum / comm_size(), greatest);
  free(all);
}

void debug_log_timing(const simulation *run) {
  const subdomain *local = &run->local;
  log_info("Timing over ranks, in seconds:\n  %-22s %12s %12s %12s", "", "least", "mean", "greatest");
  for (stage_id stage = 0; stage < STAGE_COUNT; stage++)
    log_spread(stage_name(stage), local->space.stage_seconds[stage]);
  log_spread("waiting for halos", local->seconds_on_halos);
  log_spread("waiting to agree", local->seconds_agreeing);
  log_spread("all stepping", run->seconds.stepping);
  log_spread("all output", run->seconds.output);
  log_spread("megabytes sent", (double)local->bytes_sent / 1e6);
}
