/* Particles from a file: xyz text, or h5sph as Crixus writes it. */
#pragma once

#include "base/delimited_layout.h"
#include "formats/mesh.h"

enum { MAX_CLOUD_PARTICLES = 500000000 };

/* An h5sph file's ParticleType. */
enum { CLOUD_FLUID = 1, CLOUD_VERTEX, CLOUD_SEGMENT, CLOUD_BOUNDARY };

/* Arrays have `count` items, in the file's order, and are NULL where the file has no such column. All are finite. */
typedef struct {
  size_t count;   /* at least 1 */
  int dimensions; /* 2 for a file with two coordinates: they are [0] and [1] of each vector, whatever their names */
  double (*positions)[3];

  /* xyz only */
  double units[3]; /* the metres in the unit that each coordinate states; 0 where it states none */
  double (*velocities)[3];
  double *pressures;

  /* h5sph only, which always has `types` */
  int *types;
  double (*normals)[3];
  int *patches;           /* KENT: 0, or the number of a special part of the boundary */
  triangle_mesh segments; /* one per CLOUD_SEGMENT in order, anticlockwise seen from where its normal points */
} particle_cloud;

/* Tells the format from the content, and needs no MPI. A failure names the file and leaves `cloud` empty.
 * Stated units are converted to SI, but not those of positions if the case scales them. `layout` may be NULL. */
spume_status particle_cloud_read(const char *path, bool is_scaled, const delimited_layout *layout,
                                 particle_cloud *cloud);

/* Reads xyz from a file's `size` bytes and a zero after them. `name` is for messages. */
spume_status particle_cloud_parse(const char *name, const char *bytes, size_t size, bool is_scaled,
                                  const delimited_layout *layout, particle_cloud *cloud);

void particle_cloud_release(particle_cloud *cloud);
