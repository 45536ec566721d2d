/* Files in formats that Spume does not read, known by their first bytes. */
#pragma once

#include "base/input_file.h"

typedef enum { WANTED_MESH, WANTED_TERRAIN, WANTED_PARTICLES } wanted_file;

/* For a file that its reader has refused. If it is in a known format, the message becomes what it is and how to convert
 * it; else the reader's stays. */
spume_status foreign_file_explain(const char *path, const input_head *head, wanted_file wanted);
