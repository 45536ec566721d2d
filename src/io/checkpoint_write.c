#include "base/heap.h"
#include "comm/comm.h"
#include "io/checkpoint_file.h"
#include "io/shared_file.h"

#include <stdlib.h>
#include <string.h>

static uint64_t file_bytes(const checkpoint_header *header) {
  uint64_t bytes = SHARED_FILE_OVERHEAD + header->case_bytes + header->warning_bytes +
                   header->frames * FRAME_TIMES_ITEM.bytes + header->bodies * BODIES_ITEM.bytes +
                   header->zones * (TRAVELS_ITEM.bytes + PASSED_ITEM.bytes);
  for (int column = 0; column < checkpoint_column_count(header); column++)
    bytes += header->particles * PARTICLE_COLUMNS[column].bytes;
  return bytes;
}

static void write_header(shared_file *file, const checkpoint_header *header) {
  shared_file_set_values(file, "/", FORMAT_ATTRIBUTE, H5T_NATIVE_INT32, &(int32_t){CHECKPOINT_FORMAT}, 1);
  shared_file_set_text(file, "/", "spume_version", SPUME_VERSION);
  for (const char *const *group = CHECKPOINT_GROUPS; *group; group++) shared_file_add_group(file, *group);
  for (const stored_item *item = HEADER_ITEMS; item->path; item++) {
    const hid_t type = stored_item_type(item);
    shared_file_set_values(file, item->path, item->attribute, type, (const char *)header + item->offset,
                           stored_item_count(item));
    H5Tclose(type);
  }
}

static hid_t add_dataset(shared_file *file, const stored_item *item, uint64_t rows) {
  const hid_t type = stored_item_type(item);
  const hid_t dataset = shared_file_add_dataset(file, item->path, type, rows, stored_item_count(item));
  H5Tclose(type);
  return dataset;
}

static void set_checksum(shared_file *file, const stored_item *item, uint64_t my_part) {
  comm_sum(&my_part, 1);
  shared_file_set_values(file, item->path, CHECKSUM_ATTRIBUTE, H5T_NATIVE_UINT64, &my_part, 1);
}

static void write_from_first_rank(shared_file *file, const stored_item *item, uint64_t rows, const void *data) {
  const size_t mine = comm_rank() == 0 ? rows : 0;
  shared_file_write_rows(file, add_dataset(file, item, rows), 0, mine, data);
  set_checksum(file, item, checksum_of_rows(item, 0, mine, data));
}

static void write_particles(shared_file *file, const checkpoint_header *header, const particle_source *source) {
  const int columns = checkpoint_column_count(header);
  const uint64_t first = comm_sum_before(source->count);
  hid_t datasets[COLUMN_COUNT];
  uint64_t sums[COLUMN_COUNT] = {0};
  column_buffer *buffer = heap_allocate(1, sizeof *buffer);
  for (int k = 0; k < columns; k++) datasets[k] = add_dataset(file, &PARTICLE_COLUMNS[k], header->particles);
  particle_batch batch = {.source = *source};
  while (file->status == SPUME_OK && particle_batch_next(&batch))
    for (int k = 0; k < columns; k++) {
      column_gather(k, batch.items, batch.count, buffer);
      sums[k] += checksum_of_rows(&PARTICLE_COLUMNS[k], first + batch.first, batch.count, buffer);
      shared_file_write_rows(file, datasets[k], first + batch.first, batch.count, buffer);
    }
  if (batch.status != SPUME_OK) file->status = batch.status;
  for (int k = 0; k < columns; k++) set_checksum(file, &PARTICLE_COLUMNS[k], sums[k]);
  free(buffer);
}

spume_status checkpoint_file_write(const directory *place, const char *name, checkpoint_record *contents,
                                   const particle_source *particles) {
  checkpoint_header *header = &contents->header;
  header->case_bytes = strlen(contents->case_text);
  header->warning_bytes = strlen(contents->warnings);
  comm_broadcast(header, sizeof *header, 0); /* HDF5 needs equal attributes from all ranks */
  header->particles = particles->count;
  comm_sum(&header->particles, 1);
  shared_file file;
  TRY(shared_file_create(place, name, file_bytes(header), &file));
  write_header(&file, header);
  write_from_first_rank(&file, &CASE_ITEM, header->case_bytes, contents->case_text);
  write_from_first_rank(&file, &WARNINGS_ITEM, header->warning_bytes, contents->warnings);
  write_from_first_rank(&file, &FRAME_TIMES_ITEM, header->frames, contents->frame_times);
  if (header->bodies) write_from_first_rank(&file, &BODIES_ITEM, header->bodies, contents->forcing.bodies);
  if (header->zones) {
    write_from_first_rank(&file, &TRAVELS_ITEM, header->zones, contents->forcing.travels);
    write_from_first_rank(&file, &PASSED_ITEM, header->zones, contents->forcing.passed);
  }
  write_particles(&file, header, particles);
  return shared_file_finish(&file);
}
