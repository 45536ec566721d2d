/* A thickened wall displaces water that the true one would not. It is taken to carry that water, in a layer under its
 * wetted faces, and each of its particles has the depth of that layer in its id. */
#pragma once

#include "case/case.h"

/* By shape: the factor on the depths of its padding that makes the layer hold exactly the volume that was added. The
 * wetted area that the fluid measures is short at edges, and takes in the ends of a plate. Release it with free(). */
double *carried_water_scales(const simulation_case *setup);

/* The bits to add to the id of the shape's particle at a site. */
uint64_t carried_water_id_bits(const scene_geometry *geometry, const double *scales, uint32_t shape,
                               const int64_t site[3]);
