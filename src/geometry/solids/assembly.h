/* Puts the shapes of a case together into solids. */
#pragma once

#include "geometry/lattice/scene.h"
#include "geometry/solids/pair.h"

/* A body, or all the fixed walls. */
typedef struct {
  bool floats;
  vec reference;
  size_t piece_count;
  solid_piece *pieces; /* in the order of the case */
  shape_tree tree;     /* of the pieces */
  extent bounds;
  placement place; /* these three are as the last search for contacts had them */
  zone area;       /* holds all that it can reach in the step */
  double travel;
} solid_assembly;

static inline placement assembly_placement(const scene_geometry *geometry, const solid_assembly *solid,
                                           const double displacement[3], const double rotation[3][3]) {
  placement place = {.rows = {vec_of(rotation[0]), vec_of(rotation[1]), vec_of(rotation[2])}};
  place.shift = vec_step(vec_minus(solid->reference, turned(&place, solid->reference)), 1 / geometry->deltap,
                         vec_of(displacement));
  return place;
}

struct solid_scene {
  const scene_geometry *geometry;
  uint32_t *shape_solids;
  vec period;
  size_t body_count;
  solid_assembly *solids; /* the fixed walls follow the bodies */
  solid_region **regions; /* by shape; NULL if it is part of no solid, and carves none */
  /* Scratch. */
  shape_list near;
  solid_pair pair;
  size_t pairing_capacity;
  struct body_pairing *pairings;
  struct body_span *spans;
};

/* `start` is where each period starts, in metres. */
void scene_make_pieces(struct solid_scene *scene, const double start[3]);
void scene_release_pieces(struct solid_scene *scene);

/* Sets `view` to the solid's pieces that may meet the zone, and with `wraps` also their periodic images. */
void scene_view(struct solid_scene *scene, const solid_assembly *solid, const zone *area, bool wraps, solid_view *view);
