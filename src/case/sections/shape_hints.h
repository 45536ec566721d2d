/* How messages name a shape or a place, and their guesses at why a shape is of an odd size or in an odd place. */
#pragma once

#include "case/case.h"

typedef struct {
  char text[1200];
} hint_text;

/* shape "pier", or shape number 3 */
hint_text shape_label(const scene_geometry *geometry, size_t shape);

/* x = 1, y = 2 */
hint_text position_text(const double position[2], int dimensions);

/* x = 0 to 1, y = 0 to 2, z = 3 to 4 */
hint_text span_text(const double min[3], const double max[3], int dimensions);

/* What each shape is compared with. */
typedef struct {
  double size_of_the_rest;
  bool has_terrain;
  double terrain_min[3], terrain_max[3];
} hint_scales;

hint_scales hint_scales_of(const simulation_case *setup);

/* A sentence with no full stop, if the shape's file seems not to be in metres or the shape misses the terrain; else
 * empty. */
hint_text shape_hint(const scene_geometry *geometry, const hint_scales *scales, size_t shape);

/* The first such sentence, with ". " before it, to end a refusal with. */
hint_text shape_hint_for_case(const simulation_case *setup);

/* Where the terrain lies, or that it seems to be in degrees, to end a refusal with. Empty if the case has none. */
hint_text terrain_hint(const scene_geometry *geometry);
