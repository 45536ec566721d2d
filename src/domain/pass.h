/* Running a pass over the owned particles, as kernels/table.h declares it. */
#pragma once

#include "domain/subdomain.h"

/* Collective. Brings the halo of what the pass reads up to date, runs it, and sends what it wrote in one message per
 * peer. `then`, unless NULL, is an item kernel that amends each particle's result before it is sent.
 *
 * The edge goes before the interior, so that the message travels meanwhile. It may still be on its way on return: the
 * next pass begins with up to half of its interior, which reads no halo, and anything else that touches the halo needs
 * halo_finish() first. A failure of the device shows at the next wait. */
void pass_run(subdomain *local, const kernel_call *pass, const kernel_call *then);

/* Not collective, and exchanges nothing: a pass that sends nothing, on the particles from `first`, a slice's start. */
void pass_run_locally(subdomain *local, const kernel_call *pass, uint32_t first, uint32_t end);
