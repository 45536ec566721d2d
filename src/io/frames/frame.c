#include "io/frames/frame.h"

#include "base/heap.h"
#include "base/portable.h"
#include "comm/comm.h"
#include "io/frames/partitions.h"
#include "memory/layout.h"

#include <stdlib.h>
#include <string.h>

#define ROOT "/VTKHDF"

enum { VTK_VERTEX = 1 };

/* A partition has three counts, and one offset more than it has cells. */
enum { BYTES_PER_PARTITION = 4 * sizeof(int64_t) };

typedef struct {
  shared_file *file;
  frame_layout layout;
  bool wide_points;
  uint64_t total, partitions;
  hid_t points, connectivity, offsets, types, arrays[MAX_FRAME_ARRAYS];
  const frame_source *source;
  frame_subset subset;
  uint64_t fetched;      /* from the source */
  size_t next, held;     /* in `incoming` */
  frame_chunk *incoming; /* as the source gives it */
  frame_chunk *chunk;    /* the subset's rows that are written next */
  union {
    float points[FRAME_CHUNK][3];
    int64_t numbers[FRAME_CHUNK];
    uint8_t types[FRAME_CHUNK];
  } scratch;
} frame_writer;

_Static_assert(sizeof(frame_writer) + FRAME_CHUNKS_HELD * sizeof(frame_chunk) +
                       4 * sizeof(double[SHARED_FILE_CHUNK][3]) <=
                   OUTPUT_BUFFER_BYTES,
               "the plan counts the writer, the rows that it sends, and the chunks that HDF5 compresses");
_Static_assert((int)FRAME_CHUNK == (int)SHARED_FILE_CHUNK, "a piece fills one compressed chunk");

static frame_layout layout_of(const simulation_case *setup) {
  return frame_layout_make(case_frame_fields(setup), fields_in_use(&setup->model));
}

static bool has_wide_points(const simulation_case *setup) {
  return frame_needs_wide_points(setup->domain_min, setup->domain_max, setup->model.deltap);
}

/* The rows of "shape names", which ends with the last shape that has a name. */
static size_t named_shapes(const simulation_case *setup) {
  size_t count = case_frame_fields(setup) & FRAME_SHAPE ? MIN(setup->geometry.shape_count, (size_t)MAX_TEXTS) : 0;
  while (count > 0 && !*case_shape_name(setup, count - 1)) count--;
  return count;
}

static uint64_t names_bytes(const simulation_case *setup) {
  const size_t count = named_shapes(setup);
  uint64_t bytes = count ? 4096 : 0;
  for (size_t s = 0; s < count; s++) bytes += 2 * (strlen(case_shape_name(setup, s)) + 40);
  return bytes;
}

uint64_t frame_bytes(const simulation_case *setup, uint64_t particles) {
  const frame_layout layout = layout_of(setup);
  const uint64_t each = frame_bytes_per_particle(&layout, has_wide_points(setup));
  const uint64_t splits = partitions_choose(particles, comm_size(), setup->frame_partitions) - 1;
  const uint64_t header = names_bytes(setup) + splits * BYTES_PER_PARTITION;
  if (!setup->frame_compression) return SHARED_FILE_OVERHEAD + header + particles * each;
  /* The last chunk is stored whole. Any chunk may grow a little, and each dataset has an index. */
  const uint64_t rows = particles + splits + MIN(particles + 1, SHARED_FILE_CHUNK);
  return UINT64_C(4) * SHARED_FILE_OVERHEAD + header + rows * (each + 1);
}

static char *row_in(frame_chunk *chunk, const frame_array *array, size_t row) {
  return (char *)chunk + array->offset + row * array->bytes;
}

static uint64_t subset_count(const frame_source *source, frame_subset subset) {
  if (subset == SUBSET_ALL) return source->count;
  return subset == SUBSET_WALLS ? source->wall_count : source->count - source->wall_count;
}

