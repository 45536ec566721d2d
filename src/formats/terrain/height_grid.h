/* Terrain: ESRI and GRASS ASCII grids. Lengths are in the file's own units. */
#pragma once

#include "formats/input_file.h"

#include <stdbool.h>
#include <stddef.h>

enum { MAX_GRID_NODES = 1000000000 };

/* Node (column, row) lies at origin + (column, row) * spacing. Both formats define a value as that of a cell, so the
 * nodes are the cells' centres, and the file's extent reaches half a spacing beyond the outer ones. */
typedef struct {
  size_t columns, rows; /* at least 2 of each */
  double origin[2];     /* the south-west node */
  double spacing[2];
  float *heights;          /* [row * columns + column], with row 0 in the south; NaN for no data, but not all are */
  bool looks_like_degrees; /* within 360 by 90 of zero, in cells under 0.005: worth a hint, but a flume may be so too */
} height_grid;

/* Both tell the format from the content. A failure names the file and leaves `grid` empty. */
spume_status height_grid_read(const char *path, height_grid *grid);
spume_status height_grid_parse(input_file *file, height_grid *grid);

/* Moves the outer nodes out to the edges of the file's extent, which is how GPUSPH reads a GRASS grid. Call it once. */
void height_grid_stretch_to_edges(height_grid *grid);

void height_grid_release(height_grid *grid);
