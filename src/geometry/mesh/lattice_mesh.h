/* A mesh in lattice coordinates: a solid, a sheet around its surface, or a backing of layers behind it. */
#pragma once

#include "geometry/lattice/sites.h"
#include "geometry/mesh/bvh.h"
#include "geometry/shapes/shape.h"

typedef enum { MESH_SOLID, MESH_SHEET, MESH_BACKING } mesh_form;

typedef struct lattice_mesh {
  mesh_form form;
  double depth; /* how far a sheet or backing reaches from the surface, in spacings */
  indexed_mesh surface;
  bvh_node *bvh;
  int8_t *weights;      /* by body: what its facets count for in a winding number */
  double hole_fraction; /* a solid's: the area of the holes that were closed, over that of the file's facets */
} lattice_mesh;

/* The bounds of the moved mesh in metres; in 2D, of its section. False if it has no section. */
bool mesh_bounds(const indexed_mesh *file, const shape_transform *transform, int dimensions, double min[3],
                 double max[3]);

/* Takes over `file`, which for a solid has been repaired. */
lattice_mesh *lattice_mesh_make(indexed_mesh file, const shape_transform *transform, scene_geometry *geometry,
                                mesh_form form, double depth);
void lattice_mesh_release(lattice_mesh *mesh);

typedef struct {
  double at;        /* the coordinate along the line */
  double normal[3]; /* of no set length or sign */
  int winding;      /* beyond this point; inside where it is not 0 */
} mesh_crossing;

/* Where a solid meets the line along `axis` through a point, lowest first. Release the result with free(). */
mesh_crossing *mesh_crossings(const lattice_mesh *mesh, const double through[3], int axis, size_t *count);

bool mesh_holds(const lattice_mesh *mesh, const double at[3]);

/* Adds a solid's sites in a column to `runs`. */
void mesh_add_runs(const lattice_mesh *mesh, int64_t i, int64_t j, run_list *runs);

/* For a sheet or a backing, which need not be closed. Negative inside, and exact within a spacing of its surface. */
double sheet_distance(const lattice_mesh *mesh, const double at[3]);

/* Adds to `runs` all the sites of a column that could be inside it. */
void sheet_add_candidates(const lattice_mesh *mesh, int64_t i, int64_t j, run_list *runs);
