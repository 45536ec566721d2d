#include "comm/comm.h"

#include "base/heap.h"
#include "base/portable.h"
#include "comm/launcher.h"
#include "comm/world.h"

#include <stdlib.h>
#include <string.h>

static struct {
  bool running, started_here, has_joined, was_first;
  MPI_Comm world;
  MPI_Op reduction;
  int rank, size, node_rank;
  int *node_of;
  uint64_t reductions;
} job = {.size = 1};

/* A reduction is one element of a type of its own, which MPI cannot split. Its first word counts the maxima that
 * follow, and the rest are sums. */
// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
static void reduce_words(void *in, void *out, int *count, MPI_Datatype *type) {
  int bytes;
  MPI_Type_size(*type, &bytes);
  const size_t words = (size_t)bytes / sizeof(uint64_t);
  const uint64_t *from = in;
  uint64_t *to = out;
  for (int element = 0; element < *count; element++, from += words, to += words)
    for (size_t k = 1; k < words; k++) to[k] = k <= from[0] ? MAX(to[k], from[k]) : to[k] + from[k];
}

static void initialize_mpi(void) {
  int provided;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  job.started_here = true;
}

/* Renumbers the ranks node by node, so that neighbouring parts of the domain share a node however they were placed. */
static void number_by_node(MPI_Comm parent) {
  int launched_as, node_leader;
  MPI_Comm node;
  MPI_Comm_rank(parent, &launched_as);
  MPI_Comm_split_type(parent, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &job.node_rank);
  MPI_Allreduce(&launched_as, &node_leader, 1, MPI_INT, MPI_MIN, node);
  MPI_Comm_free(&node);
  MPI_Comm_split(parent, 0, node_leader, &job.world);
  MPI_Comm_set_errhandler(job.world, MPI_ERRORS_ARE_FATAL); /* a caller's may return errors, which nothing here reads */
  MPI_Comm_rank(job.world, &job.rank);
  MPI_Comm_size(job.world, &job.size);
  const int first_on_node = job.rank - job.node_rank;
  job.node_of = heap_allocate(job.size, sizeof *job.node_of);
  MPI_Allgather(&first_on_node, 1, MPI_INT, job.node_of, 1, MPI_INT, job.world);
}

static void join(MPI_Comm parent) {
  number_by_node(parent);
  MPI_Op_create(reduce_words, true, &job.reduction);
  job.running = job.has_joined = true;
  job.was_first = job.rank == 0;
}

void comm_start(void) {
  if (comm_mpi_phase() == COMM_NOT_STARTED) launcher_start_mpi(initialize_mpi);
  if (!job.running) join(MPI_COMM_WORLD);
}

spume_status comm_join_world(void) {
  comm_start();
  if (job.size > 1) return SPUME_OK;
  char *library = comm_library();
  const spume_status status = launcher_check_alone(library);
  free(library);
  if (status != SPUME_OK) comm_leave();
  return status;
}

spume_status comm_start_on(MPI_Comm parent) {
  if (comm_mpi_phase() != COMM_RUNNING)
    return status_fail(SPUME_BAD_INPUT, "MPI is not running. Call MPI_Init_thread() before passing a communicator");
  int joins_groups = true;
  if (parent != MPI_COMM_NULL) MPI_Comm_test_inter(parent, &joins_groups);
  if (joins_groups)
    return status_fail(SPUME_BAD_INPUT, "the communicator is null or joins two groups. Pass an ordinary one");
  join(parent);
  return SPUME_OK;
}

void comm_leave(void) {
  if (!job.running) return;
  MPI_Op_free(&job.reduction);
  MPI_Comm_free(&job.world);
  free(job.node_of);
  job.node_of = NULL;
  job.running = false;
  job.rank = job.node_rank = 0;
  job.size = 1;
}

void comm_stop(void) {
  comm_leave();
  if (!job.started_here || comm_mpi_phase() != COMM_RUNNING) return;
  MPI_Barrier(MPI_COMM_WORLD); /* the launcher ends all ranks when one exits with an error: let rank 0 print first */
  MPI_Finalize();
}

comm_phase comm_mpi_phase(void) {
  int has_started, has_ended;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  return has_ended ? COMM_ENDED : has_started ? COMM_RUNNING : COMM_NOT_STARTED;
}

