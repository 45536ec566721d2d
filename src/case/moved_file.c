#include "case/moved_file.h"

#include "base/heap.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  checksum_cache *cache;
  const char *stored;
  uint64_t most_bytes, checksum;
} sought_file;

/* The longest ending first. */
static char *find_under(const char *folder, const sought_file *sought) {
  for (const char *ending = sought->stored; (ending = strchr(ending, '/')); ending++) {
    char *path = heap_format("%s%s", folder, ending);
    uint64_t checksum;
    if (input_file_checksum(sought->cache, path, sought->most_bytes, &checksum) == SPUME_OK &&
        checksum == sought->checksum)
      return path;
    free(path);
  }
  return NULL;
}

static char *find_upwards(const char *start, const sought_file *sought) {
  char *folder = realpath(start, NULL), *found = NULL;
  while (folder && !(found = find_under(folder, sought)) && *folder) *strrchr(folder, '/') = '\0';
  free(folder);
  return found;
}

char *moved_file_find(checksum_cache *cache, const char *stored, const char *beside, uint64_t most_bytes,
                      uint64_t checksum) {
  const sought_file sought = {cache, stored, most_bytes, checksum};
  char *folder = input_file_locate(beside, "."), *found = find_upwards(folder, &sought);
  free(folder);
  return found ? found : find_upwards(".", &sought);
}
