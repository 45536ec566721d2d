/* The bed that mooring lines lie on: a height over x and y. A line often runs on beyond the modelled walls, and so
 * passes through the sides of a tank. docs/moorings.md has the rules. */
#pragma once

#include "geometry/solids/solids.h"

/* The top of the lowest fixed wall in each column of the lattice, found when it is first asked for. */
typedef struct bed_map bed_map;

/* Takes over `solids`. All walls lie between the two heights. The geometry must outlive the result. */
bed_map *bed_map_make(const scene_geometry *geometry, solid_scene *solids, double bottom, double top);
void bed_map_release(bed_map *map);

/* One line's bed. All but the anchor itself is measured from the anchor. */
typedef struct {
  double anchor[3];
  double level; /* where no wall counts; -INFINITY for no bed */
  bool has_walls;
  bool starts_outside; /* of the walls, which then count only under the straight line to `fairlead` */
  double fairlead[3];  /* at the start */
} line_bed;

line_bed line_bed_find(bed_map *map, const double anchor[3], const double fairlead[3]);

/* The distance of a point over the bed, which may be infinite, and the bed's normal there. The bed gives way to a
 * line's end that lies under it. `map` may be NULL for a bed with no walls. */
double line_bed_gap(const line_bed *bed, bed_map *map, const double fairlead[3], const double point[3],
                    double normal[3]);
