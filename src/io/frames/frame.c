#include "io/frames/frame.h"

#include "base/heap.h"
#include "base/portable.h"
#include "comm/comm.h"
#include "io/shared_file.h"
#include "memory/frame_size.h"

#include <stdlib.h>
#include <string.h>

#define ROOT "/VTKHDF"

enum { VTK_VERTEX = 1 };

typedef enum { VALUE_FLOAT, VALUE_BYTE, VALUE_SHORT, VALUE_WORD, VALUE_ID } field_type;

static const size_t VALUE_BYTES[] = {sizeof(float), sizeof(uint8_t), sizeof(uint16_t), sizeof(uint32_t),
                                     sizeof(uint64_t)};

static const struct {
  unsigned bit;
  const char *path;
  field_type type;
  int columns;
  size_t offset; /* in a frame_chunk */
} fields[] = {
    {FRAME_PRESSURE, ROOT "/PointData/Pressure", VALUE_FLOAT, 1, offsetof(frame_chunk, pressure)},
    {FRAME_VELOCITY, ROOT "/PointData/Velocity", VALUE_FLOAT, 3, offsetof(frame_chunk, velocity)},
    {FRAME_DENSITY, ROOT "/PointData/Density", VALUE_FLOAT, 1, offsetof(frame_chunk, density)},
    {FRAME_MASS, ROOT "/PointData/Mass", VALUE_FLOAT, 1, offsetof(frame_chunk, mass)},
    {FRAME_TYPE, ROOT "/PointData/Part type", VALUE_BYTE, 1, offsetof(frame_chunk, type)},
    {FRAME_ID, ROOT "/PointData/Part id", VALUE_ID, 1, offsetof(frame_chunk, id)},
    {FRAME_VORTICITY, ROOT "/PointData/Vorticity", VALUE_FLOAT, 3, offsetof(frame_chunk, vorticity)},
    {FRAME_SURFACE, ROOT "/PointData/Free surface", VALUE_BYTE, 1, offsetof(frame_chunk, surface)},
    {FRAME_SURFACE, ROOT "/PointData/Normals", VALUE_FLOAT, 3, offsetof(frame_chunk, normal)},
    {FRAME_FLUID, ROOT "/PointData/Fluid number", VALUE_BYTE, 1, offsetof(frame_chunk, fluid)},
    {FRAME_RANK, ROOT "/PointData/DeviceIndex", VALUE_WORD, 1, offsetof(frame_chunk, rank)},
    {FRAME_NEIGHBORS, ROOT "/PointData/Neibs", VALUE_SHORT, 1, offsetof(frame_chunk, neighbors)},
    {FRAME_FORCES, ROOT "/PointData/Spatial acceleration", VALUE_FLOAT, 3, offsetof(frame_chunk, acceleration)},
    {FRAME_FORCES, ROOT "/PointData/Continuity derivative", VALUE_FLOAT, 1, offsetof(frame_chunk, density_rate)},
};

/* Picks the fluid or the walls out of a source, in pieces of any length. */
typedef struct {
  const frame_source *source;
  frame_subset subset;
  unsigned fields;   /* FRAME_ bits */
  uint64_t fetched;  /* from the source */
  size_t next, held; /* in `incoming` */
  frame_chunk incoming;
} frame_cursor;

static uint64_t frame_cursor_count(const frame_cursor *cursor) {
  const frame_source *source = cursor->source;
  if (cursor->subset == SUBSET_ALL) return source->count;
  return cursor->subset == SUBSET_WALLS ? source->wall_count : source->count - source->wall_count;
}

