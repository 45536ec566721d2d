#include "solver/transport.h"

#include "base/hash.h"
#include "base/heap.h"
#include "base/log.h"
#include "comm/comm.h"
#include "comm/trial.h"

#include <stdlib.h>

/* MPI has a protocol for short messages, one for longer ones, and a rendezvous for the longest. */
enum { LONGEST_BYTES = 3 << 20 };
static const size_t MESSAGE_BYTES[] = {64, 16 << 10, LONGEST_BYTES};

typedef struct {
  backend *device;
  char *block; /* on the device: a message to send, and then room for one to receive */
  uint64_t *words;
  spume_status failure;
  const char *advice;
  uint64_t has_wrong_bytes;
} self_test;

static uint64_t word_from(int rank, size_t bytes, size_t index) {
  return hash_add(hash_add((uint64_t)rank << 32, bytes), index);
}

static spume_status agree_on_device(const self_test *test) {
  spume_status status = test->device->wait(test->device, QUEUE_MAIN);
  if (status == SPUME_OK && !test->block)
    status = status_fail(SPUME_DOES_NOT_FIT, "the GPU has no memory left. See what else uses it with nvidia-smi.");
  if (status != SPUME_OK)
    status_fail(status, "rank %d, testing MPI with GPU buffers: %s", comm_rank(), status_message());
  return comm_reduce_status(status);
}

static spume_status try_message(self_test *test, size_t bytes, int shift) {
  backend *device = test->device;
  char *incoming = test->block + LONGEST_BYTES;
  const size_t count = bytes / sizeof *test->words;
  for (size_t k = 0; k < count; k++) test->words[k] = word_from(comm_rank(), bytes, k);
  device->upload(device, QUEUE_MAIN, test->block, test->words, bytes);
  device->fill(device, incoming, 0, bytes);
  TRY(agree_on_device(test));
  comm_try_shift(test->block, incoming, bytes, shift, test->failure, test->advice);
  device->download(device, QUEUE_MAIN, test->words, incoming, bytes);
  TRY(agree_on_device(test));
  const int sender = (comm_rank() + comm_size() - shift) % comm_size();
  for (size_t k = 0; k < count; k++) test->has_wrong_bytes |= test->words[k] != word_from(sender, bytes, k);
  return SPUME_OK;
}

/* The next rank is mostly on the same node, and the one a full node further on is on another. */
static spume_status try_messages(self_test *test) {
  TRY(agree_on_device(test));
  int node_ranks = 1;
  for (int rank = 0; rank < comm_size(); rank++) node_ranks = MAX(node_ranks, rank - comm_node_of(rank) + 1);
  for (size_t k = 0; k < COUNT_OF(MESSAGE_BYTES); k++) {
    TRY(try_message(test, MESSAGE_BYTES[k], 1));
    if (node_ranks > 1 && node_ranks < comm_size()) TRY(try_message(test, MESSAGE_BYTES[k], node_ranks));
  }
  comm_max(&test->has_wrong_bytes, 1);
  return SPUME_OK;
}

static spume_status run_self_test(backend *device, transport_cause *cause) {
  const bool is_forced = *cause == TRANSPORT_FORCED_ON;
  self_test test = {.device = device,
                    .block = device->allocate(device, (size_t)2 * LONGEST_BYTES),
                    .words = heap_allocate(LONGEST_BYTES, 1),
                    .failure = is_forced ? SPUME_BAD_INPUT : SPUME_DEVICE_FAILURE,
                    .advice = is_forced
                                  ? "--gpudirect needs the CUDA backend and a CUDA-aware MPI that works. Leave it "
                                    "out, or give --no-gpudirect: halos then go through pinned host memory."
                                  : "It says that it is CUDA-aware, but that does not work here. Give "
                                    "--no-gpudirect: halos then go through pinned host memory."};
  const spume_status status = try_messages(&test);
  device->release(device, test.block);
  free(test.words);
  if (status != SPUME_OK || !test.has_wrong_bytes) return status;
  *cause = TRANSPORT_WRONG_BYTES;
  if (!is_forced) return SPUME_OK;
  return status_fail(test.failure, "MPI delivered wrong bytes in a test with GPU buffers. %s", test.advice);
}

static transport_cause cause_on_rank(const spume_options *options, transport_cause obstacle) {
  if (comm_size() == 1) return TRANSPORT_NO_PEERS;
  if (options->gpudirect == GPUDIRECT_OFF) return TRANSPORT_FORCED_OFF;
  if (options->gpudirect == GPUDIRECT_ON) return TRANSPORT_FORCED_ON;
  return comm_is_cuda_aware() ? obstacle : TRANSPORT_UNAWARE_MPI;
}

spume_status transport_choose(const spume_options *options, backend *device, transport_cause obstacle,
                              transport_cause *cause) {
  uint64_t greatest = cause_on_rank(options, obstacle);
  comm_max(&greatest, 1);
  *cause = (transport_cause)greatest;
  return transport_is_direct(*cause) ? run_self_test(device, cause) : SPUME_OK;
}

void transport_log(transport_cause cause) {
  static const char *const REASONS[] = {
      [TRANSPORT_TESTED] = "MPI is CUDA-aware and passed the self-test",
      [TRANSPORT_MIG] = "MIG instances have no CUDA IPC; --gpudirect would try anyway",
      [TRANSPORT_HIDDEN_GPUS] =
          "a node's ranks see different GPUs, which can break CUDA IPC; --gpudirect would try anyway",
      [TRANSPORT_UNAWARE_MPI] = "MPI does not say on every rank that it is CUDA-aware; if it is, give --gpudirect",
      [TRANSPORT_FORCED_ON] = "as --gpudirect asks, and MPI passed the self-test",
      [TRANSPORT_FORCED_OFF] = "as --no-gpudirect asks",
      [TRANSPORT_WRONG_BYTES] = "MPI failed the self-test"};
  if (cause == TRANSPORT_NO_PEERS) return;
  log_info("Halos: %s (%s)", transport_is_direct(cause) ? "direct from GPU memory" : "staged in host memory",
           REASONS[cause]);
  if (cause == TRANSPORT_WRONG_BYTES)
    log_warning("gpudirect", "MPI says that it is CUDA-aware, but delivered wrong bytes in a test with GPU buffers, so "
                             "this run does not give it any. Tell the cluster's administrator.");
}
