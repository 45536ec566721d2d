/* Guesses at why a shape is of an odd size or in an odd place, for messages. */
#pragma once

#include "case/case.h"
#include "case/shape_text.h"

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