/* Moves to the subset's next particle. If there is none, `next` ends equal to `held`. */
static spume_status seek(frame_cursor *cursor) {
  const frame_source *source = cursor->source;
  for (;; cursor->next++) {
    if (cursor->next == cursor->held) {
      cursor->next = 0;
      cursor->held = MIN(source->count - cursor->fetched, FRAME_CHUNK);
      if (cursor->held == 0) return SPUME_OK;
      TRY(source->read(source->context, cursor->fetched, cursor->held, &cursor->incoming));
      cursor->fetched += cursor->held;
    }
    const frame_subset kind = cursor->incoming.type[cursor->next] ? SUBSET_WALLS : SUBSET_FLUID;
    if (cursor->subset == SUBSET_ALL || cursor->subset == kind) return SPUME_OK;
  }
}

static spume_status fail_for_count(void) {
  return status_fail(SPUME_IO_FAILURE, "cannot write a frame: its walls were miscounted. This is a fault in Spume; "
                                       "keeping the walls in every frame avoids it.");
}

static void copy_particle(const frame_chunk *from, size_t index, frame_chunk *to, size_t place) {
  memcpy(to->position[place], from->position[index], sizeof *to->position);
  memcpy(to->velocity[place], from->velocity[index], sizeof *to->velocity);
  to->pressure[place] = from->pressure[index];
  to->density[place] = from->density[index];
  to->mass[place] = from->mass[index];
  to->type[place] = from->type[index];
  to->id[place] = from->id[index];
}

static void copy_added_fields(const frame_chunk *from, size_t index, frame_chunk *to, size_t place) {
  memcpy(to->vorticity[place], from->vorticity[index], sizeof *to->vorticity);
  memcpy(to->normal[place], from->normal[index], sizeof *to->normal);
  memcpy(to->acceleration[place], from->acceleration[index], sizeof *to->acceleration);
  to->surface[place] = from->surface[index];
  to->fluid[place] = from->fluid[index];
  to->rank[place] = from->rank[index];
  to->neighbors[place] = from->neighbors[index];
  to->density_rate[place] = from->density_rate[index];
}

/* The subset's next `count` particles, at most FRAME_CHUNK. */
static spume_status frame_cursor_take(frame_cursor *cursor, size_t count, frame_chunk *piece) {
  for (size_t place = 0; place < count; place++) {
    TRY(seek(cursor));
    if (cursor->next == cursor->held) return fail_for_count();
    if (cursor->fields & ~FRAME_DEFAULTS) copy_added_fields(&cursor->incoming, cursor->next, piece, place);
    copy_particle(&cursor->incoming, cursor->next++, piece, place);
  }
  return SPUME_OK;
}

/* Fails if any of the subset are left, which a wrong wall_count would otherwise drop in silence. */
static spume_status frame_cursor_finish(frame_cursor *cursor) {
  TRY(seek(cursor));
  return cursor->next == cursor->held ? SPUME_OK : fail_for_count();
}

typedef struct {
  shared_file file;
  bool wide_points;
  uint64_t total;
  hid_t points, connectivity, offsets, types, fields[COUNT_OF(fields)];
  frame_cursor cursor;
  frame_chunk chunk;
  union {
    float points[FRAME_CHUNK][3];
    int64_t numbers[FRAME_CHUNK + 1];
    uint8_t types[FRAME_CHUNK];
  } scratch;
} frame_writer;

_Static_assert(sizeof(frame_writer) + sizeof(frame_chunk) + 4 * sizeof(double[SHARED_FILE_CHUNK][3]) <=
                   OUTPUT_BUFFER_BYTES,
               "the plan counts the writer, the rows that it sends, and the chunks that HDF5 compresses");
_Static_assert((int)FRAME_CHUNK == (int)SHARED_FILE_CHUNK, "a piece fills one compressed chunk");

bool frame_needs_wide_points(const simulation_case *setup) {
  return frame_size_needs_wide_points(setup->domain_min, setup->domain_max, setup->model.deltap);
}

