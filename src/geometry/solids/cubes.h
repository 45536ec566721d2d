/* The wall particles of a file, each as a cube. */
#pragma once

#include "geometry/solids/forms.h"

/* Visits each cube that meets `box`, as a form, until the visitor returns false. Returns whether it never did. */
typedef bool cube_visitor(void *context, const solid_form *cube);
bool cubes_visit(const solid_form *form, const extent *box, cube_visitor *visit, void *context);

zone_side cubes_side(const solid_form *form, const zone *area);
void cubes_add_faces(const solid_form *form, const zone *area, face_list *list);