static bool next_is_in_subset(const frame_writer *writer) {
  return writer->subset == SUBSET_ALL ||
         writer->subset == (writer->incoming->type[writer->next] ? SUBSET_WALLS : SUBSET_FLUID);
}

/* Moves to the subset's next particle. False if there is none, or after a failure, which the file keeps. */
static bool seek(frame_writer *writer) {
  const frame_source *source = writer->source;
  for (; writer->file->status == SPUME_OK; writer->next++) {
    if (writer->next == writer->held) {
      writer->next = 0;
      writer->held = MIN(source->count - writer->fetched, FRAME_CHUNK);
      if (writer->held == 0) return false;
      writer->file->status = source->read(source->context, writer->fetched, writer->held, writer->incoming);
      writer->fetched += writer->held;
    }
    if (writer->file->status == SPUME_OK && next_is_in_subset(writer)) return true;
  }
  return false;
}

static void fail_for_count(shared_file *file) {
  if (file->status == SPUME_OK)
    file->status =
        status_fail(SPUME_IO_FAILURE, "cannot write a frame: its walls were miscounted. This is a fault in Spume; "
                                      "keeping the walls in every frame avoids it.");
}

/* The subset's next `count` particles, at most FRAME_CHUNK, copied a run of neighbouring rows at a time. */
static void take_rows(frame_writer *writer, size_t count, frame_chunk *into) {
  for (size_t row = 0, length; row < count; row += length) {
    if (!seek(writer)) {
      fail_for_count(writer->file);
      return;
    }
    const size_t first = writer->next, end = MIN(writer->held, first + count - row);
    while (writer->next < end && next_is_in_subset(writer)) writer->next++;
    length = writer->next - first;
    memcpy(into->position[row], writer->incoming->position[first], length * sizeof *into->position);
    for (const frame_array *array = writer->layout.arrays; array->name; array++)
      memcpy(row_in(into, array, row), row_in(writer->incoming, array, first), length * array->bytes);
  }
}

static void write_from_first_rank(shared_file *file, const char *path, hid_t type, size_t count, const void *values) {
  const hid_t dataset = shared_file_add_dataset(file, path, type, count, 1);
  if (comm_rank() == 0) shared_file_write_rows(file, dataset, 0, count, values);
}

static void write_header(frame_writer *writer, double time) {
  shared_file *file = writer->file;
  shared_file_add_group(file, ROOT);
  shared_file_add_group(file, ROOT "/PointData");
  shared_file_add_group(file, ROOT "/FieldData");
  shared_file_set_values(file, ROOT, "Version", H5T_NATIVE_INT64, (int64_t[]){1, 0}, 2);
  shared_file_set_text(file, ROOT, "Type", "UnstructuredGrid");
  const uint64_t partitions = writer->partitions;
  uint64_t *lengths = heap_allocate(partitions, sizeof *lengths);
  for (uint64_t k = 0; k < partitions; k++) lengths[k] = partition_length(writer->total, partitions, k);
  write_from_first_rank(file, ROOT "/NumberOfPoints", H5T_NATIVE_INT64, partitions, lengths);
  write_from_first_rank(file, ROOT "/NumberOfCells", H5T_NATIVE_INT64, partitions, lengths);
  write_from_first_rank(file, ROOT "/NumberOfConnectivityIds", H5T_NATIVE_INT64, partitions, lengths);
  free(lengths);
  write_from_first_rank(file, ROOT "/FieldData/Time", H5T_NATIVE_DOUBLE, 1, &time);
}

static void write_shape_names(shared_file *file, const simulation_case *setup) {
  const size_t count = named_shapes(setup);
  if (count == 0) return;
  const char **names = heap_allocate(count, sizeof *names);
  for (size_t s = 0; s < count; s++) names[s] = case_shape_name(setup, s);
  shared_file_add_texts(file, ROOT "/FieldData/shape names", names, count);
  free((void *)names);
}

