/* Makes any MPI CUDA-aware for the mock devices, through its profiling interface, if MOCK_CUDA_AWARE_MPI is set.
 *
 * - Device pointers may go to MPI_Isend and MPI_Irecv, whose requests MPI_Test, MPI_Testall, MPI_Wait or MPI_Waitall
 *   must complete. In any other call they fault, as they do without the setting.
 * - MPI knows nothing of streams. A send takes what its buffer holds at the call, and runs no queued work. It completes
 *   only once its receive is posted.
 * - A receive's buffer holds 0xff bytes (NaN) until its completion is reported.
 * - A buffer that is written to or freed before then ends the program.
 * - On odd ranks all queued work runs just before a completion, so that work which was queued too early shows. On even
 *   ranks it stays queued, so that a missing wait shows.
 * - MPI_Init_thread starts CUDA, which reads CUDA_VISIBLE_DEVICES for good.
 *
 * With or without that setting, ranks count as one node only if they have the same number in MOCK_MPI_NODE. */
#include "runtime.hpp"

#include <cstdlib>
#include <mpi.h>

using namespace mock;

namespace {

using Bytes = std::vector<char>;

constexpr char POISON = '\xff';
constexpr size_t EAGER_BYTES = size_t{1} << 20;

struct Buffer {
  void *start;
  int count;
  MPI_Datatype type;
};

struct Transfer {
  bool is_send;
  Buffer buffer;
  Bytes at_post, message;
};

std::map<MPI_Request, Transfer> transfers;

AwareMpi mode() {
  static const AwareMpi read = aware_mpi_read();
  return read;
}

bool claims_support() { return mode() != AwareMpi::no && mode() != AwareMpi::silent; }

bool is_handled(const void *pointer) {
  if (mode() == AwareMpi::no || mode() == AwareMpi::crashing) return false;
  return memory_space(pointer, 0) == Space::device;
}

size_t element_bytes(MPI_Datatype type) {
  int bytes = 0;
  PMPI_Type_size(type, &bytes);
  return bytes;
}

/* The pieces of a type with gaps may lie in several allocations, so only its start is checked. */
void buffer_check(const Buffer &buffer) {
  MPI_Aint first = 0, extent = 0;
  PMPI_Type_get_true_extent(buffer.type, &first, &extent);
  const bool is_contiguous = first == 0 && static_cast<size_t>(extent) == element_bytes(buffer.type);
  if (memory_space(buffer.start, is_contiguous ? buffer.count * extent : 0) != Space::device)
    misuse_abort("a message's buffer was freed, or overruns its allocation");
}

Bytes buffer_read(const Buffer &buffer) {
  Bytes bytes(buffer.count * element_bytes(buffer.type));
  if (bytes.empty()) return bytes;
  buffer_check(buffer);
  int position = 0;
  memory_expose(true);
  PMPI_Pack(buffer.start, buffer.count, buffer.type, bytes.data(), static_cast<int>(bytes.size()), &position,
            MPI_COMM_SELF);
  memory_expose(false);
  return bytes;
}

void buffer_write(const Buffer &buffer, const Bytes &bytes) {
  if (bytes.empty()) return;
  int position = 0;
  memory_expose(true);
  PMPI_Unpack(bytes.data(), static_cast<int>(bytes.size()), &position, buffer.start, buffer.count, buffer.type,
              MPI_COMM_SELF);
  memory_expose(false);
}

/* The caller may free its type at once. */
Transfer transfer_make(bool is_send, Buffer buffer) {
  PMPI_Type_dup(buffer.type, &buffer.type);
  const Bytes held = buffer_read(buffer);
  return {is_send, buffer, held, held};
}

void transfer_keep(MPI_Request request, Transfer transfer) {
  if (!transfers.emplace(request, std::move(transfer)).second)
    misuse_abort("a message in device memory was completed by an MPI call that is not imitated");
}

/* A receive's message starts as what the buffer held, so a short one leaves the rest as it was. */
void transfer_complete(MPI_Request request) {
  auto node = transfers.extract(request);
  if (!node) return;
  Transfer &transfer = node.mapped();
  if (runtime().settings.rank % 2) device_finish();
  const Bytes held = buffer_read(transfer.buffer);
  if (transfer.is_send && held != transfer.at_post) misuse_abort("a send's buffer changed before it was complete");
  if (!transfer.is_send) {
    if (held != Bytes(held.size(), POISON)) misuse_abort("a receive's buffer was written to before it was complete");
    buffer_write(transfer.buffer, transfer.message);
  }
  PMPI_Type_free(&transfer.buffer.type);
}

/* Calls one of MPI's functions that complete all of their requests or none. */
int requests_complete(int count, const MPI_Request *requests, const std::function<int()> &function) {
  const std::vector<MPI_Request> posted(requests, requests + count);
  const int error = function();
  for (int k = 0; k < count; k++)
    if (requests[k] == MPI_REQUEST_NULL) transfer_complete(posted[k]);
  return error;
}

} // namespace

