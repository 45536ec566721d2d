/* What a run writes between steps: rows of the series, frames and checkpoints. None of it changes the result. */
#pragma once

#include "solver/simulation.h"

spume_status save_series_row(simulation *run);
spume_status save_frame(simulation *run);
spume_status save_frame_in_background(simulation *run); /* see output_start_frame() */
spume_status save_checkpoint(simulation *run);

/* Local. What this rank asks for after a step. */
stop_request save_make_request(simulation *run);

/* Writes the checkpoint that the request calls for, if any. SPUME_STOPPED if it asks for that. */
spume_status save_on_request(simulation *run, stop_request request);

/* Local. Owned particles in a frame's units, from `first`, which starts a slice. */
spume_status read_frame_chunk(simulation *run, uint64_t first, size_t count, bool has_optional_arrays,
                              frame_chunk *chunk);