uint64_t frame_bytes(const simulation_case *setup, uint64_t particles) {
  const uint64_t each = frame_size_of_particle(frame_needs_wide_points(setup), case_frame_fields(setup));
  if (!setup->frame_compression) return SHARED_FILE_OVERHEAD + particles * each;
  /* The last chunk is stored whole. Any chunk may grow a little, and each dataset has an index. */
  const uint64_t rows = particles + MIN(particles + 1, SHARED_FILE_CHUNK);
  return UINT64_C(4) * SHARED_FILE_OVERHEAD + rows * (each + 1);
}

static void write_single(shared_file *file, const char *path, hid_t type, const void *value) {
  const hid_t dataset = shared_file_add_dataset(file, path, type, 1, 1);
  if (comm_rank() == 0) shared_file_write_rows(file, dataset, 0, 1, value);
}

static void write_header(shared_file *file, uint64_t total, double time) {
  shared_file_add_group(file, ROOT);
  shared_file_add_group(file, ROOT "/PointData");
  shared_file_add_group(file, ROOT "/FieldData");
  shared_file_set_values(file, ROOT, "Version", H5T_NATIVE_INT64, (int64_t[]){1, 0}, 2);
  shared_file_set_text(file, ROOT, "Type", "UnstructuredGrid");
  write_single(file, ROOT "/NumberOfPoints", H5T_NATIVE_INT64, &total);
  write_single(file, ROOT "/NumberOfCells", H5T_NATIVE_INT64, &total);
  write_single(file, ROOT "/NumberOfConnectivityIds", H5T_NATIVE_INT64, &total);
  write_single(file, ROOT "/FieldData/Time", H5T_NATIVE_DOUBLE, &time);
}

static void add_arrays(frame_writer *writer) {
  shared_file *file = &writer->file;
  const uint64_t total = writer->total;
  const hid_t point_type = writer->wide_points ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
  const hid_t field_types[] = {H5T_NATIVE_FLOAT, H5T_NATIVE_UINT8, H5T_NATIVE_UINT16, H5T_NATIVE_UINT32,
                               H5T_NATIVE_UINT64};
  writer->points = shared_file_add_dataset(file, ROOT "/Points", point_type, total, 3);
  writer->connectivity = shared_file_add_dataset(file, ROOT "/Connectivity", H5T_NATIVE_INT64, total, 1);
  writer->offsets = shared_file_add_dataset(file, ROOT "/Offsets", H5T_NATIVE_INT64, total + 1, 1);
  writer->types = shared_file_add_dataset(file, ROOT "/Types", H5T_NATIVE_UINT8, total, 1);
  for (size_t k = 0; k < COUNT_OF(fields); k++)
    if (writer->cursor.fields & fields[k].bit)
      writer->fields[k] =
          shared_file_add_dataset(file, fields[k].path, field_types[fields[k].type], total, fields[k].columns);
}

static const void *points_to_write(frame_writer *writer, size_t count) {
  if (writer->wide_points) return writer->chunk.position;
  for (size_t k = 0; k < count; k++)
    for (int axis = 0; axis < 3; axis++) writer->scratch.points[k][axis] = (float)writer->chunk.position[k][axis];
  return writer->scratch.points;
}

/* ParaView's Threshold returns nothing for points without cells. */
static void write_cells(frame_writer *writer, uint64_t row, size_t count) {
  for (size_t k = 0; k <= count; k++) writer->scratch.numbers[k] = (int64_t)(row + k);
  const bool has_last_offset = count > 0 && row + count == writer->total && writer->total % FRAME_CHUNK != 0;
  shared_file_write_rows(&writer->file, writer->connectivity, row, count, writer->scratch.numbers);
  shared_file_write_rows(&writer->file, writer->offsets, row, count + has_last_offset, writer->scratch.numbers);
  memset(writer->scratch.types, VTK_VERTEX, count);
  shared_file_write_rows(&writer->file, writer->types, row, count, writer->scratch.types);
}

/* The offsets have one row more than the rest, which may begin a chunk of its own. */
static void write_lone_offset(frame_writer *writer) {
  if (writer->total % FRAME_CHUNK == 0)
    shared_file_write_rows(&writer->file, writer->offsets, writer->total, comm_rank() == 0, &writer->total);
}

