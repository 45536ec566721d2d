/* The space in which a shape's `where` holds. Its faces are those of the formula's comparisons. */
#pragma once

#include "geometry/solids/forms.h"

/* Sets the form's borders. Those that are flat within `bounds` become planes. */
void where_find_borders(solid_form *form, const extent *bounds);
void where_release(solid_form *form);

bool where_holds(const solid_form *form, vec at);
zone_side where_side(const solid_form *form, const zone *area);
void where_add_faces(const solid_form *form, const zone *area, face_list *list);

/* The difference between the sides of a comparison, and its gradient. */
double where_difference(const solid_form *form, const formula *difference, vec at, vec *gradient);