char *comm_library(void) {
  char text[MPI_MAX_LIBRARY_VERSION_STRING];
  int length;
  MPI_Get_library_version(text, &length);
  text[strcspn(text, ",\n")] = '\0';
  const char *label = strstr(text, " Version:"); /* MPICH prints a table */
  if (!label) return heap_copy_text(text);
  const char *version = strchr(label, ':') + 1;
  return heap_format("%.*s %s", (int)(label - text), text, version + strspn(version, " \t"));
}

MPI_Comm comm_world(void) { return job.world; }
int comm_rank(void) { return job.rank; }
int comm_size(void) { return job.size; }
int comm_node_rank(void) { return job.node_rank; }
int comm_node_of(int rank) { return job.node_of ? job.node_of[rank] : 0; }

bool comm_is_launched(void) { return launcher_rank() != NULL; }

bool comm_is_first_process(void) {
  if (job.has_joined) return job.was_first;
  return !launcher_rank() || strcmp(launcher_rank(), "0") == 0;
}

spume_status comm_allreduce(spume_status status, uint64_t *values, size_t maxima, size_t sums) {
  if (job.size == 1) return status;
  job.reductions++;
  const size_t count = maxima + sums;
  /* The second word is greatest for the lowest rank that failed, and 0 if none did. */
  uint64_t *words = heap_allocate(2 + count, sizeof *words);
  words[0] = 1 + maxima;
  words[1] = status == SPUME_OK ? 0 : (uint64_t)(job.size - job.rank);
  for (size_t k = 0; k < count; k++) words[2 + k] = values[k];
  MPI_Datatype type;
  MPI_Type_contiguous((int)(2 + count), MPI_UINT64_T, &type);
  MPI_Type_commit(&type);
  MPI_Allreduce(MPI_IN_PLACE, words, 1, type, job.reduction, job.world);
  MPI_Type_free(&type);
  for (size_t k = 0; k < count; k++) values[k] = words[2 + k];
  const int failed_rank = job.size - (int)words[1];
  free(words);
  if (failed_rank == job.size) return SPUME_OK;
  saved_status failure = status_save(status);
  comm_broadcast(&failure, sizeof failure, failed_rank);
  return status_restore(&failure);
}

spume_status comm_reduce_status(spume_status status) { return comm_allreduce(status, NULL, 0, 0); }

spume_status comm_reduce_and_compare(spume_status status, uint64_t value, bool *is_alike) {
  uint64_t maxima[] = {value, ~value};
  status = comm_allreduce(status, maxima, 2, 0);
  *is_alike = maxima[0] == ~maxima[1];
  return status;
}

uint64_t comm_reductions(void) { return job.reductions; }

void comm_sum(uint64_t *values, size_t count) {
  job.reductions += job.size > 1;
  if (job.size > 1) MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_UINT64_T, MPI_SUM, job.world);
}

void comm_max(uint64_t *values, size_t count) {
  job.reductions += job.size > 1;
  if (job.size > 1) MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_UINT64_T, MPI_MAX, job.world);
}

uint64_t comm_sum_before(uint64_t value) {
  uint64_t through_me = value;
  if (job.size > 1) MPI_Scan(&value, &through_me, 1, MPI_UINT64_T, MPI_SUM, job.world);
  return through_me - value;
}

void comm_broadcast(void *data, size_t bytes, int root) {
  if (job.size > 1) MPI_Bcast(data, (int)bytes, MPI_BYTE, root, job.world);
}

void comm_gather_all(const void *mine, size_t bytes, void *all) {
  if (job.size > 1)
    MPI_Allgather(mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, job.world);
  else
    memcpy(all, mine, bytes);
}

char *comm_gather_text(const char *mine) {
  if (job.size == 1) return heap_copy_text(mine);
  const int length = (int)strlen(mine);
  int *lengths = heap_allocate(job.size, sizeof *lengths), *starts = heap_allocate(job.size + 1, sizeof *starts);
  MPI_Gather(&length, 1, MPI_INT, lengths, 1, MPI_INT, 0, job.world);
  for (int rank = 0; rank < job.size; rank++) starts[rank + 1] = starts[rank] + lengths[rank];
  char *all = job.rank == 0 ? heap_allocate(starts[job.size] + 1, 1) : NULL;
  MPI_Gatherv(mine, length, MPI_CHAR, all, lengths, starts, MPI_CHAR, 0, job.world);
  free(lengths);
  free(starts);
  return all;
}