extern "C" {

int MPIX_Query_cuda_support() { return claims_support(); }

#ifdef MPIX_GPU_SUPPORT_CUDA
int MPIX_GPU_query_support(int gpu_type, int *is_supported) {
  *is_supported = gpu_type == MPIX_GPU_SUPPORT_CUDA && claims_support();
  return MPI_SUCCESS;
}
#endif

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  if (mode() != AwareMpi::no) runtime();
  return PMPI_Init_thread(argc, argv, required, provided);
}

int MPI_Comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm *newcomm) {
  const char *node = std::getenv("MOCK_MPI_NODE");
  if (!node) return PMPI_Comm_split_type(comm, split_type, key, info, newcomm);
  return PMPI_Comm_split(comm, std::stoi(node), key, newcomm);
}

int MPI_Finalize() {
  if (!transfers.empty()) misuse_abort("a message in device memory was never completed");
  return PMPI_Finalize();
}

/* So that a test need not sit out a time limit. */
double MPI_Wtime() { return PMPI_Wtime() * (mode() == AwareMpi::stuck ? 1000 : 1); }

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
  if (!is_handled(buf)) return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
  Transfer transfer = transfer_make(true, {const_cast<void *>(buf), count, datatype});
  Bytes &message = transfer.message;
  if (mode() == AwareMpi::corrupting && message.size() > EAGER_BYTES) message.back() ^= 1;
  const int sent_tag = mode() == AwareMpi::stuck ? tag + 1000 : tag;
  const int error =
      PMPI_Issend(message.data(), static_cast<int>(message.size()), MPI_PACKED, dest, sent_tag, comm, request);
  runtime().device_sends++;
  transfer_keep(*request, std::move(transfer));
  return error;
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm, MPI_Request *request) {
  if (!is_handled(buf)) return PMPI_Irecv(buf, count, datatype, source, tag, comm, request);
  Transfer transfer = transfer_make(false, {buf, count, datatype});
  Bytes &message = transfer.message;
  buffer_write(transfer.buffer, Bytes(message.size(), POISON));
  const int error =
      PMPI_Irecv(message.data(), static_cast<int>(message.size()), MPI_PACKED, source, tag, comm, request);
  transfer_keep(*request, std::move(transfer));
  return error;
}

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status) {
  return requests_complete(1, request, [&] { return PMPI_Test(request, flag, status); });
}

int MPI_Wait(MPI_Request *request, MPI_Status *status) {
  return requests_complete(1, request, [&] { return PMPI_Wait(request, status); });
}

int MPI_Testall(int count, MPI_Request array_of_requests[], int *flag, MPI_Status *array_of_statuses) {
  return requests_complete(count, array_of_requests,
                           [&] { return PMPI_Testall(count, array_of_requests, flag, array_of_statuses); });
}

int MPI_Waitall(int count, MPI_Request array_of_requests[], MPI_Status *array_of_statuses) {
  return requests_complete(count, array_of_requests,
                           [&] { return PMPI_Waitall(count, array_of_requests, array_of_statuses); });
}
}
