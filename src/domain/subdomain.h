/* A rank's part of the simulation: its lines, its particles in storage order, and their lists. */
#pragma once

#include "backend/workspace.h"
#include "comm/comm.h"
#include "grid/location.h"
#include "grid/subdomain_map.h"
#include "particles/particle_source.h"

/* One peer's share of a halo exchange. */
typedef struct {
  uint32_t send_first, send_count;       /* in the send buffer */
  uint32_t receive_first, receive_count; /* in the halo */
} halo_burst;

typedef struct {
  workspace space; /* space.data.owned counts the owned particles */
  const partition *decomposition;
  subdomain_map map;
  uint32_t edge_first; /* the start of the slice that holds the first edge particle */
  uint32_t walls;      /* among the owned particles */
  uint32_t halo, sent;
  uint32_t streamed_particles; /* whose lists the pool is sure to hold */
  uint64_t work;               /* of a step, in list entries */

  halo_burst *bursts; /* per peer */
  comm_transfers transfers;
  record *awaited; /* whose halo is on its way, or NULL */
  bool is_direct;  /* MPI reads and writes the device's memory itself */
  record *staging; /* otherwise: the records sent, then those received */
  size_t staging_records;

  const flow_zone *outlets;
  size_t outlet_count;
  uint64_t *left; /* by each outlet, over all ranks */

  uint64_t step; /* for messages */
  uint64_t lost; /* over all ranks */
  bool logs_losses_quietly;
  uint32_t escaped_shape; /* 1 + a wall shape that has left the domain, which fails a rebuild; or 0 */
  uint64_t exchanges, messages, bytes_sent;
  double seconds_on_halos, seconds_agreeing;
} subdomain;

/* What a particle costs beside its list, in list entries. */
enum { WORK_PER_PARTICLE = 5 };

/* Takes on `rank`'s lines of `cuts`, with no particles yet. Not collective. The device, the limits and the constants
 * in `part->space` must be set. Follow it with subdomain_import() and subdomain_index(). */
spume_status subdomain_open(subdomain *local, const partition *decomposition, int rank, const memory_extents *planned,
                            const memory_extents *needs);
void subdomain_close(subdomain *local);

/* Adds particles whose anchors are on owned lines, for which there must be room. Not collective. */
void subdomain_import(subdomain *local, const particle *particles, size_t count);

/* The owned particles. */
particle_source subdomain_particles(subdomain *local);

/* The length of each owned particle's list. Not collective. */
spume_status subdomain_read_list_lengths(subdomain *local, uint16_t *lengths);

/* Collective: sorts the particles by their anchors, fills the halo and builds the lists, growing if need be.
 * After SPUME_DOES_NOT_FIT the owned particles are still whole, if the buffers are. */
spume_status subdomain_index(subdomain *local);

/* Collective: sets the anchors `lead` seconds ahead of the particles, hands those to their new owners, and indexes. */
spume_status subdomain_rebuild(subdomain *local, double lead);

/* Collective: an agreement whose message names the rank and the step. */
spume_status subdomain_allreduce(subdomain *local, spume_status status, comm_reduction *tally);

/* The present extents, with the counts that are in use. */
memory_extents subdomain_needs(const subdomain *local);
