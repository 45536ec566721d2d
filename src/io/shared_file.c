#include "io/shared_file.h"

#include "base/heap.h"
#include "base/portable.h"
#include "base/text.h"
#include "comm/comm.h"
#include "io/folder/striping.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { METADATA_BLOCK = 16 << 10, MAX_ATTRIBUTES = 64, MAX_DATASETS = 30 };

/* A dataset of this size starts on a stripe, so that the ranks at the ends of two datasets do not share one. */
enum { ALIGNED_BYTES = 16 * STRIPE_BYTES };

static herr_t copy_innermost_cause(unsigned depth, const H5E_error2_t *error, void *cause) {
  if (depth == 0) snprintf(cause, sizeof(hdf5_cause), "%s", error->desc);
  return 0;
}

hdf5_cause hdf5_last_cause(void) {
  hdf5_cause cause = {"no cause given"};
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, copy_innermost_cause, cause.text);
  return cause;
}

/* Passes on the result of an HDF5 call, and keeps the first failure. */
static hid_t checked(shared_file *file, hid_t result) {
  if (result >= 0 || file->status != SPUME_OK) return result;
  file->status =
      status_fail(SPUME_IO_FAILURE, "cannot write %s/%s on rank %d (HDF5: %s).%s", file->place->path, file->name,
                  comm_rank(), hdf5_last_cause().text,
                  file->compression ? " If this HDF5 was built without zlib, leave out output.compression." : "");
  return result;
}

/* Keeps the first failure, given as an errno value. */
static spume_status keep_error(shared_file *file, int error) {
  if (!error || file->status != SPUME_OK) return file->status;
  char verb[64];
  snprintf(verb, sizeof verb, "write %s to", text_bytes(file->max_bytes).text);
  return file->status = directory_fail(file->place, verb, file->name, error);
}

static void lock_range(shared_file *file, short kind, uint64_t offset, size_t bytes) {
  struct flock range = {.l_type = kind, .l_whence = SEEK_SET, .l_start = (off_t)offset, .l_len = (off_t)bytes};
  if (TEMP_FAILURE_RETRY(fcntl(file->descriptor, F_SETLKW, &range)) != 0) keep_error(file, errno);
}

static void write_to_disk(shared_file *file, uint64_t offset, const void *data, size_t bytes) {
  if (file->status != SPUME_OK) return;
  if (file->needs_locks) lock_range(file, F_WRLCK, offset, bytes);
  keep_error(file, file_write_at(file->descriptor, offset, data, bytes));
  if (file->needs_locks) lock_range(file, F_UNLCK, offset, bytes);
}

struct held_write {
  held_write *next;
  uint64_t offset;
  size_t bytes;
  char data[];
};

/* In their order, as HDF5 may write to one place twice. After a failure they are only freed. */
static void write_held(shared_file *file) {
  while (file->first_held) {
    held_write *held = file->first_held;
    write_to_disk(file, held->offset, held->data, held->bytes);
    file->first_held = held->next;
    free(held);
  }
}

static void write_bytes(shared_file *file, uint64_t offset, const void *data, size_t bytes) {
  if (file->status != SPUME_OK || bytes == 0) return;
  held_write *held = file->holds_writes ? malloc(sizeof *held + bytes) : NULL;
  if (!held) { /* a lack of memory costs only time */
    write_held(file);
    write_to_disk(file, offset, data, bytes);
    return;
  }
  *held = (held_write){.offset = offset, .bytes = bytes};
  memcpy(held->data, data, bytes);
  *(file->first_held ? &file->last_held->next : &file->first_held) = held;
  file->last_held = held;
}

/* A file driver that hands each of HDF5's writes to write_bytes(). HDF5 therefore never meets a failing disk, after
 * which it may hang on several ranks and crash on one. */
typedef struct {
  H5FD_t common;
  shared_file *owner;
} driver_file;

static shared_file *owner_of(const H5FD_t *file) { return ((const driver_file *)file)->owner; }

static H5FD_t *open_file(const char *name, unsigned flags, hid_t access, haddr_t max_address) {
  (void)name, (void)flags, (void)max_address;
  driver_file *file = heap_allocate(1, sizeof *file);
  file->owner = *(shared_file *const *)H5Pget_driver_info(access);
  return &file->common;
}

static herr_t close_file(H5FD_t *file) {
  free(file);
  return 0;
}

static herr_t query_features(const H5FD_t *file, unsigned long *features) {
  (void)file;
  *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA;
  return 0;
}

