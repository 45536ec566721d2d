/* Running a pass over the owned particles, as kernels/table.h declares it. */
#pragma once

#include "domain/subdomain.h"

/* Collective. `then`, unless NULL, is an item kernel that amends each particle's result.
 *
 * The interior reads no halo, so it runs while what the pass reads is on its way. The edge runs as soon as that has
 * come, and what it changed is sent at once. That may still be on its way on return, so anything but a pass that
 * touches the halo or changes the edge needs halo_finish() first. A failure of the device shows at the next wait. */
void pass_run(subdomain *local, const kernel_call *pass, const kernel_call *then);

/* The same, but what it changed is sent only when a pass reads it. A rebuild before then makes that needless. */
void pass_run_without_sending(subdomain *local, const kernel_call *pass, const kernel_call *then);

/* Queues interior particles of the next pass ahead of time: on a GPU all, and on a CPU as many as an exchange leaves
 * time for. Not collective, and only for stored lists and a pass that changes no state. The edge queue must by now
 * follow all earlier work. The next pass_run() completes the pass, unless it is abandoned because its input has
 * changed. */
void pass_begin(subdomain *local, const kernel_call *pass);
static inline bool pass_has_begun(const subdomain *local) { return local->begun_particles > 0; }
static inline void pass_abandon(subdomain *local) { local->begun_particles = 0; }

/* Exchanges nothing: a pass that sends nothing, on the particles from `first`, a slice's start. It is not collective
 * once every rank has called halo_flush(). */
void pass_run_locally(subdomain *local, const kernel_call *pass, uint32_t first, uint32_t end);

/* Runs a kernel that is no pass on the interior from `first` on, for as long as an exchange takes. Returns where it
 * stopped. */
uint32_t pass_overlap(subdomain *local, const kernel_call *call, uint32_t first);
