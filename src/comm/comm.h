/* The only MPI calls. An MPI error ends the job, as MPI's default handler does. Unless noted, calls are collective. */
#pragma once

#include "base/status.h"

#include <stdint.h>

/* Starts MPI unless it is running. Before this, a process counts as the only rank and may call everything here. */
void comm_start(void);
/* The same, but it refuses a process that was started as one of several and finds itself alone. */
spume_status comm_join_world(void);
void comm_leave(void); /* a process is then the only rank again, and MPI goes on */
void comm_stop(void);  /* leaves, and stops MPI if comm_start() started it */

/* Not collective, and valid at any time. */
typedef enum { COMM_NOT_STARTED, COMM_RUNNING, COMM_ENDED } comm_phase;
comm_phase comm_mpi_phase(void);
char *comm_library(void); /* its name and version, as a new string */

/* Not collective. */
int comm_rank(void);
int comm_size(void);
int comm_node_rank(void);
int comm_node_of(int rank); /* the lowest rank on the same node */

/* Whether mpirun or srun started this process, and whether as rank 0. Valid before comm_start(). From then
 * on the first process is rank 0 of the ranks that were joined last. */
bool comm_is_launched(void);
bool comm_is_first_process(void);

/* Whether MPI, which must be running, says that it takes device pointers. Some that do cannot tell. Not collective. */
bool comm_is_cuda_aware(void);

/* Returns, on every rank, the status and message of the lowest rank that failed. */
spume_status comm_reduce_status(spume_status status);

/* The same, in one reduction with `values`: the greatest is taken of the first `maxima`, and the next `sums` are added.
 */
spume_status comm_allreduce(spume_status status, uint64_t *values, size_t maxima, size_t sums);

/* comm_reduce_status(), which also tells whether all ranks have the same `value`. */
spume_status comm_reduce_and_compare(spume_status status, uint64_t value, bool *is_alike);

uint64_t comm_reductions(void); /* so far, by the functions above and the next two; not collective */

void comm_sum(uint64_t *values, size_t count); /* modulo 2^64, so it serves signed values too */
void comm_max(uint64_t *values, size_t count);
uint64_t comm_sum_before(uint64_t value); /* over the lower ranks */
void comm_broadcast(void *data, size_t bytes, int root);
void comm_gather_all(const void *mine, size_t bytes, void *all);

/* Every rank's text in rank order, as a new string on rank 0; NULL elsewhere. */
char *comm_gather_text(const char *mine);

/* Messages between peers; not collective. Counts are in elements, so a message may pass 2 GiB. */
typedef struct {
  void *requests;
  int count, capacity;
} comm_transfers;
void comm_send(comm_transfers *transfers, int peer, const void *data, size_t count, size_t element_size);
void comm_receive(comm_transfers *transfers, int peer, void *data, size_t count, size_t element_size);
/* Pieces of under 2 GiB, which never match the other messages. A piece may be shorter than its receive. */
void comm_send_piece(comm_transfers *transfers, int peer, const void *data, size_t bytes);
void comm_receive_piece(comm_transfers *transfers, int peer, void *data, size_t bytes);
/* Of the receive that was posted as `number`, from 0. Once it is true, do not ask again. */
bool comm_piece_has_arrived(comm_transfers *transfers, int number, size_t *bytes);
/* For ranks that do not know who will send. The receive blocks, and returns how many elements came. */
void comm_send_unannounced(comm_transfers *transfers, int peer, const void *data, size_t count, size_t element_size);
size_t comm_receive_unannounced(void *data, size_t capacity, size_t element_size);
bool comm_progress(comm_transfers *transfers); /* true once all are complete */
void comm_wait(comm_transfers *transfers);
void comm_transfers_release(comm_transfers *transfers);
