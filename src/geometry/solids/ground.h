/* A terrain as a solid: its ground, its rim and the walls that stand in for missing data. */
#pragma once

#include "geometry/solids/forms.h"

/* Sets the form's centre to the first node at a height of zero, and its axes to the steps from node to node. */
void ground_place(solid_form *form);

bool ground_holds(const solid_form *form, vec at);
zone_side ground_side(const solid_form *form, const zone *area);
void ground_add_faces(const solid_form *form, const zone *area, face_list *list);

/* Cell (i, j) runs from that node to node (i + 1, j + 1). The grid's level margin is in cell -1 and in the last. */
double ground_node_coordinate(const solid_form *form, vec at, int axis);

/* Its z is NaN if it has no data. */
vec ground_node(const solid_form *form, int64_t i, int64_t j);

/* The height of a point over the surface of a cell, which goes on past the cell, and the gradient of that. */
double ground_height_over(const solid_form *form, const int64_t cell[2], vec at, vec *gradient);