static haddr_t get_size(const H5FD_t *file, H5FD_mem_t kind) {
  (void)kind;
  return owner_of(file)->laid_out_bytes;
}

static herr_t set_size(H5FD_t *file, H5FD_mem_t kind, haddr_t size) {
  (void)kind;
  owner_of(file)->laid_out_bytes = size;
  return 0;
}

static herr_t refuse_read(H5FD_t *file, H5FD_mem_t kind, hid_t transfer, haddr_t offset, size_t bytes, void *data) {
  (void)file, (void)kind, (void)transfer, (void)offset, (void)bytes, (void)data;
  return -1;
}

static herr_t take_write(H5FD_t *driver, H5FD_mem_t kind, hid_t transfer, haddr_t offset, size_t bytes,
                         const void *data) {
  (void)transfer;
  shared_file *file = owner_of(driver);
  if (kind != H5FD_MEM_DRAW) { /* metadata */
    if (comm_rank() == 0) write_bytes(file, offset, data, bytes);
  } else if (!file->chunk) {
    write_bytes(file, offset, data, bytes);
  } else {
    file->chunk->offset = offset;
    if (file->chunk->data) return 0; /* only its place was asked for */
    file->chunk->bytes = bytes;
    file->chunk->data = memcpy(heap_allocate(bytes, 1), data, bytes);
  }
  return 0;
}

static const H5FD_class_t DRIVER = {
#ifdef H5FD_CLASS_VERSION
    .version = H5FD_CLASS_VERSION,
    .value = H5_VFD_RESERVED, /* the first number that is not HDF5's own */
#endif
    .name = "spume",
    .maxaddr = INT64_MAX,
    .fc_degree = H5F_CLOSE_STRONG, /* datasets close with the file */
    .fapl_size = sizeof(shared_file *),
    .open = open_file,
    .close = close_file,
    .query = query_features,
    .get_eoa = get_size,
    .set_eoa = set_size,
    .get_eof = get_size,
    .read = refuse_read,
    .write = take_write,
    .fl_map = H5FD_FLMAP_DICHOTOMY,
};

/* Metadata that left the cache would have to be read again. */
static herr_t keep_metadata_cached(hid_t access) {
  H5AC_cache_config_t cache = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
  if (H5Pget_mdc_config(access, &cache) < 0) return -1;
  cache.evictions_enabled = false;
  cache.incr_mode = H5C_incr__off;
  cache.flash_incr_mode = H5C_flash_incr__off;
  cache.decr_mode = H5C_decr__off;
  return H5Pset_mdc_config(access, &cache);
}

static hid_t make_creation(hid_t kind) {
  const hid_t creation = H5Pcreate(kind);
  H5Pset_obj_track_times(creation, false);               /* equal data give equal files */
  H5Pset_attr_phase_change(creation, MAX_ATTRIBUTES, 0); /* they stay in the object's header */
  return creation;
}

/* The reservation only makes a full disk fail early. posix_fallocate() would imitate it by writing the whole file. */
static spume_status create_partial(shared_file *file) {
  TRY(striping_create_file(file->place, partial_name(file->name).text, file->max_bytes, &file->descriptor));
  if (TEMP_FAILURE_RETRY(fallocate(file->descriptor, 0, 0, (off_t)file->max_bytes)) == 0) return SPUME_OK;
  return errno == ENOSPC || errno == EDQUOT || errno == EFBIG ? keep_error(file, errno) : SPUME_OK;
}

static spume_status open_partial(shared_file *file) {
  const file_name partial = partial_name(file->name);
  if (file->descriptor < 0) file->descriptor = openat(file->place->descriptor, partial.text, O_WRONLY | O_CLOEXEC);
  if (file->descriptor < 0) return directory_fail(file->place, "open", partial.text, errno);
  /* Without a lock on the range, an NFS client sends whole pages, and so overwrites the rows of another node. */
  struct statfs system;
  file->needs_locks = comm_size() > 1 && fstatfs(file->descriptor, &system) == 0 && system.f_type == NFS_SUPER_MAGIC;
  return SPUME_OK;
}

