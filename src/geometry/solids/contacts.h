/* Where floating bodies touch other solids, or are about to. */
#pragma once

#include "geometry/solids/solids.h"

typedef struct {
  double displacement[3], rotation[3][3]; /* since the start, of and about the body's reference */
  double travel;                          /* no point of the body moves farther in the coming step */
} solid_pose;

typedef struct {
  uint32_t body, other;        /* the first floats; the other may be FIXED_SOLID */
  uint32_t other_shape;        /* whose surface is touched */
  double arm[3], other_arm[3]; /* to the point, from where each body's reference is now. Zero for FIXED_SOLID */
  double normal[3];            /* of unit length, from the other solid to the body */
  double gap;                  /* along the normal; negative where they overlap */
} solid_contact;

/* Start from zero, and release `items` with free(). */
typedef struct {
  size_t count, capacity;
  solid_contact *items;
} contact_list;

/* Says where a body passes through another solid: at `arm` from its reference, or everywhere if that is NULL. */
typedef struct {
  bool (*excuses)(const void *context, uint32_t body, uint32_t other, const double *arm);
  const void *context;
  bool (*roots)(const void *context, uint32_t body, uint32_t other); /* whether it excuses any part. May be NULL */
} contact_filter;

/* Sets `found` to the contacts whose gap the two solids' travel could close: a few for each pair, which span the area
 * that touches. They are sorted by body and then by other, and depend on the arguments alone, not on earlier calls. The
 * filter may be NULL. */
void contacts_find(solid_scene *solids, const solid_pose *poses, const contact_filter *filter, contact_list *found);
