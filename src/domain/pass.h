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

/* pass_run() in two parts, for stored lists. The first queues the interior and is not collective, so a pass that
 * changes no state may be left at that. The edge queue must by then follow all earlier work. */
void pass_begin(subdomain *local, const kernel_call *pass);
void pass_complete(subdomain *local, const kernel_call *pass);

/* Exchanges nothing: a pass that sends nothing, on the particles from `first`, a slice's start. It is not collective
 * once every rank has called halo_flush(). */
void pass_run_locally(subdomain *local, const kernel_call *pass, uint32_t first, uint32_t end);

/* Runs a kernel that is no pass on the interior from `first` on, for as long as an exchange takes. Returns where it
 * stopped. */
uint32_t pass_overlap(subdomain *local, const kernel_call *call, uint32_t first);
