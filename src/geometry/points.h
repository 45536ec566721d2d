/* The particles of a scene that lie off the lattice. */
#pragma once

#include "geometry/cloud.h"
#include "geometry/scene.h"

typedef struct {
  bool (*wants)(void *context, const cloud_point *point); /* asked first, being cheap; NULL wants all */
  void (*visit)(void *context, uint32_t shape, const cloud_point *point);
  void *context;
} point_visitor;

/* Visits the wanted points that keep their place. A point loses it where its shape's formula is false, and where its
 * nearest site is taken by a later shape, lies outside the scene's window or, for fluid, is under a terrain. */
void scene_points_visit(const scene_sites *scene, const point_visitor *visitor);
void scene_points_visit_shape(const scene_sites *scene, uint32_t shape, const point_visitor *visitor);
