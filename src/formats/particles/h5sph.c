/* One list of records, named Compound. HDF5 matches their fields by name and converts their widths. */
#include "formats/particles/h5sph.h"

#include "base/heap.h"
#include "base/text.h"
#include "base/vector.h"
#include "formats/hdf5_access.h"
#include "formats/input_file.h"

#include <hdf5.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

enum { MAX_COMPRESSION = 1032 }; /* that deflate can reach */

typedef struct {
  const char *path;
  hid_t records, record_type;
  particle_cloud *cloud;
  int64_t *indices, (*corner_indices)[3];
} h5sph_reader;

/* Up to three fields that make one array. */
typedef struct {
  const char *names[3];
  hid_t type;
  bool is_needed;
} field_group;

typedef struct {
  int64_t index;
  const double *position;
} indexed_vertex;

static spume_status refuse_damaged(const char *path) {
  return REFUSE_FILE(path, "this HDF5 file is damaged or cut short. Copy or write it again");
}

static spume_status reals_check(const h5sph_reader *reader, field_group group, size_t width, const double *values) {
  for (size_t index = 0; index < reader->cloud->count * width; index++)
    if (!(fabs(values[index]) <= MAX_COORDINATE))
      return REFUSE_FILE(reader->path, "particle %s has a %s of %g. Write the file again",
                         text_count(index / width + 1).text, group.names[index % width], values[index]);
  return SPUME_OK;
}

