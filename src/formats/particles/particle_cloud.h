/* The particles that a file holds. */
#pragma once

#include "formats/mesh/triangles.h"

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
