/* Whether two shapes share any space, however deep one lies in the other. Contacts see only shallow overlaps. */
#pragma once

#include "geometry/solids/contacts.h"

typedef struct {
  const uint32_t *carriers; /* for each shape, the body that it moves with, or FIXED_SOLID */
  const solid_pose *poses;  /* of the bodies; NULL if all are as they start */
} shape_places;

/* Each is a void, or what voids and fluids leave of a wall, apart from the other of the two. The second has no socket
 * for a body that starts in it. Shapes that only touch do not overlap, and nor do periodic images. */
bool shapes_overlap(const solid_scene *solids, shape_places places, size_t one, size_t other);
