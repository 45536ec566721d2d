/* Messages between peers. */
#include "base/heap.h"
#include "comm/comm.h"
#include "comm/world.h"

#include <stdlib.h>

/* GCC takes MPI_STATUSES_IGNORE, which MPICH defines as the address 1, for an array that is too short. */
#if defined(MPICH) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

static MPI_Request *next_request(comm_transfers *transfers) {
  if (transfers->count == transfers->capacity) {
    transfers->capacity = 2 * transfers->capacity + 16;
    transfers->requests = heap_resize(transfers->requests, transfers->capacity, sizeof(MPI_Request));
  }
  return (MPI_Request *)transfers->requests + transfers->count++;
}

/* MPI keeps a freed type alive until the transfers that use it are complete. */
static MPI_Datatype element_type(size_t size) {
  MPI_Datatype type;
  MPI_Type_contiguous((int)size, MPI_BYTE, &type);
  MPI_Type_commit(&type);
  return type;
}

enum { TAG_EXPECTED, TAG_UNANNOUNCED, TAG_PIECE };

static void send_tagged(comm_transfers *transfers, int peer, int tag, const void *data, size_t count, size_t size) {
  MPI_Datatype type = element_type(size);
  MPI_Isend(data, (int)count, type, peer, tag, comm_world(), next_request(transfers));
  MPI_Type_free(&type);
}

void comm_send(comm_transfers *transfers, int peer, const void *data, size_t count, size_t element_size) {
  send_tagged(transfers, peer, TAG_EXPECTED, data, count, element_size);
}

void comm_send_unannounced(comm_transfers *transfers, int peer, const void *data, size_t count, size_t element_size) {
  send_tagged(transfers, peer, TAG_UNANNOUNCED, data, count, element_size);
}

size_t comm_receive_unannounced(void *data, size_t capacity, size_t element_size) {
  MPI_Datatype type = element_type(element_size);
  MPI_Status status;
  int count;
  MPI_Recv(data, (int)capacity, type, MPI_ANY_SOURCE, TAG_UNANNOUNCED, comm_world(), &status);
  MPI_Get_count(&status, type, &count);
  MPI_Type_free(&type);
  return (size_t)count;
}

void comm_receive(comm_transfers *transfers, int peer, void *data, size_t count, size_t element_size) {
  MPI_Datatype type = element_type(element_size);
  MPI_Irecv(data, (int)count, type, peer, TAG_EXPECTED, comm_world(), next_request(transfers));
  MPI_Type_free(&type);
}

void comm_send_piece(comm_transfers *transfers, int peer, const void *data, size_t bytes) {
  MPI_Isend(data, (int)bytes, MPI_BYTE, peer, TAG_PIECE, comm_world(), next_request(transfers));
}

void comm_receive_piece(comm_transfers *transfers, int peer, void *data, size_t bytes) {
  MPI_Irecv(data, (int)bytes, MPI_BYTE, peer, TAG_PIECE, comm_world(), next_request(transfers));
}

bool comm_piece_has_arrived(comm_transfers *transfers, int number, size_t *bytes) {
  MPI_Status status;
  int has_arrived, count;
  MPI_Test((MPI_Request *)transfers->requests + number, &has_arrived, &status);
  if (!has_arrived) return false;
  MPI_Get_count(&status, MPI_BYTE, &count);
  *bytes = (size_t)count;
  return true;
}

bool comm_progress(comm_transfers *transfers) {
  int complete = true;
  if (transfers->count) MPI_Testall(transfers->count, transfers->requests, &complete, MPI_STATUSES_IGNORE);
  if (complete) transfers->count = 0;
  return complete;
}

void comm_wait(comm_transfers *transfers) {
  if (transfers->count) MPI_Waitall(transfers->count, transfers->requests, MPI_STATUSES_IGNORE);
  transfers->count = 0;
}

void comm_transfers_release(comm_transfers *transfers) {
  free(transfers->requests);
  *transfers = (comm_transfers){0};
}
