#include "formats/fixture.h"

#include "base/vector.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char scratch[PATH_MAX], home[PATH_MAX];

static void scratch_enter(void) {
  snprintf(scratch, sizeof scratch, "%s/spume-formats-XXXXXX", P_tmpdir);
  ck_assert(getcwd(home, sizeof home) && mkdtemp(scratch) && chdir(scratch) == 0);
}

static void scratch_leave(void) {
  remove("input");
  ck_assert(chdir(home) == 0 && rmdir(scratch) == 0);
}

void scratch_add(TCase *tests) { tcase_add_checked_fixture(tests, scratch_enter, scratch_leave); }

const char *bytes_write(const void *bytes, size_t size) {
  FILE *file = fopen("input", "wb");
  ck_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
  return "input";
}

const char *text_write(const char *text) { return bytes_write(text, strlen(text)); }

bool bytes_equal(const void *one, const void *other, size_t size) { return memcmp(one, other, size) == 0; }

const char *reference_path(const char *name) {
  static char path[2 * PATH_MAX];
  const char *folder = getenv("SPUME_REFERENCE_DATA");
  ck_assert_ptr_nonnull(folder);
  snprintf(path, sizeof path, "%s/%s/geometry_files/%s", *folder == '/' ? "" : home, folder, name);
  return path;
}

mesh_measures mesh_measure(const triangle_mesh *mesh) {
  mesh_measures sums = {0};
  bounds_clear(sums.low, sums.high);
  for (size_t triangle = 0; triangle < mesh->count; triangle++) {
    double corners[3][3], normal[3];
    for (int corner = 0; corner < 3; corner++) {
      for (int axis = 0; axis < 3; axis++)
        corners[corner][axis] = mesh->origin[axis] + mesh->corners[triangle][corner][axis];
      bounds_add(sums.low, sums.high, corners[corner]);
    }
    triangle_normal(corners[0], corners[1], corners[2], normal);
    sums.volume += vector_dot(normal, corners[0]) / 6;
    sums.area += vector_length(normal) / 2;
  }
  return sums;
}