static void take_rows(frame_writer *writer, size_t count, frame_chunk *into) {
  if (writer->file.status == SPUME_OK) writer->file.status = frame_cursor_take(&writer->cursor, count, into);
}

static void write_piece(frame_writer *writer, uint64_t row, size_t count) {
  shared_file *file = &writer->file;
  shared_file_write_rows(file, writer->points, row, count, points_to_write(writer, count));
  write_cells(writer, row, count);
  for (size_t k = 0; k < COUNT_OF(fields); k++)
    if (writer->cursor.fields & fields[k].bit)
      shared_file_write_rows(file, writer->fields[k], row, count, (const char *)&writer->chunk + fields[k].offset);
}

static void write_own_rows(frame_writer *writer, uint64_t count) {
  for (uint64_t row = comm_sum_before(count), end = row + count; row < end; row += FRAME_CHUNK) {
    const size_t length = MIN(end - row, FRAME_CHUNK);
    take_rows(writer, length, &writer->chunk);
    write_piece(writer, row, length);
  }
}

static void send_rows(const frame_writer *writer, const frame_chunk *rows, size_t count, int rank,
                      comm_transfers *sent) {
  comm_send(sent, rank, rows->position, count, sizeof *rows->position);
  for (size_t k = 0; k < COUNT_OF(fields); k++)
    if (writer->cursor.fields & fields[k].bit)
      comm_send(sent, rank, (const char *)rows + fields[k].offset, count,
                VALUE_BYTES[fields[k].type] * fields[k].columns);
}

static void receive_rows(frame_writer *writer, size_t first, size_t count, int rank) {
  comm_transfers received = {0};
  comm_receive(&received, rank, writer->chunk.position[first], count, sizeof *writer->chunk.position);
  for (size_t k = 0; k < COUNT_OF(fields); k++) {
    const size_t bytes = VALUE_BYTES[fields[k].type] * fields[k].columns;
    if (writer->cursor.fields & fields[k].bit)
      comm_receive(&received, rank, (char *)&writer->chunk + fields[k].offset + first * bytes, count, bytes);
  }
  comm_wait(&received);
  comm_transfers_release(&received);
}

/* Gathers the chunk that begins at this rank's `row`, and returns its length. `ends` has each rank's last row plus 1.
 */
static size_t gather_chunk(frame_writer *writer, const uint64_t *ends, uint64_t row) {
  const uint64_t end = MIN(row + FRAME_CHUNK, writer->total);
  take_rows(writer, MIN(end, ends[comm_rank()]) - row, &writer->chunk);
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
  frame_chunk *outgoing = leading ? heap_allocate(1, sizeof *outgoing) : NULL;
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

spume_status frame_write(const directory *place, const char *name, const frame_contents *contents) {
  const simulation_case *setup = contents->setup;
  frame_writer *writer = heap_allocate(1, sizeof *writer);
  writer->wide_points = frame_needs_wide_points(setup);
  writer->cursor.fields = case_frame_fields(setup);
  writer->cursor.source = contents->source;
  writer->cursor.subset = contents->subset;
  const uint64_t count = frame_cursor_count(&writer->cursor);
  uint64_t total = count;
  comm_sum(&total, 1);
  writer->total = total;
  spume_status status = shared_file_create(place, name, frame_bytes(setup, total), &writer->file);
  if (status == SPUME_OK) {
    write_header(&writer->file, total, contents->time);
    writer->file.compression = total > 0 ? setup->frame_compression : 0;
    add_arrays(writer);
    if (writer->file.compression)
      write_whole_chunks(writer, count);
    else
      write_own_rows(writer, count);
    write_lone_offset(writer);
    if (writer->file.status == SPUME_OK) writer->file.status = frame_cursor_finish(&writer->cursor);
    status = shared_file_finish(&writer->file);
  }
  free(writer);
  return status;
}
