/* What is odd about a case's shapes, once their particles are counted. */
#pragma once

#include "case/case.h"
#include "geometry/lattice/scene.h"

/* Warns of what can still be run: a file in other units, a mesh with large holes, a floating body that starts inside a
 * wall, a wave that the spacing does not resolve, a shape that gets no particle, an uneven period, and the like.
 * `shape_particles` has each shape's count. */
void scene_warn(const simulation_case *setup, const scene_sites *scene, const uint64_t *shape_particles);

/* Says which walls were thickened, or would have been in a new run, and warns of a sensor inside a wall. Only the first
 * rank need call it. */
void scene_warn_of_hidden(const simulation_case *setup);

/* The failure of a case with no fluid particle, which says why its fluid gets none. */
spume_status scene_refuse_empty(const simulation_case *setup, const scene_sites *scene);
