/* Lustre takes a layout as an extended attribute, so neither its headers nor its library are needed to build. */
#include "io/folder/striping.h"

#include "base/portable.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/xattr.h>
#include <unistd.h>

#define LAYOUT_ATTRIBUTE "lustre.lov"

/* Lustre itself lowers a count to the targets that it has. */
enum { BYTES_PER_TARGET = 128 << 20, MAX_TARGETS = 256 };

/* LOV_USER_MAGIC_V1, LOV_PATTERN_RAID0 and O_LOV_DELAY_CREATE in lustre_user.h. */
enum { PLAIN_LAYOUT = 0x0BD10BD0, ROUND_ROBIN = 1, WITHOUT_LAYOUT = O_NOCTTY | O_ASYNC };

/* struct lov_user_md_v1 there. */
typedef struct {
  uint32_t magic, pattern;
  uint64_t object[2];
  uint32_t stripe_bytes;
  uint16_t targets, first_target;
} plain_layout;

/* Other file systems lack the attribute's namespace. A layout that is wider, or too long for a plain one because it is
 * progressive or names a pool, is the choice of the site or the user, and stands. */
static bool gives_one_target(const directory *place) {
  plain_layout inherited = {0};
  if (fgetxattr(place->descriptor, LAYOUT_ATTRIBUTE, &inherited, sizeof inherited) < 0) return errno == ENODATA;
  return inherited.targets <= 1;
}

spume_status striping_create_file(const directory *place, const char *name, uint64_t bytes, int *descriptor) {
  const uint16_t targets = (uint16_t)MIN(bytes / BYTES_PER_TARGET, MAX_TARGETS);
  if (targets < 2 || !gives_one_target(place)) return directory_create_file(place, name, descriptor);
  const int bare = openat(place->descriptor, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC | WITHOUT_LAYOUT, 0666);
  if (bare < 0) return directory_fail(place, "create", name, errno);
  const plain_layout layout = {PLAIN_LAYOUT, ROUND_ROBIN, .stripe_bytes = STRIPE_BYTES, .targets = targets,
                               .first_target = UINT16_MAX /* any */};
  fsetxattr(bare, LAYOUT_ATTRIBUTE, &layout, sizeof layout, 0);
  close(bare);
  /* If the layout was refused, an ordinary open gives the file the folder's. */
  *descriptor = openat(place->descriptor, name, O_WRONLY | O_CLOEXEC);
  return *descriptor < 0 ? directory_fail(place, "open", name, errno) : SPUME_OK;
}
