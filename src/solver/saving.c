/* Checkpoints of a run in progress, and the stops that leave one. */
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "solver/simulation.h"

spume_status saving_write_checkpoint(simulation *run) {
  const double start = clock_seconds();
  const particle_source particles =
      run->has_particles ? subdomain_particles(&run->local) : particle_array_source(&run->stranded);
  run->progress.lost = run->local.lost;
  TRY(output_write_checkpoint(run->output, &run->progress, &run->forcing, &run->census.grid, &particles));
  stopping_note_checkpoint(&run->watch, start);
  log_to_file("Checkpoint at step %s, t = %.9g s, in %.3g s", text_count(run->progress.step).text, run->progress.time,
              run->watch.checkpoint_seconds);
  return SPUME_OK;
}

spume_status saving_answer(simulation *run, stop_request request) {
  const run_progress *progress = &run->progress;
  const bool stops = request >= REQUEST_STOP_FOR_TIME;
  if (request == REQUEST_NONE || (!stops && !simulation_writes_particles(run))) return SPUME_OK;
  TRY(saving_write_checkpoint(run));
  if (!stops) return SPUME_OK;
  if (progress->repack_step < progress->repack_steps)
    return status_fail(SPUME_STOPPED,
                       "stopped %s at step %s of the repacking, with a checkpoint. To go on, add --resume %s",
                       stopping_cause(request), text_count(progress->repack_step).text, output_directory(run->output));
  return status_fail(SPUME_STOPPED, "stopped %s at step %s, t = %.6g s, with a checkpoint. To go on, add --resume %s",
                     stopping_cause(request), text_count(progress->step).text, progress->time,
                     output_directory(run->output));
}
