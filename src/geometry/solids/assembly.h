/* What a scene of solids is made of, for the files of this folder. */
#pragma once

#include "geometry/solids/solids.h"
#include "geometry/solids/touches.h"

/* A body, or all the fixed walls. */
typedef struct {
  solid_body body;
  vec reference;
  size_t piece_count;
  solid_piece *pieces; /* in the order of the case */
  shape_tree tree;     /* of the pieces */
  extent bounds;
  placement place; /* these three are as the last search for contacts had them */
  zone area;       /* holds all that it can reach in the step */
  double travel;
} solid_assembly;

struct solid_scene {
  const scene_geometry *geometry;
  uint32_t *shape_bodies;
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

/* Sets `view` to the solid's pieces that may meet the zone, and with `wraps` also their periodic images. */
void scene_view(solid_scene *scene, const solid_assembly *solid, const zone *area, bool wraps, solid_view *view);
