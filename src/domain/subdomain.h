/* A rank's share of the simulation: its lines of cells, its particles in storage order, and their lists. */
#pragma once

#include "backend/workspace.h"
#include "comm/comm.h"
#include "grid/subdomain_map.h"
#include "particles/particle_source.h"

/* One peer's share of a halo exchange, in particles. */
typedef struct {
  uint32_t send_first, send_count;       /* in the send buffer */
  uint32_t receive_first, receive_count; /* in the halo */
} halo_burst;

/* Kept by domain/halo.c. */
typedef struct {
  uint32_t received, sent, strip_count; /* the first two count particles */
  uint32_t edge_first;                  /* the start of the slice that holds the first edge particle */
  halo_burst *bursts;                   /* per peer */
  /* The fields whose halo is up to date, or on its way. Only a sort and halo_outdate() take fields out of
   * it. Otherwise a field that neighbours read may change only in a pass that declares it, and thus sends it.
   */
  field_set current;
  field_set in_flight;
  comm_transfers transfers;
  bool is_direct; /* MPI reads and writes the device's memory itself */
  char *staging;  /* otherwise: the fields sent, then those received */
  size_t staging_bytes;
  uint64_t exchanges, messages, bytes_sent;
  double seconds;
} halo_state;

/* Particles that are out of the run, counted over all ranks. Kept by domain/migration.c. */
typedef struct {
  uint64_t *by_zone; /* borrowed; only an outlet's entry is changed */
  uint64_t lost;     /* outside the domain */
  bool logs_quietly;
  uint32_t escaped_shape; /* 1 + a wall shape that has left the domain, which fails a rebuild; or 0 */
} departure_counts;

typedef struct {
  workspace space;
  const partition *decomposition;
  subdomain_map map;
  const flow_zone *zones;      /* borrowed; the context has their counts */
  uint32_t walls;              /* among the owned particles */
  uint32_t streamed_particles; /* whose lists the pool is sure to hold */
  uint64_t work;               /* of a step, in list entries */
  halo_state halo;
  departure_counts departures;
  uint64_t step; /* for messages */
  double seconds_reducing;
} subdomain;

/* What a particle costs beside its list, in list entries. */
enum { WORK_PER_PARTICLE = 5 };

static inline uint32_t subdomain_owned(const subdomain *local) { return local->space.context.owned; }

/* Takes on `rank`'s lines, with no particles yet. Not collective. The device, the limits and the constants in
 * `local->space` must be set. Follow it with subdomain_import() and rebuild_after_import(). */
spume_status subdomain_open(subdomain *local, const partition *decomposition, int rank, const memory_extents *planned,
                            const memory_extents *needs);
void subdomain_close(subdomain *local);

/* Adds particles whose reference positions are on owned lines, for which there must be room. Not collective. */
void subdomain_import(subdomain *local, const particle *particles, size_t count);

/* The owned particles. */
particle_source subdomain_particles(subdomain *local);

/* Puts the rank and the step before the message of a failure. Not collective. */
spume_status subdomain_name_rank(const subdomain *local, spume_status status);

/* Collective: comm_allreduce() and comm_reduce_status(), with a message that names the rank and the step. */
spume_status subdomain_allreduce(subdomain *local, spume_status status, uint64_t *values, size_t maxima, size_t sums);
spume_status subdomain_reduce_status(subdomain *local, spume_status status);

/* The present extents, with the counts that are in use. */
memory_extents subdomain_needs(const subdomain *local);