static hid_t value_type(const frame_array *array) {
  switch (array->value_bytes) {
  case 1: return H5T_NATIVE_UINT8;
  case 2: return H5T_NATIVE_UINT16;
  case 4: return array->is_float ? H5T_NATIVE_FLOAT : H5T_NATIVE_UINT32;
  default: return array->is_float ? H5T_NATIVE_DOUBLE : H5T_NATIVE_UINT64;
  }
}

static void add_arrays(frame_writer *writer) {
  shared_file *file = writer->file;
  const uint64_t total = writer->total;
  const hid_t point_type = writer->wide_points ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
  writer->points = shared_file_add_dataset(file, ROOT "/Points", point_type, total, 3);
  writer->connectivity = shared_file_add_dataset(file, ROOT "/Connectivity", H5T_NATIVE_INT64, total, 1);
  writer->offsets = shared_file_add_dataset(file, ROOT "/Offsets", H5T_NATIVE_INT64, total + writer->partitions, 1);
  writer->types = shared_file_add_dataset(file, ROOT "/Types", H5T_NATIVE_UINT8, total, 1);
  for (size_t k = 0; k < writer->layout.count; k++) {
    const frame_array *array = &writer->layout.arrays[k];
    char *path = heap_format(ROOT "/PointData/%s", array->name);
    writer->arrays[k] =
        shared_file_add_dataset(file, path, value_type(array), total, (int)(array->bytes / array->value_bytes));
    free(path);
  }
}

static const void *points_to_write(frame_writer *writer, size_t count) {
  if (writer->wide_points) return writer->chunk->position;
  for (size_t k = 0; k < count; k++)
    for (int axis = 0; axis < 3; axis++) writer->scratch.points[k][axis] = (float)writer->chunk->position[k][axis];
  return writer->scratch.points;
}

/* The cells do not depend on the particles, so the ranks take equal shares of whole chunks. */
static void write_cell_dataset(frame_writer *writer, hid_t dataset, uint64_t rows) {
  const uint64_t turns = (rows / FRAME_CHUNK + (uint64_t)comm_size()) / (uint64_t)comm_size();
  for (uint64_t turn = 0; turn < turns; turn++) {
    const uint64_t first = MIN(((uint64_t)comm_rank() * turns + turn) * FRAME_CHUNK, rows);
    const size_t count = MIN(rows - first, FRAME_CHUNK);
    if (dataset == writer->types)
      memset(writer->scratch.types, VTK_VERTEX, count);
    else
      partitions_number_rows(rows, writer->partitions, first, count, writer->scratch.numbers);
    shared_file_write_rows(writer->file, dataset, first, count, &writer->scratch);
  }
}

/* ParaView's Threshold returns nothing for points without cells. Points and offsets count from 0 in each partition. */
static void write_cells(frame_writer *writer) {
  write_cell_dataset(writer, writer->connectivity, writer->total);
  write_cell_dataset(writer, writer->offsets, writer->total + writer->partitions);
  write_cell_dataset(writer, writer->types, writer->total);
}

static void write_piece(frame_writer *writer, uint64_t row, size_t count) {
  shared_file *file = writer->file;
  shared_file_write_rows(file, writer->points, row, count, points_to_write(writer, count));
  for (size_t k = 0; k < writer->layout.count; k++)
    shared_file_write_rows(file, writer->arrays[k], row, count, row_in(writer->chunk, &writer->layout.arrays[k], 0));
}

static void write_own_rows(frame_writer *writer, uint64_t count) {
  for (uint64_t row = comm_sum_before(count), end = row + count; row < end; row += FRAME_CHUNK) {
    const size_t length = MIN(end - row, FRAME_CHUNK);
    take_rows(writer, length, writer->chunk);
    write_piece(writer, row, length);
  }
}

static void send_rows(const frame_writer *writer, frame_chunk *rows, size_t count, int rank, comm_transfers *sent) {
  comm_send(sent, rank, rows->position, count, sizeof *rows->position);
  for (const frame_array *array = writer->layout.arrays; array->name; array++)
    comm_send(sent, rank, row_in(rows, array, 0), count, array->bytes);
}

