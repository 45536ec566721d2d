#include "fixture.h"

#include "base/heap.h"
#include "base/portable.h"
#include "comm/comm.h"
#include "io/frames/frame.h"

#include <hdf5.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define FIRST_ID UINT64_C(0xf000000000000001) /* neither a double nor an int64 holds it */

static double coordinate(double origin, uint64_t row, int axis) { return origin + 1e-6 * (double)row + 0.1 * axis; }

static spume_status read_cloud(void *context, uint64_t first, size_t count, frame_chunk *chunk) {
  const cloud *particles = context;
  if (first > 0 && particles->after_first_chunk) TRY(particles->after_first_chunk());
  for (size_t k = 0; k < count; k++) {
    const uint64_t row = particles->first_row + first + k;
    for (int axis = 0; axis < 3; axis++) {
      chunk->position[k][axis] = coordinate(particles->origin, row, axis);
      chunk->velocity[k][axis] = (float)(3 * row + axis);
      chunk->vorticity[k][axis] = (float)(row + axis + 40);
      chunk->normal[k][axis] = (float)(row + axis + 50);
      chunk->acceleration[k][axis] = (float)(row + axis + 60);
    }
    chunk->pressure[k] = (float)(row + 10);
    chunk->density[k] = (float)(row + 20);
    chunk->mass[k] = (float)(row + 30);
    chunk->type[k] = row % 3 == 0;
    chunk->id[k] = FIRST_ID + row;
    chunk->shape[k] = row % 4096;
    chunk->surface[k] = row % 2;
    chunk->fluid[k] = row % 8;
    chunk->rank[k] = (uint32_t)(row + 70000);
    chunk->neighbors[k] = row % 1000;
    chunk->density_rate[k] = (float)(row + 80);
  }
  return SPUME_OK;
}

frame_source cloud_source(cloud *particles, uint64_t count) {
  const uint64_t first = particles->first_row, walls = (first + count + 2) / 3 - (first + 2) / 3;
  return (frame_source){count, read_cloud, particles, walls, NULL};
}

static void *read_dataset(hid_t root, const char *name, hid_t type, uint64_t rows, int columns) {
  const hid_t dataset = H5Dopen2(root, name, H5P_DEFAULT), space = H5Dget_space(dataset), stored = H5Dget_type(dataset);
  hsize_t shape[H5S_MAX_RANK] = {0, 1};
  const int dimensions = H5Sget_simple_extent_dims(space, shape, NULL);
  ck_assert_msg(dimensions == (columns == 1 ? 1 : 2) && shape[0] == rows && shape[1] == (hsize_t)columns,
                "%s is missing or has the wrong shape", name);
  ck_assert_msg(H5Tequal(stored, type) > 0, "%s has the wrong type", name);
  void *values = heap_allocate(rows * columns, H5Tget_size(type));
  ck_assert_int_ge(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), 0);
  H5Tclose(stored);
  H5Sclose(space);
  H5Dclose(dataset);
  return values;
}

/* `expected` is an expression in k, the index into the flattened array. */
#define EXPECT_DATASET(name, c_type, type, rows, columns, expected)                                                    \
  do {                                                                                                                 \
    const c_type *values = read_dataset(root, name, type, rows, columns);                                              \
    uint64_t k = 0;                                                                                                    \
    while (k != (uint64_t)(rows) * (columns) && values[k] == (c_type)(expected)) k++;                                  \
    ck_assert_msg(k == (uint64_t)(rows) * (columns), "%s differs at %lu", name, (unsigned long)k);                     \
    free((void *)values);                                                                                              \
  } while (0)

static void expect_attribute(hid_t root, const char *name, const void *expected, size_t bytes) {
  const hid_t attribute = H5Aopen(root, name, H5P_DEFAULT), type = H5Aget_type(attribute);
  char value[32];
  ck_assert_uint_eq(H5Aget_storage_size(attribute), bytes);
  ck_assert_int_ge(H5Aread(attribute, type, value), 0);
  ck_assert(memcmp(value, expected, bytes) == 0);
  H5Tclose(type);
  H5Aclose(attribute);
}

/* Counts from 0 in each partition, with `extra` numbers beyond its length. */
static void expect_counting(hid_t root, const char *name, uint64_t total, const int64_t *lengths, uint64_t partitions,
                            int extra) {
  int64_t *expected = heap_allocate(total + partitions, sizeof *expected), *next = expected;
  for (uint64_t partition = 0; partition < partitions; partition++)
    for (int64_t place = 0; place < lengths[partition] + extra; place++) *next++ = place;
  EXPECT_DATASET(name, int64_t, H5T_NATIVE_INT64, next - expected, 1, expected[k]);
  free(expected);
}

static void expect_grid(hid_t root, uint64_t total) {
  expect_attribute(root, "Version", (int64_t[]){1, 0}, 2 * sizeof(int64_t));
  expect_attribute(root, "Type", "UnstructuredGrid", strlen("UnstructuredGrid"));
  const uint64_t wanted = (uint64_t)(setup.frame_partitions ? setup.frame_partitions : comm_size());
  const uint64_t partitions = total ? MIN(total, wanted) : 1;
  int64_t *lengths = heap_allocate(partitions, sizeof *lengths);
  for (uint64_t row = 0; row < total; row++) lengths[row % partitions]++;
  EXPECT_DATASET("NumberOfPoints", int64_t, H5T_NATIVE_INT64, partitions, 1, lengths[k]);
  EXPECT_DATASET("NumberOfCells", int64_t, H5T_NATIVE_INT64, partitions, 1, lengths[k]);
  EXPECT_DATASET("NumberOfConnectivityIds", int64_t, H5T_NATIVE_INT64, partitions, 1, lengths[k]);
  expect_counting(root, "Connectivity", total, lengths, partitions, 0);
  expect_counting(root, "Offsets", total, lengths, partitions, 1);
  EXPECT_DATASET("Types", uint8_t, H5T_NATIVE_UINT8, total, 1, 1);
  free(lengths);
}

