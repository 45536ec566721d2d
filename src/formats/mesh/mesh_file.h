/* Surfaces from CAD: STL, ASCII or binary, and Wavefront OBJ. */
#pragma once

#include "formats/input_file.h"
#include "formats/mesh/triangles.h"

/* Both tell the format from the content. A mesh that is read has at least one triangle, and finite corners.
 * A failure names the file and leaves `mesh` empty. */
spume_status mesh_read(const char *path, triangle_mesh *mesh);
spume_status mesh_parse(input_file *file, triangle_mesh *mesh);
