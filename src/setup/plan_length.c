/* How many steps a run takes, and what it puts on the disk. */
#include "memory/frame_size.h"
#include "physics/time_step.h"
#include "setup/plan_parts.h"

#include <math.h>

/* Sums of steps are rounded, so a span that is a hair over a whole number counts as that number. */
static uint64_t spans_in(double time, double span) { return (uint64_t)fmin(ceil(time / span * (1 - 1e-10)), 1e18); }

run_length plan_length(const simulation_case *setup, const spume_options *options, const case_survey *survey) {
  run_length length = {.longest_dt = time_step_choose(&setup->model, &(flow_extremes){0})};
  length.fewest_steps = spans_in(setup->end_time, length.longest_dt);
  const uint64_t later_frames = setup->frames_every > 0 ? spans_in(setup->end_time, setup->frames_every) : 1;
  length.frames = options->last_frame_only ? 1 : 1 + MIN(later_frames, length.fewest_steps);
  length.checkpoint_bytes =
      (survey->fluid + survey->wall) * checkpoint_size_of_particle(setup->model.integrator == INTEGRATOR_VERLET);
  return length;
}

uint64_t plan_frame_bytes(const simulation_case *setup, const case_survey *survey) {
  const bool wide = frame_size_needs_wide_points(setup->domain_min, setup->domain_max, setup->model.deltap);
  const uint64_t particles = survey->fluid + (setup->frame_walls == FRAME_WALLS_ALWAYS ? survey->wall : 0);
  return particles * frame_size_of_particle(wide, case_frame_fields(setup));
}
