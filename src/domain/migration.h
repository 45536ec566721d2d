/* Particles that cross to a peer's lines. They go from device to device. */
#pragma once

#include "domain/subdomain.h"

/* Of the particles that sort_locate() has marked. They stay until the sort drops them. */
typedef struct {
  uint32_t migrants, departing;
} outgoing_counts;

/* Collective among peers, after sort_locate(). Sends the migrants, and appends the incoming ones.
 *
 * It needs no room of its own and so cannot fail for want of any: a migrant was in its new owner's halo, whose place it
 * takes. A failure of the device shows later. */
outgoing_counts migration_exchange(subdomain *local);

/* For the kernels that pack and unpack migrants. */
migrant_arguments migration_format(const subdomain *local);

/* Exchanges the migrants that are being packed on the edge queue, and appends those that come on the same queue. */
void migration_transfer(subdomain *local, const exchange_burst *bursts, int count);