static void receive_rows(frame_writer *writer, size_t first, size_t count, int rank) {
  comm_transfers received = {0};
  comm_receive(&received, rank, writer->chunk->position[first], count, sizeof *writer->chunk->position);
  for (const frame_array *array = writer->layout.arrays; array->name; array++)
    comm_receive(&received, rank, row_in(writer->chunk, array, first), count, array->bytes);
  comm_wait(&received);
  comm_transfers_release(&received);
}

/* Gathers the chunk that begins at this rank's `row`, and returns its length. `ends` has each rank's last row plus 1.
 */
static size_t gather_chunk(frame_writer *writer, const uint64_t *ends, uint64_t row) {
  const uint64_t end = MIN(row + FRAME_CHUNK, writer->total);
  take_rows(writer, MIN(end, ends[comm_rank()]) - row, writer->chunk);
  for (int rank = comm_rank() + 1; ends[rank - 1] < end; rank++)
    if (ends[rank] > ends[rank - 1])
      receive_rows(writer, ends[rank - 1] - row, MIN(end, ends[rank]) - ends[rank - 1], rank);
  return end - row;
}

/* A chunk is compressed as a whole, by the rank that has its first row. All ranks take equally many turns. */
static void write_whole_chunks(frame_writer *writer, uint64_t count) {
  uint64_t row = comm_sum_before(count), *ends = heap_allocate(comm_size(), sizeof *ends);
  const uint64_t end = row + count;
  comm_gather_all(&end, sizeof end, ends);
  const size_t leading = MIN(count, (FRAME_CHUNK - row % FRAME_CHUNK) % FRAME_CHUNK);
  frame_chunk *outgoing = leading ? frame_chunk_make(writer->chunk->fields) : NULL;
  comm_transfers sent = {0};
  if (leading) {
    int owner = 0;
    while (ends[owner] <= row - row % FRAME_CHUNK) owner++;
    take_rows(writer, leading, outgoing);
    send_rows(writer, outgoing, leading, owner, &sent);
    row += leading;
  }
  uint64_t turns = (end - row + FRAME_CHUNK - 1) / FRAME_CHUNK;
  for (comm_max(&turns, 1); turns > 0; turns--, row += FRAME_CHUNK)
    write_piece(writer, MIN(row, end), row < end ? gather_chunk(writer, ends, row) : 0);
  comm_wait(&sent);
  comm_transfers_release(&sent);
  free(outgoing);
  free(ends);
}

spume_status frame_create(const directory *place, const char *name, const frame_request *request, shared_file *file) {
  const simulation_case *setup = request->setup;
  const uint64_t count = subset_count(request->source, request->subset);
  uint64_t total = count;
  comm_sum(&total, 1);
  TRY(shared_file_create(place, name, frame_bytes(setup, total), file));
  file->holds_writes = request->is_snapshot;
  frame_writer *writer = heap_allocate(1, sizeof *writer);
  writer->file = file;
  writer->layout = layout_of(setup);
  writer->wide_points = has_wide_points(setup);
  writer->total = total;
  writer->partitions = partitions_choose(total, comm_size(), setup->frame_partitions);
  writer->source = request->source;
  writer->subset = request->subset;
  writer->incoming = frame_chunk_make(fields_in_use(&setup->model));
  writer->chunk = frame_chunk_make(writer->incoming->fields);
  write_header(writer, request->time);
  write_shape_names(file, setup);
  file->compression = total > 0 ? setup->frame_compression : 0;
  add_arrays(writer);
  (file->compression ? write_whole_chunks : write_own_rows)(writer, count);
  if (seek(writer)) fail_for_count(file); /* a wrong wall_count would otherwise drop particles in silence */
  write_cells(writer);
  free(writer->chunk);
  free(writer->incoming);
  free(writer);
  return SPUME_OK;
}