/* Gives NULL for a group that is absent and not needed. Does nothing once `status` is a failure. */
static void *group_read(const h5sph_reader *reader, field_group group, spume_status *status) {
  if (*status != SPUME_OK) return NULL;
  const size_t width = group.names[1] ? 3 : 1, size = H5Tget_size(group.type);
  for (size_t field = 0; field < width; field++) {
    if (H5Tget_member_index(reader->record_type, group.names[field]) >= 0) continue;
    if (group.is_needed || field > 0)
      *status =
          REFUSE_FILE(reader->path, "its records have no field %s, which an h5sph file needs", group.names[field]);
    return NULL;
  }
  const hid_t item = H5Tcreate(H5T_COMPOUND, width * size);
  for (size_t field = 0; field < width; field++) H5Tinsert(item, group.names[field], field * size, group.type);
  void *values = heap_allocate(reader->cloud->count, width * size);
  if (H5Dread(reader->records, item, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0)
    *status = REFUSE_FILE(reader->path, "cannot read %s as numbers. Copy or write the file again", group.names[0]);
  else if (H5Tget_class(group.type) == H5T_FLOAT)
    *status = reals_check(reader, group, width, values);
  H5Tclose(item);
  return values;
}

static spume_status records_count(const h5sph_reader *reader, size_t file_bytes) {
  const hid_t space = H5Dget_space(reader->records), creation = H5Dget_create_plist(reader->records);
  const hssize_t count = H5Sget_simple_extent_npoints(space);
  const double compression = H5Pget_nfilters(creation) > 0 ? MAX_COMPRESSION : 1;
  H5Sclose(space);
  H5Pclose(creation);
  if (count < 1 || count > MAX_CLOUD_PARTICLES)
    return REFUSE_FILE(reader->path, "it declares %lld particles, and a file may have from 1 to %s", (long long)count,
                       text_count(MAX_CLOUD_PARTICLES).text);
  const double stored = fmin((double)H5Dget_storage_size(reader->records), (double)file_bytes);
  if ((double)count * (double)H5Tget_size(reader->record_type) > stored * compression)
    return refuse_damaged(reader->path);
  reader->cloud->count = (size_t)count;
  return SPUME_OK;
}

static int vertices_compare(const void *one, const void *other) {
  const int64_t first = ((const indexed_vertex *)one)->index, second = ((const indexed_vertex *)other)->index;
  return (first > second) - (first < second);
}

static bool winds_against(const double *const corners[3], const double *normal) {
  double own[3];
  triangle_normal(corners[0], corners[1], corners[2], own);
  return vector_dot(own, normal) < 0;
}

/* `vertices` are sorted. */
static spume_status segments_join(const h5sph_reader *reader, const indexed_vertex *vertices, size_t count) {
  particle_cloud *cloud = reader->cloud;
  for (size_t index = 1; index < count; index++)
    if (vertices[index].index == vertices[index - 1].index)
      return REFUSE_FILE(reader->path, "two vertices have an AbsoluteIndex of %lld. Number them apart",
                         (long long)vertices[index].index);
  mesh_builder builder = {.name = reader->path, .mesh = &cloud->segments};
  for (size_t index = 0; index < cloud->count; index++) {
    if (cloud->types[index] != CLOUD_SEGMENT) continue;
    const double *corners[3];
    for (int corner = 0; corner < 3; corner++) {
      const indexed_vertex key = {.index = reader->corner_indices[index][corner]};
      const indexed_vertex *found = bsearch(&key, vertices, count, sizeof key, vertices_compare);
      if (!found)
        return REFUSE_FILE(reader->path,
                           "particle %s is a segment on vertex %lld, which is not in this file. Have Crixus write the "
                           "whole boundary to one file",
                           text_count(index + 1).text, (long long)key.index);
      corners[corner] = found->position;
    }
    const bool flips = cloud->normals && winds_against(corners, cloud->normals[index]);
    TRY(mesh_add(&builder, corners[0], corners[flips ? 2 : 1], corners[flips ? 1 : 2]));
  }
  mesh_trim(&cloud->segments);
  return SPUME_OK;
}

static spume_status segments_read(h5sph_reader *reader, size_t vertex_count) {
  const particle_cloud *cloud = reader->cloud;
  spume_status status = SPUME_OK;
  reader->indices = group_read(reader, (field_group){{"AbsoluteIndex"}, H5T_NATIVE_INT64, true}, &status);
  reader->corner_indices = group_read(
      reader, (field_group){{"VertexParticle1", "VertexParticle2", "VertexParticle3"}, H5T_NATIVE_INT64, true},
      &status);
  TRY(status);
  indexed_vertex *vertices = heap_allocate(vertex_count, sizeof *vertices), *next = vertices;
  for (size_t index = 0; index < cloud->count; index++)
    if (cloud->types[index] == CLOUD_VERTEX)
      *next++ = (indexed_vertex){reader->indices[index], cloud->positions[index]};
  qsort(vertices, vertex_count, sizeof *vertices, vertices_compare);
  status = segments_join(reader, vertices, vertex_count);
  free(vertices);
  return status;
}

static spume_status records_read(h5sph_reader *reader, size_t file_bytes) {
  TRY(records_count(reader, file_bytes));
  particle_cloud *cloud = reader->cloud;
  const hid_t real = H5T_NATIVE_DOUBLE, whole = H5T_NATIVE_INT;
  spume_status status = SPUME_OK;
  cloud->dimensions = 3;
  cloud->positions = group_read(reader, (field_group){{"Coords_0", "Coords_1", "Coords_2"}, real, true}, &status);
  cloud->types = group_read(reader, (field_group){{"ParticleType"}, whole, true}, &status);
  cloud->normals = group_read(reader, (field_group){{"Normal_0", "Normal_1", "Normal_2"}, real, false}, &status);
  cloud->patches = group_read(reader, (field_group){{"KENT"}, whole, false}, &status);
  TRY(status);
  size_t counts[CLOUD_BOUNDARY + 1] = {0};
  for (size_t index = 0; index < cloud->count; index++) {
    const int type = cloud->types[index];
    if (type < CLOUD_FLUID || type > CLOUD_BOUNDARY)
      return REFUSE_FILE(reader->path,
                         "particle %s has a ParticleType of %d. Use 1 for fluid, 2 for a vertex, 3 for a segment and 4 "
                         "for a boundary particle",
                         text_count(index + 1).text, type);
    counts[type]++;
  }
  return counts[CLOUD_SEGMENT] > 0 ? segments_read(reader, counts[CLOUD_VERTEX]) : SPUME_OK;
}

spume_status h5sph_read(const char *path, size_t file_bytes, particle_cloud *cloud) {
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  const hid_t access = hdf5_access_without_locks();
  H5Pset_fclose_degree(access, H5F_CLOSE_STRONG); /* the data set closes with the file */
  const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, access);
  H5Pclose(access);
  if (file < 0) return refuse_damaged(path);
  h5sph_reader reader = {.path = path, .records = H5Dopen2(file, "Compound", H5P_DEFAULT), .cloud = cloud};
  reader.record_type = H5Dget_type(reader.records);
  const spume_status status =
      H5Tget_class(reader.record_type) == H5T_COMPOUND
          ? records_read(&reader, file_bytes)
          : REFUSE_FILE(path, "this HDF5 file has no records named Compound, so it is not h5sph");
  free(reader.indices);
  free(reader.corner_indices);
  H5Tclose(reader.record_type);
  H5Fclose(file);
  return status;
}