static void start_layout(shared_file *file) {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS), creation = make_creation(H5P_FILE_CREATE);
  file->driver = checked(file, H5FDregister(&DRIVER));
  checked(file, H5Pset_driver(access, file->driver, &file));
  checked(file, keep_metadata_cached(access));
  /* The format of HDF5 1.8 is the first to keep a checksum of all metadata. */
  checked(file, H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  checked(file, H5Pset_meta_block_size(access, METADATA_BLOCK)); /* all of it together, at the front */
  checked(file, H5Pset_alignment(access, ALIGNED_BYTES, STRIPE_BYTES));
  checked(file, H5Pset_cache(access, 0, 0, 0, 0)); /* a chunk is compressed as soon as it is written */
  if (file->status == SPUME_OK) file->handle = checked(file, H5Fcreate(file->name, H5F_ACC_EXCL, creation, access));
  H5Pclose(creation);
  H5Pclose(access);
}

/* Passing this limit would raise SIGXFSZ, which a caller of the library may not have set aside. */
static spume_status check_size_limit(shared_file *file) {
  struct rlimit limit;
  return keep_error(file, getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < file->max_bytes ? EFBIG : 0);
}

/* `status` is the same on every rank. */
static spume_status commit(shared_file *file, spume_status status) {
  if (file->descriptor >= 0) close(file->descriptor);
  return comm_reduce_status(comm_rank() == 0 ? directory_commit(file->place, file->name, status) : status);
}

spume_status shared_file_create(const directory *place, const char *name, uint64_t bytes, shared_file *file) {
  bytes += MIN(bytes / ALIGNED_BYTES, MAX_DATASETS) * STRIPE_BYTES;
  *file = (shared_file){.place = place, .name = name, .max_bytes = bytes, .descriptor = -1, .handle = H5I_INVALID_HID};
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  spume_status status = check_size_limit(file);
  status = comm_reduce_status(status == SPUME_OK && comm_rank() == 0 ? create_partial(file) : status);
  if (status == SPUME_OK) status = comm_reduce_status(open_partial(file));
  if (status != SPUME_OK) return commit(file, status);
  start_layout(file);
  return SPUME_OK;
}

void shared_file_add_group(shared_file *file, const char *path) {
  const hid_t creation = make_creation(H5P_GROUP_CREATE);
  H5Gclose(checked(file, H5Gcreate2(file->handle, path, H5P_DEFAULT, creation, H5P_DEFAULT)));
  H5Pclose(creation);
}

