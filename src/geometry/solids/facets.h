/* A mesh as a solid, or as a sheet that reaches the form's radius from its facets. */
#pragma once

#include "geometry/solids/forms.h"

bool facets_hold(const solid_form *form, vec at);
zone_side facets_side(const solid_form *form, const zone *area);
void facets_add_faces(const solid_form *form, const zone *area, face_list *list);

/* Adds each facet that may meet the zone itself, whatever the form's radius. */
void facets_add_bare(const solid_form *form, const zone *area, face_list *list);

vec facet_nearest(const double *const corners[3], vec at);
