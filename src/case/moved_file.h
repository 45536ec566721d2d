/* Finding a resolved case's data file after the project's folder has moved. */
#pragma once

#include "formats/input_file.h"

/* A new string: a file with that checksum, and with a path that ends as `stored` does, under the folder of the file
 * `beside` or the working folder, or under one above either. NULL if there is none. */
char *moved_file_find(checksum_cache *cache, const char *stored, const char *beside, uint64_t most_bytes,
                      uint64_t checksum);