void shared_file_set_values(shared_file *file, const char *path, const char *attribute, hid_t type, const void *values,
                            size_t count) {
  const hid_t space = count == 1 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &(hsize_t){count}, NULL);
  const hid_t made = checked(
      file, H5Acreate_by_name(file->handle, path, attribute, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  checked(file, H5Awrite(made, type, values));
  H5Aclose(made);
  H5Sclose(space);
}

void shared_file_set_text(shared_file *file, const char *path, const char *attribute, const char *text) {
  const hid_t type = H5Tcopy(H5T_C_S1);
  checked(file, H5Tset_size(type, strlen(text)));
  checked(file, H5Tset_strpad(type, H5T_STR_NULLPAD));
  shared_file_set_values(file, path, attribute, type, text, 1);
  H5Tclose(type);
}

/* Compact, as HDF5 would otherwise read the strings' old places from the file. */
void shared_file_add_texts(shared_file *file, const char *path, const char *const *texts, size_t count) {
  const hid_t type = H5Tcopy(H5T_C_S1), space = H5Screate_simple(1, &(hsize_t){count}, NULL);
  const hid_t creation = make_creation(H5P_DATASET_CREATE);
  checked(file, H5Tset_size(type, H5T_VARIABLE));
  checked(file, H5Pset_layout(creation, H5D_COMPACT));
  const hid_t dataset = checked(file, H5Dcreate2(file->handle, path, type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
  checked(file, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, (const void *)texts));
  H5Pclose(creation);
  H5Sclose(space);
  H5Tclose(type);
}

hid_t shared_file_add_dataset(shared_file *file, const char *path, hid_t type, uint64_t rows, int columns) {
  const int dimensions = columns == 1 ? 1 : 2;
  const hid_t space = H5Screate_simple(dimensions, (hsize_t[]){rows, (hsize_t)columns}, NULL);
  const hid_t creation = make_creation(H5P_DATASET_CREATE);
  if (file->compression && rows > 0) {
    checked(file, H5Pset_chunk(creation, dimensions, (hsize_t[]){MIN(rows, SHARED_FILE_CHUNK), (hsize_t)columns}));
    /* Not optional, as rank 0 is not told which filters the others applied. */
    checked(file, H5Pset_filter(creation, H5Z_FILTER_SHUFFLE, H5Z_FLAG_MANDATORY, 0, NULL));
    checked(file, H5Pset_filter(creation, H5Z_FILTER_DEFLATE, H5Z_FLAG_MANDATORY, 1, &(unsigned){file->compression}));
  } else {
    checked(file, H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY)); /* so at the same place on every rank */
    checked(file, H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  }
  const hid_t dataset = checked(file, H5Dcreate2(file->handle, path, type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
  H5Pclose(creation);
  H5Sclose(space);
  return dataset;
}

row_selection dataset_select_rows(hid_t dataset, uint64_t first, size_t count) {
  const hid_t in_file = H5Dget_space(dataset);
  hsize_t shape[H5S_MAX_RANK] = {0};
  const int dimensions = H5Sget_simple_extent_dims(in_file, shape, NULL);
  shape[0] = count;
  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, (hsize_t[H5S_MAX_RANK]){first}, NULL, shape, NULL);
  return (row_selection){H5Screate_simple(dimensions, shape, NULL), in_file};
}

static void pass_to_hdf5(shared_file *file, hid_t dataset, uint64_t first, size_t count, const void *data) {
  if (file->status != SPUME_OK || count == 0) return;
  const hid_t type = H5Dget_type(dataset);
  const row_selection rows = dataset_select_rows(dataset, first, count);
  checked(file, H5Dwrite(dataset, type, rows.in_memory, rows.in_file, H5P_DEFAULT, data));
  H5Sclose(rows.in_memory);
  H5Sclose(rows.in_file);
  H5Tclose(type);
}

/* Enters another rank's chunk in the dataset's index, and returns its offset; or 0 after a failure. */
static uint64_t place_chunk(shared_file *file, hid_t dataset, uint64_t first, uint64_t bytes) {
  if (file->status != SPUME_OK || bytes == 0) return 0;
  compressed_chunk stand_in = {.bytes = bytes, .data = heap_allocate(bytes, 1)};
  file->chunk = &stand_in;
  checked(file, H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, (hsize_t[]){first, 0}, bytes, stand_in.data));
  file->chunk = NULL;
  free(stand_in.data);
  return stand_in.offset;
}

/* Each rank compresses and writes its own chunk, at the place that rank 0 finds for it. */
static void write_chunks(shared_file *file, hid_t dataset, uint64_t first, size_t count, const void *data) {
  compressed_chunk mine = {0};
  file->chunk = &mine;
  pass_to_hdf5(file, dataset, first, count, data);
  file->chunk = NULL;
  struct {
    uint64_t first, bytes;
  } *chunks = heap_allocate(comm_size(), sizeof *chunks);
  comm_gather_all((uint64_t[]){first, mine.bytes}, sizeof *chunks, chunks);
  uint64_t *offsets = heap_allocate(comm_size(), sizeof *offsets);
  offsets[0] = mine.offset;
  if (comm_rank() == 0)
    for (int rank = 1; rank < comm_size(); rank++)
      offsets[rank] = place_chunk(file, dataset, chunks[rank].first, chunks[rank].bytes);
  comm_broadcast(offsets, comm_size() * sizeof *offsets, 0);
  if (offsets[comm_rank()]) write_bytes(file, offsets[comm_rank()], mine.data, mine.bytes);
  free(offsets);
  free(chunks);
  free(mine.data);
}

void shared_file_write_rows(shared_file *file, hid_t dataset, uint64_t first, size_t count, const void *data) {
  (file->compression ? write_chunks : pass_to_hdf5)(file, dataset, first, count, data);
}

spume_status shared_file_end_layout(shared_file *file) {
  checked(file, H5Fclose(file->handle));
  H5FDunregister(file->driver); /* no sooner: HDF5 calls the driver after dropping the file's reference to it */
  file->status = comm_reduce_status(file->status);
  return file->status == SPUME_OK ? SPUME_OK : commit(file, shared_file_flush(file));
}

spume_status shared_file_flush(shared_file *file) {
  write_held(file);
  if (file->status == SPUME_OK && comm_rank() == 0 && ftruncate(file->descriptor, (off_t)file->laid_out_bytes) != 0)
    keep_error(file, errno);
  /* Each node holds its own part in its cache, and a network file system may only fail now. */
  if (file->status == SPUME_OK && fdatasync(file->descriptor) != 0) keep_error(file, errno);
  if (close(file->descriptor) != 0) keep_error(file, errno);
  file->descriptor = -1;
  return file->status;
}

spume_status shared_file_finish(shared_file *file) {
  TRY(shared_file_end_layout(file));
  return commit(file, comm_reduce_status(shared_file_flush(file)));
}
