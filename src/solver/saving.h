/* What a run writes between steps: rows of the series, frames and checkpoints. None of it changes the result. */
#pragma once

#include "solver/simulation.h"

spume_status save_series_row(simulation *run);
spume_status save_frame(simulation *run);
spume_status save_checkpoint(simulation *run);

/* Writes the checkpoint that the request calls for, if any. SPUME_STOPPED if it asks for that. */
spume_status save_on_request(simulation *run, stop_request request);

/* Local. Particles in a frame's units, without the arrays that need a pass. */
void fill_frame_chunk(const simulation *run, const particle *batch, size_t count, frame_chunk *chunk);
