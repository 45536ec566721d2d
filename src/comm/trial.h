/* An exchange that MPI may not survive, such as its first with device pointers. */
#pragma once

#include "base/status.h"

#include <stddef.h>

/* Collective. Sends to the rank `shift` above, and receives from the one `shift` below, counting in a ring.
 * If MPI crashes, fails or takes a minute, it cannot be used again, even to stop. The process then prints `advice`
 * and exits with `status`. */
void comm_try_shift(const void *outgoing, void *incoming, size_t bytes, int shift, spume_status status,
                    const char *advice);
