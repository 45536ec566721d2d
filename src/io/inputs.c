#include "io/inputs.h"

#include "base/heap.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int compare_files(const void *left, const void *right) { return memcmp(left, right, 2 * sizeof(uint64_t)); }

static void add_file(input_set *inputs, const char *path) {
  struct stat about;
  if (stat(path, &about) != 0) return;
  inputs->files[inputs->count][0] = about.st_dev;
  inputs->files[inputs->count++][1] = about.st_ino;
}

input_set input_set_make(const simulation_case *setup, const char *checkpoint) {
  input_set inputs = {0, heap_allocate(setup->input_count + 1, sizeof *inputs.files)};
  for (size_t k = 0; k < setup->input_count; k++) add_file(&inputs, setup->inputs[k]);
  if (checkpoint) add_file(&inputs, checkpoint);
  qsort(inputs.files, inputs.count, sizeof *inputs.files, compare_files);
  return inputs;
}

void input_set_release(input_set *inputs) {
  free(inputs->files);
  *inputs = (input_set){0};
}

bool input_set_holds(const input_set *inputs, const directory *place, const char *name) {
  struct stat about;
  return fstatat(place->descriptor, name, &about, 0) == 0 &&
         bsearch((uint64_t[]){about.st_dev, about.st_ino}, inputs->files, inputs->count, sizeof *inputs->files,
                 compare_files);
}
