#include "base/input_file.h"

#include "base/hash.h"
#include "base/heap.h"
#include "base/portable.h"
#include "base/text.h"

#include <errno.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PASSED_AT_ONCE = 1 << 20 }; /* bytes, in whole pages */

/* "data\tilt.csv" has a tab in it by now. */
static spume_status fail_to_read(const char *path, int error) {
  const bool is_from_windows = error == ENOENT && strpbrk(path, "\\\t\n\r\f");
  return status_fail(SPUME_BAD_INPUT, "%.1000s: cannot read this file: %s%s", path, strerror(error),
                     is_from_windows ? ". Write the path with / between its folders, not \\" : "");
}

static spume_status stream_open(const char *path, uint64_t most_bytes, struct stat *about, FILE **stream) {
  if (stat(path, about) != 0) return fail_to_read(path, errno);
  if (!S_ISREG(about->st_mode))
    return status_fail(SPUME_BAD_INPUT, "%.1000s: this is a %s. Name a file", path,
                       S_ISDIR(about->st_mode) ? "directory" : "pipe or device");
  if ((uint64_t)about->st_size > most_bytes) {
    const bool is_binary_size = most_bytes % (1 << 20) == 0;
    return status_fail(SPUME_BAD_INPUT, "%.1000s: this file of %s is over the limit of %g %s. Thin it out", path,
                       text_bytes((uint64_t)about->st_size).text, (double)most_bytes / (is_binary_size ? 1 << 20 : 1e9),
                       is_binary_size ? "MiB" : "GB");
  }
  *stream = fopen(path, "rb");
  return *stream ? SPUME_OK : fail_to_read(path, errno);
}

/* A file system that cannot tell reports none. */
static size_t count_hole_bytes(int descriptor, off_t size) {
  off_t total = 0;
  for (off_t at = 0; at < size;) {
    const off_t hole = lseek(descriptor, at, SEEK_HOLE);
    if (hole < at || hole >= size) break;
    at = lseek(descriptor, hole, SEEK_DATA);
    if (at <= hole) at = size;
    total += MIN(at, size) - hole;
  }
  return (size_t)total;
}

spume_status input_file_peek(const char *path, uint64_t most_bytes, input_head *head) {
  struct stat about;
  FILE *stream = NULL;
  *head = (input_head){0};
  TRY(stream_open(path, most_bytes, &about, &stream));
  head->device = about.st_dev, head->inode = about.st_ino, head->size = (size_t)about.st_size;
  const int error = fread(head->bytes, 1, HEAD_BYTES, stream) < HEAD_BYTES && ferror(stream) ? errno : 0;
  head->hole_bytes = count_hole_bytes(fileno(stream), about.st_size);
  fclose(stream);
  return error ? fail_to_read(path, error) : SPUME_OK;
}

/* The file lies over zeros, which supply the last byte where it ends with a page. Returns an errno, or 0. */
static int stream_map(FILE *stream, input_file *file) {
  char *zeros = mmap(NULL, file->size + 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (zeros == MAP_FAILED) return errno;
  file->bytes = zeros;
  if (file->size == 0 || mmap(zeros, file->size, PROT_READ, MAP_PRIVATE | MAP_FIXED, fileno(stream), 0) != MAP_FAILED)
    return 0;
  const int error = errno;
  input_file_close(file);
  return error;
}

spume_status input_file_open(const char *path, uint64_t most_bytes, input_file *file) {
  *file = (input_file){0};
  struct stat about;
  FILE *stream = NULL;
  TRY(stream_open(path, most_bytes, &about, &stream));
  file->size = (size_t)about.st_size;
  file->hole_bytes = count_hole_bytes(fileno(stream), about.st_size);
  file->is_mapped = true;
  const int error = stream_map(stream, file);
  fclose(stream);
  if (error != ENOMEM) return error ? fail_to_read(path, error) : SPUME_OK;
  return status_fail(SPUME_BAD_INPUT,
                     "%.1000s: this file of %s is past the limit on this process's address space. Raise that (ulimit "
                     "-v), or thin the file out",
                     path, text_bytes((uint64_t)about.st_size).text);
}

spume_status input_file_check_whole(const char *path, const input_file *file) {
  if (!file->hole_bytes) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT,
                     "%.1000s: of this file's %s, %s are zero bytes that were never written, as after a copy or a "
                     "download that did not finish. Copy it again",
                     path, text_bytes(file->size).text, text_bytes(file->hole_bytes).text);
}

void input_file_pass(input_file *file, const char *at) {
  const size_t offset = (uintptr_t)at - (uintptr_t)file->bytes, end = offset / PASSED_AT_ONCE * PASSED_AT_ONCE;
  if (!file->is_mapped || offset > file->size || end <= file->passed) return;
  madvise((char *)file->bytes + file->passed, end - file->passed, MADV_DONTNEED);
  file->passed = end;
}

void input_file_close(input_file *file) {
  munmap((void *)file->bytes, file->size + 1);
  *file = (input_file){0};
}

typedef struct {
  uint64_t identity[2], checksum;
} known_checksum;

static int compare_identities(const void *one, const void *other) { return memcmp(one, other, sizeof(uint64_t[2])); }

/* Returns an errno, or 0. */
static int stream_hash(FILE *stream, uint64_t *checksum) {
  for (bool has_more = true; has_more;) {
    uint64_t words[1024] = {0};
    const size_t length = fread(words, 1, sizeof words, stream);
    for (size_t index = 0; index * sizeof *words < length; index++) *checksum = hash_add(*checksum, words[index]);
    has_more = length == sizeof words;
  }
  return ferror(stream) ? errno : 0;
}

spume_status input_file_checksum(checksum_cache *cache, const char *path, uint64_t most_bytes, uint64_t *checksum) {
  struct stat about;
  FILE *stream = NULL;
  TRY(stream_open(path, most_bytes, &about, &stream));
  known_checksum file = {{about.st_dev, about.st_ino}, (uint64_t)about.st_size};
  known_checksum *const *known = tfind(&file, &cache->tree, compare_identities);
  const int error = known ? 0 : stream_hash(stream, &file.checksum);
  fclose(stream);
  if (error) return fail_to_read(path, error);
  *checksum = known ? (*known)->checksum : file.checksum;
  if (known) return SPUME_OK;
  known_checksum *kept = memcpy(heap_allocate(1, sizeof file), &file, sizeof file);
  if (!tsearch(kept, &cache->tree, compare_identities)) free(kept);
  return SPUME_OK;
}

void checksum_cache_release(checksum_cache *cache) {
  tdestroy(cache->tree, free);
  cache->tree = NULL;
}

char *input_file_locate(const char *beside, const char *name) {
  return heap_format("%.*s%s", *name == '/' ? 0 : (int)(basename(beside) - beside), beside, name);
}
