/* Particles that keep the positions in their file, in lattice coordinates. */
#pragma once

#include "formats/particles/particle_cloud.h"
#include "geometry/lattice/sites.h"
#include "geometry/shapes/shape.h"

typedef struct {
  double at[3];
  float velocity[3], pressure;
  float depth;    /* below the free surface of its column, in spacings */
  uint32_t index; /* in the file */
} cloud_point;

typedef struct lattice_cloud {
  size_t count;
  bool has_pressures;
  double spacing;       /* the usual distance to the nearest other point, in spacings; 1 if there is none */
  cloud_point points[]; /* by their nearest column, and in it lowest first */
} lattice_cloud;

/* The particles of a file are all of xyz, or the fluid of h5sph. A file with two coordinates lies in x and z.
 * Their bounds in metres; false if there are none. */
bool cloud_bounds(const particle_cloud *file, const shape_transform *transform, double min[3], double max[3]);

/* Release it with free(). */
lattice_cloud *lattice_cloud_make(const particle_cloud *file, const shape_transform *transform,
                                  scene_geometry *geometry);

/* Finds two points at the same place, and gives their indices in the file. */
bool cloud_find_duplicate(const lattice_cloud *cloud, uint32_t indices[2]);

int64_t cloud_nearest_site(double coordinate);

/* Adds to `runs` the sites of a column that lie too near a point to hold a particle. */
void cloud_add_runs(const lattice_cloud *cloud, int64_t i, int64_t j, run_list *runs);

/* Whether a point of another cloud would lie too near one of these. */
bool cloud_overlaps(const lattice_cloud *cloud, const double at[3]);