/* The cloud's row that is a frame's `index`th. */
static uint64_t row_of(frame_subset subset, uint64_t index) {
  return subset == SUBSET_ALL ? index : subset == SUBSET_WALLS ? 3 * index : index + index / 2 + 1;
}

#define EXPECT_FIELD(bit, name, ...)                                                                                   \
  do {                                                                                                                 \
    if (!(case_frame_fields(&setup) & (bit)))                                                                          \
      ck_assert_int_eq(H5Lexists(root, "PointData/" name, H5P_DEFAULT), 0);                                            \
    else                                                                                                               \
      EXPECT_DATASET("PointData/" name, __VA_ARGS__);                                                                  \
  } while (0)

static void expect_fields(hid_t root, frame_subset subset, uint64_t total) {
  EXPECT_FIELD(FRAME_VELOCITY, "Velocity", float, H5T_NATIVE_FLOAT, total, 3, 3 * row_of(subset, k / 3) + k % 3);
  EXPECT_FIELD(FRAME_PRESSURE, "Pressure", float, H5T_NATIVE_FLOAT, total, 1, row_of(subset, k) + 10);
  EXPECT_FIELD(FRAME_DENSITY, "Density", float, H5T_NATIVE_FLOAT, total, 1, row_of(subset, k) + 20);
  EXPECT_FIELD(FRAME_MASS, "Mass", float, H5T_NATIVE_FLOAT, total, 1, row_of(subset, k) + 30);
  EXPECT_FIELD(FRAME_TYPE, "Part type", uint8_t, H5T_NATIVE_UINT8, total, 1, row_of(subset, k) % 3 == 0);
  EXPECT_FIELD(FRAME_ID, "Part id", uint64_t, H5T_NATIVE_UINT64, total, 1, FIRST_ID + row_of(subset, k));
  EXPECT_FIELD(FRAME_SHAPE, "shape", uint16_t, H5T_NATIVE_UINT16, total, 1, row_of(subset, k) % 4096);
}

static void expect_added_vectors(hid_t root, frame_subset subset, uint64_t total) {
  EXPECT_FIELD(FRAME_VORTICITY, "Vorticity", float, H5T_NATIVE_FLOAT, total, 3, row_of(subset, k / 3) + k % 3 + 40);
  EXPECT_FIELD(FRAME_SURFACE, "Normals", float, H5T_NATIVE_FLOAT, total, 3, row_of(subset, k / 3) + k % 3 + 50);
  EXPECT_FIELD(FRAME_FORCES, "Spatial acceleration", float, H5T_NATIVE_FLOAT, total, 3,
               row_of(subset, k / 3) + k % 3 + 60);
}

static void expect_added_scalars(hid_t root, frame_subset subset, uint64_t total) {
  EXPECT_FIELD(FRAME_SURFACE, "Free surface", uint8_t, H5T_NATIVE_UINT8, total, 1, row_of(subset, k) % 2);
  EXPECT_FIELD(FRAME_FLUID, "Fluid number", uint8_t, H5T_NATIVE_UINT8, total, 1, row_of(subset, k) % 8);
  EXPECT_FIELD(FRAME_RANK, "DeviceIndex", uint32_t, H5T_NATIVE_UINT32, total, 1, row_of(subset, k) + 70000);
  EXPECT_FIELD(FRAME_NEIGHBORS, "Neibs", uint16_t, H5T_NATIVE_UINT16, total, 1, row_of(subset, k) % 1000);
  EXPECT_FIELD(FRAME_FORCES, "Continuity derivative", float, H5T_NATIVE_FLOAT, total, 1, row_of(subset, k) + 80);
}

void expect_frame(const char *path, uint64_t total, double time, double origin, bool wide_points) {
  expect_subset(path, SUBSET_ALL, total, time, origin, wide_points);
}

void expect_subset(const char *path, frame_subset subset, uint64_t rows, double time, double origin, bool wide_points) {
  const uint64_t walls = (rows + 2) / 3, total = subset == SUBSET_ALL     ? rows
                                                 : subset == SUBSET_WALLS ? walls
                                                                          : rows - walls;
  struct stat about;
  ck_assert_msg(stat(path, &about) == 0, "%s is missing", path);
  ck_assert_uint_le(about.st_size, frame_bytes(&setup, total));
  if (!setup.frame_compression) ck_assert_uint_ge(about.st_size, frame_bytes(&setup, total) - frame_bytes(&setup, 0));
  const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT), root = H5Gopen2(file, "VTKHDF", H5P_DEFAULT);
  ck_assert_int_ge(root, 0);
  expect_grid(root, total);
  expect_fields(root, subset, total);
  expect_added_vectors(root, subset, total);
  expect_added_scalars(root, subset, total);
  EXPECT_DATASET("FieldData/Time", double, H5T_NATIVE_DOUBLE, 1, 1, time);
  if (wide_points)
    EXPECT_DATASET("Points", double, H5T_NATIVE_DOUBLE, total, 3, coordinate(origin, row_of(subset, k / 3), k % 3));
  else
    EXPECT_DATASET("Points", float, H5T_NATIVE_FLOAT, total, 3, coordinate(origin, row_of(subset, k / 3), k % 3));
  H5Gclose(root);
  H5Fclose(file);
}
