/* Tells by inside tests whether a touch lies on the true surfaces of both solids. */
#pragma once

#include "geometry/solids/touches.h"

/* Tests it once, and keeps the answer in its state. */
bool touch_is_real(const solid_pair *pair, solid_touch *touch);
