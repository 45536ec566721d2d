/* One HDF5 file that all ranks write, and that appears whole or not at all.
 *
 * Every rank has HDF5 lay out the same file, and writes its own rows into it; rank 0 also writes the metadata. No rank
 * waits for another inside HDF5 or MPI-IO, where a failing disk would leave it waiting for ever.
 *
 * Between create and finish, a failure is kept in the file instead of returned, so that every rank goes on making
 * the same collective calls. Calls are collective, with equal arguments, unless noted. */
#pragma once

#include "io/folder/directory.h"

#include <hdf5.h>

/* What HDF5 adds to the data of a file with up to 30 datasets, at most. */
enum { SHARED_FILE_OVERHEAD = 24 << 10 };

/* A compressed dataset is stored in chunks of this many rows. */
enum { SHARED_FILE_CHUNK = 1 << 15 };

/* What HDF5 has made of a chunk. */
typedef struct {
  uint64_t offset, bytes;
  void *data;
} compressed_chunk;

typedef struct held_write held_write;

typedef struct {
  const directory *place;
  const char *name;
  uint64_t max_bytes;
  int descriptor;
  bool needs_locks;
  hid_t handle, driver;
  uint64_t laid_out_bytes; /* the size that HDF5 has given the file so far */
  compressed_chunk *chunk; /* while set, it catches the data that HDF5 writes */
  int compression;         /* the deflate level of the datasets added from now on; 0 for none. It is set only once */
  bool holds_writes;       /* while set, writes are copied to memory and wait for shared_file_flush() */
  held_write *first_held, *last_held;
  spume_status status; /* this rank's first failure */
} shared_file;

/* `bytes` is an upper bound on the file's size, less the gaps that align large datasets. It is reserved where the file
 * system can do that, and sets the striping. `place` and `name` must outlive the file, which must not move. After a
 * failure there is nothing to finish. */
spume_status shared_file_create(const directory *place, const char *name, uint64_t bytes, shared_file *file);

void shared_file_add_group(shared_file *file, const char *path);
void shared_file_set_text(shared_file *file, const char *path, const char *attribute, const char *text);
void shared_file_set_values(shared_file *file, const char *path, const char *attribute, hid_t type, const void *values,
                            size_t count);

/* A dataset of at most MAX_TEXTS strings, which every rank gives. It takes under 2 * (its length + 40) bytes for each,
 * and 4 KiB. */
enum { MAX_TEXTS = 4000 };
void shared_file_add_texts(shared_file *file, const char *path, const char *const *texts, size_t count);

/* A dataset of `rows` by `columns`, with one dimension if `columns` is 1. It stays open until the file is finished. */
hid_t shared_file_add_dataset(shared_file *file, const char *path, hid_t type, uint64_t rows, int columns);

/* `data` has the dataset's type. Writes nothing once this rank has failed. Collective only while `compression` is set,
 * and each rank then gives one whole chunk, or no rows. */
void shared_file_write_rows(shared_file *file, hid_t dataset, uint64_t first, size_t count, const void *data);

/* Closes the file. If no rank failed, syncs it and gives it its name; else removes it. */
spume_status shared_file_finish(shared_file *file);

/* shared_file_finish() in parts, so that another thread can wait for the disk. This one makes the last calls to HDF5,
 * and removes the file if any rank has failed. */
spume_status shared_file_end_layout(shared_file *file);

/* Not collective, and for any thread. Writes what this rank holds, syncs it and closes the file. Once the ranks have
 * agreed on the outcome, rank 0 passes that to directory_commit(). */
spume_status shared_file_flush(shared_file *file);

/* Not collective. Selects rows of `dataset`, for reading or writing. The caller closes both spaces. */
typedef struct {
  hid_t in_memory, in_file;
} row_selection;
row_selection dataset_select_rows(hid_t dataset, uint64_t first, size_t count);

/* The innermost cause of the HDF5 call that has just failed. */
typedef struct {
  char text[256];
} hdf5_cause;
hdf5_cause hdf5_last_cause(void);
