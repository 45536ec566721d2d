/* The nearest point of a solid's surface. */
#pragma once

#include "geometry/solids/pieces.h"

/* Scratch. Start from zero. */
typedef struct {
  face_list faces;
  size_t capacity;
  struct face_foot *feet;
} nearest_search;

/* The signed distance, and the normal out of the solid. A point outside that is farther than `reach` gets `reach`. */
double view_distance(const solid_view *view, vec at, double reach, nearest_search *search, vec *normal);

void nearest_release(nearest_search *search);
