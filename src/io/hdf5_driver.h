/* An HDF5 file driver that stores nothing itself: it hands each write to a function of the caller's.
 *
 * HDF5 therefore never meets a failing disk, after which it may hang on several ranks and crash on one. */
#pragma once

#include <hdf5.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  void (*write)(void *context, bool is_metadata, uint64_t offset, const void *data, size_t bytes);
  void *context;
  uint64_t size; /* of the file so far; the driver sets it */
} hdf5_sink;

/* Makes a file access list use the driver, for creating a file. `sink` must outlive that file. */
herr_t hdf5_driver_select(hid_t access, hdf5_sink *sink);
