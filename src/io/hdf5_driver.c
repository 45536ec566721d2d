#include "io/hdf5_driver.h"

#include "base/heap.h"

#include <stdlib.h>

typedef struct {
  H5FD_t common;
  hdf5_sink *sink;
} driver_file;

static hdf5_sink *sink_of(const H5FD_t *file) { return ((const driver_file *)file)->sink; }

static H5FD_t *open_file(const char *name, unsigned flags, hid_t access, haddr_t max_address) {
  (void)name, (void)flags, (void)max_address;
  driver_file *file = heap_allocate(1, sizeof *file);
  file->sink = *(hdf5_sink *const *)H5Pget_driver_info(access);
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
  return sink_of(file)->size;
}

static herr_t set_size(H5FD_t *file, H5FD_mem_t kind, haddr_t size) {
  (void)kind;
  sink_of(file)->size = size;
  return 0;
}

static herr_t refuse_read(H5FD_t *file, H5FD_mem_t kind, hid_t transfer, haddr_t offset, size_t bytes, void *data) {
  (void)file, (void)kind, (void)transfer, (void)offset, (void)bytes, (void)data;
  return -1;
}

static herr_t hand_on(H5FD_t *file, H5FD_mem_t kind, hid_t transfer, haddr_t offset, size_t bytes, const void *data) {
  (void)transfer;
  sink_of(file)->write(sink_of(file)->context, kind != H5FD_MEM_DRAW, offset, data, bytes);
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
    .fapl_size = sizeof(hdf5_sink *),
    .open = open_file,
    .close = close_file,
    .query = query_features,
    .get_eoa = get_size,
    .set_eoa = set_size,
    .get_eof = get_size,
    .read = refuse_read,
    .write = hand_on,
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

herr_t hdf5_driver_select(hid_t access, hdf5_sink *sink) {
  const hid_t driver = H5FDregister(&DRIVER);
  if (driver < 0) return -1;
  const herr_t result = H5Pset_driver(access, driver, &sink);
  H5FDunregister(driver); /* it lasts as long as the list or the file does */
  return result < 0 ? result : keep_metadata_cached(access);
}
