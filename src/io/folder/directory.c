#include "io/folder/directory.h"

#include "base/heap.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *remedy_for(int error) {
  switch (error) {
  case ENOSPC:
  case EDQUOT:
    return "The disk or your quota is full, in bytes or in number of files. Make room, write less often, or choose "
           "another folder with --dir.";
  case EMFILE: return "Raise the limit on open files (ulimit -n).";
  case ENOLCK: return "Several ranks can share a file on NFS only with locks. Choose another file system with --dir.";
  case EFBIG: return "Raise the limit on a file's size (ulimit -f), or choose another file system with --dir.";
  default: return "Choose a folder that every rank can write to with --dir.";
  }
}

static spume_status fail_on_folder(const char *verb, const char *path, int error) {
  return status_fail(SPUME_IO_FAILURE, "cannot %s the folder %.2000s: %s. %s", verb, path, strerror(error),
                     remedy_for(error));
}

spume_status directory_fail(const directory *place, const char *verb, const char *name, int error) {
  return status_fail(SPUME_IO_FAILURE, "cannot %s %s/%s: %s. %s", verb, place->path, name, strerror(error),
                     remedy_for(error));
}

spume_status directory_make(const char *path) {
  char *prefix = heap_format("%s/", path);
  int error = 0;
  for (char *slash = strchr(prefix + 1, '/'); slash && !error; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    if (mkdir(prefix, 0777) != 0 && errno != EEXIST) error = errno;
    *slash = '/';
  }
  free(prefix);
  return error ? fail_on_folder("create", path, error) : SPUME_OK;
}

spume_status directory_open(const char *path, directory *opened) {
  const int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return fail_on_folder("open", path, errno);
  *opened = (directory){heap_copy_text(path), descriptor};
  return SPUME_OK;
}

spume_status directory_open_inside(const directory *parent, const char *name, directory *opened) {
  const int descriptor = openat(parent->descriptor, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return directory_fail(parent, "open", name, errno);
  *opened = (directory){heap_format("%s/%s", parent->path, name), descriptor};
  return SPUME_OK;
}

void directory_close(directory *place) {
  if (place->path) close(place->descriptor);
  free(place->path);
  place->path = NULL;
}

spume_status directory_create_file(const directory *place, const char *name, int *descriptor) {
  *descriptor = openat(place->descriptor, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  return *descriptor < 0 ? directory_fail(place, "create", name, errno) : SPUME_OK;
}

bool directory_has(const directory *place, const char *name) {
  return faccessat(place->descriptor, name, F_OK, 0) == 0;
}

spume_status directory_remove(const directory *place, const char *name) {
  if (unlinkat(place->descriptor, name, 0) == 0 || errno == ENOENT) return SPUME_OK;
  return directory_fail(place, "remove", name, errno);
}

/* EINVAL comes from file systems that have nothing to sync in a directory. */
spume_status directory_sync(const directory *place) {
  return fsync(place->descriptor) == 0 || errno == EINVAL ? SPUME_OK : fail_on_folder("sync", place->path, errno);
}

spume_status directory_visit(const directory *place, file_action *action, void *context) {
  if (!place->path) return SPUME_OK;
  struct dirent **entries;
  const int count = scandirat(place->descriptor, ".", &entries, NULL, alphasort);
  if (count < 0) return fail_on_folder("list", place->path, errno);
  spume_status status = SPUME_OK;
  for (int k = 0; k < count; k++) {
    if (status == SPUME_OK) status = action(place, entries[k]->d_name, context);
    free(entries[k]);
  }
  free(entries);
  return status;
}

bool directory_holds(const directory *place, const char *name, const char *path) {
  struct stat inside, other;
  return fstatat(place->descriptor, name, &inside, 0) == 0 && stat(path, &other) == 0 &&
         inside.st_dev == other.st_dev && inside.st_ino == other.st_ino;
}

spume_status directory_read_text(const directory *place, const char *name, char **text) {
  const int descriptor = openat(place->descriptor, name, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return directory_fail(place, "read", name, errno);
  struct stat about = {0};
  int error = fstat(descriptor, &about) == 0 ? 0 : errno;
  *text = heap_allocate((size_t)about.st_size + 1, 1);
  if (!error) error = file_read_at(descriptor, 0, *text, (size_t)about.st_size);
  close(descriptor);
  if (error) free(*text);
  return error ? directory_fail(place, "read", name, error) : SPUME_OK;
}

int file_read_at(int descriptor, uint64_t offset, void *data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t got =
        TEMP_FAILURE_RETRY(pread(descriptor, (char *)data + done, bytes - done, (off_t)(offset + done)));
    if (got <= 0) return got < 0 ? errno : ENODATA;
    done += (size_t)got;
  }
  return 0;
}

int file_write_at(int descriptor, uint64_t offset, const void *data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t written =
        TEMP_FAILURE_RETRY(pwrite(descriptor, (const char *)data + done, bytes - done, (off_t)(offset + done)));
    if (written < 0) return errno;
    done += (size_t)written;
  }
  return 0;
}

file_name partial_name(const char *name) {
  file_name partial;
  snprintf(partial.text, sizeof partial.text, "%s" PARTIAL_SUFFIX, name);
  return partial;
}

spume_status directory_commit(const directory *place, const char *name, spume_status status) {
  const file_name partial = partial_name(name);
  if (status == SPUME_OK && renameat(place->descriptor, partial.text, place->descriptor, name) != 0)
    status = directory_fail(place, "write", name, errno);
  if (status != SPUME_OK) unlinkat(place->descriptor, partial.text, 0);
  return status;
}

spume_status directory_write_text(const directory *place, const char *name, const char *text) {
  int descriptor;
  TRY(directory_create_file(place, partial_name(name).text, &descriptor));
  int error = file_write_at(descriptor, 0, text, strlen(text));
  if (!error && fdatasync(descriptor) != 0) error = errno;
  close(descriptor);
  return directory_commit(place, name, error ? directory_fail(place, "write", name, error) : SPUME_OK);
}

spume_status directory_write_json(const directory *place, const char *name, const json_t *value) {
  char *text = json_dumps(value, JSON_INDENT(2));
  if (!text) return directory_fail(place, "encode", name, EINVAL);
  char *line = heap_format("%s\n", text);
  const spume_status status = directory_write_text(place, name, line);
  free(line);
  free(text);
  return status;
}
