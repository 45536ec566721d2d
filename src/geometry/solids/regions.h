/* The space that one shape takes, as an intersection of forms. */
#pragma once

#include "geometry/solids/forms.h"

enum { MOST_FORMS = 6 };

typedef struct {
  int count;
  solid_form forms[MOST_FORMS];
  extent bounds;
} solid_region;

vec lattice_point(const scene_geometry *geometry, const double metres[3]);
extent shape_extent(const scene_geometry *geometry, const shape_spec *shape);

/* A shell counts as solid unless it `is_hollow`. The region is cut to `window`, which may be infinite. */
void region_make(solid_region *region, const scene_geometry *geometry, const shape_spec *shape, bool is_hollow,
                 const extent *window);
void region_release(solid_region *region);

bool region_holds(const solid_region *region, vec at);
zone_side region_side(const solid_region *region, const zone *area);
