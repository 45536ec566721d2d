/* Shapes from files. They are read to find their bounds, and laid on the lattice once its origin is known. */
#pragma once

#include "case/document.h"
#include "case/file_store.h"

typedef struct {
  shape_transform transform;
  file_store *store;
  stored_file *file;
  double units[3];       /* that a particle file states, as in particle_cloud */
  indexed_mesh boundary; /* what a wall takes from h5sph, until it is laid */
} shape_source;

/* Reads the entry's file into a source that has its transform and its store, and sets the shape's bounds. */
spume_status shape_file_read(const case_document *document, const shape_entry *entry, const scene_geometry *geometry,
                             shape_source *source, shape_spec *shape);

spume_status shape_file_lay(const case_document *document, const shape_entry *entry, scene_geometry *geometry,
                            shape_source *source, shape_spec *shape);
