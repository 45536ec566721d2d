/* Chooses a few of a pair's touches that span each patch, which is a group with nearly one normal. */
#pragma once

#include "geometry/solids/touches.h"

/* As a contact has them: on the first solid, and from the second to the first. */
static inline vec touch_point(const solid_touch *touch) { return touch->sides[touch->owner].point; }
static inline vec touch_normal(const solid_touch *touch) { return vec_scaled(touch->normal, touch->owner ? -1 : 1); }

enum { MOST_IN_A_PATCH = 9 };

/* Gives the chosen touches of the next patch, and drops all of its touches. Returns how many, or 0 after the last. */
int patch_take(solid_pair *pair, const solid_touch *chosen[MOST_IN_A_PATCH]);
