/* How messages name a shape or a place. */
#pragma once

#include "geometry/shapes/shape.h"

typedef struct {
  char text[1200];
} hint_text;

/* shape "pier", or shape number 3 */
hint_text shape_label(const scene_geometry *geometry, size_t shape);

/* x = 1, y = 2 */
hint_text spot_text(const double spot[2], int dimensions);

/* x = 0 to 1, y = 0 to 2, z = 3 to 4 */
hint_text span_text(const double min[3], const double max[3], int dimensions);
