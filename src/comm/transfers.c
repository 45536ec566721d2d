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

enum { TAG_EXPECTED, TAG_UNANNOUNCED };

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

/* Relative to the first section, by whose address a CUDA-aware MPI tells where they all lie. */
static MPI_Datatype sections_type(const comm_section *sections, int count) {
  int *lengths = heap_allocate(count, sizeof *lengths);
  MPI_Aint *offsets = heap_allocate(count, sizeof *offsets);
  MPI_Datatype *types = heap_allocate(count, sizeof(MPI_Datatype)), type;
  for (int k = 0; k < count; k++) {
    lengths[k] = (int)sections[k].count;
    offsets[k] = (MPI_Aint)((uintptr_t)sections[k].data - (uintptr_t)sections[0].data);
    types[k] = element_type(sections[k].element_size);
  }
  MPI_Type_create_struct(count, lengths, offsets, types, &type);
  MPI_Type_commit(&type);
  for (int k = 0; k < count; k++) MPI_Type_free(&types[k]);
  free(types);
  free(offsets);
  free(lengths);
  return type;
}

void comm_send_sections(comm_transfers *transfers, int peer, const comm_section *sections, int count) {
  MPI_Datatype type = sections_type(sections, count);
  MPI_Isend(sections[0].data, 1, type, peer, TAG_EXPECTED, comm_world(), next_request(transfers));
  MPI_Type_free(&type);
}

void comm_receive_sections(comm_transfers *transfers, int peer, const comm_section *sections, int count) {
  MPI_Datatype type = sections_type(sections, count);
  MPI_Irecv(sections[0].data, 1, type, peer, TAG_EXPECTED, comm_world(), next_request(transfers));
  MPI_Type_free(&type);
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
