/* The files that a user names. Only regular files are read, as a pipe could hang the run. Messages start with the path,
 * and a file of more than `most_bytes` is refused before any of it is read. */
#pragma once

#include "base/input_text.h"

#include <stdint.h>

/* What can be known of a file at once, whatever its size. */
typedef struct {
  uint64_t device, inode; /* which file it is, under any name */
  size_t size;
  size_t hole_bytes;          /* the zeros that were never written, as in a download that did not finish */
  char bytes[HEAD_BYTES + 1]; /* its start, and then zeros */
} input_head;

spume_status input_file_peek(const char *path, uint64_t most_bytes, input_head *head);

/* Mapped, so that the ranks of a node share one copy and a wrong file is refused before it is read. */
typedef struct {
  const char *bytes; /* followed by a zero */
  size_t size;
  size_t hole_bytes;
  bool is_mapped; /* false for bytes that are merely in memory */
  size_t passed;  /* the bytes that input_file_pass() has dropped */
} input_file;

spume_status input_file_open(const char *path, uint64_t most_bytes, input_file *file);

/* Fails if the file has holes, which no text has, without walking to them. */
spume_status input_file_check_whole(const char *path, const input_file *file);

/* Drops the pages before `at`, so that a file which is read once through never counts as memory in use. They can still
 * be read. */
void input_file_pass(input_file *file, const char *at);

/* Only after input_file_open() has succeeded. */
void input_file_close(input_file *file);

/* The checksums of the files met so far, so that each is hashed once. Start from zero. */
typedef struct {
  void *tree;
} checksum_cache;

spume_status input_file_checksum(checksum_cache *cache, const char *path, uint64_t most_bytes, uint64_t *checksum);
void checksum_cache_release(checksum_cache *cache);

/* A new string: where the file `name` is, if the file `beside` names it. */
char *input_file_locate(const char *beside, const char *name);
