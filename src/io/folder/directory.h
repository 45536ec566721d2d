/* An open directory, and files that appear in it whole or not at all. No call here is collective. */
#pragma once

#include "base/status.h"

#include <jansson.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* Files are reached through the descriptor, so a run outlives a renaming of its folder. */
typedef struct {
  char *path; /* NULL while closed */
  int descriptor;
} directory;

spume_status directory_make(const char *path); /* with its parents; it may exist */
spume_status directory_open(const char *path, directory *opened);
spume_status directory_open_inside(const directory *parent, const char *name, directory *opened);
void directory_close(directory *place); /* harmless if it is closed */

/* SPUME_IO_FAILURE, "cannot VERB PATH/NAME: CAUSE. REMEDY" for an errno value. */
spume_status directory_fail(const directory *place, const char *verb, const char *name, int error);

/* A new, empty file. An existing one is a failure. */
spume_status directory_create_file(const directory *place, const char *name, int *descriptor);

bool directory_has(const directory *place, const char *name);
spume_status directory_remove(const directory *place, const char *name); /* it need not exist */
spume_status directory_sync(const directory *place); /* makes its names outlast a crash of the node */

/* Calls `action`, which may remove the file, for each name until one fails. A closed directory has none. */
typedef spume_status file_action(const directory *place, const char *name, void *context);
spume_status directory_visit(const directory *place, file_action *action, void *context);

/* Whether `path` and `name` in `place` are one file or folder. */
bool directory_holds(const directory *place, const char *name, const char *path);

/* A new string, after a success. */
spume_status directory_read_text(const directory *place, const char *name, char **text);

/* These return 0 or an errno value. */
int file_read_at(int descriptor, uint64_t offset, void *data, size_t bytes); /* ENODATA if the file ends first */
int file_write_at(int descriptor, uint64_t offset, const void *data, size_t bytes);

/* A file is written under a partial name, and renamed once it is whole. */
#define PARTIAL_SUFFIX ".part"

typedef struct {
  char text[NAME_MAX + 1];
} file_name;

file_name partial_name(const char *name);

/* Renames the partial file of `name` into place if `status` is SPUME_OK, else removes it and returns `status`. */
spume_status directory_commit(const directory *place, const char *name, spume_status status);

/* Replace a file atomically. A failure leaves the earlier one. */
spume_status directory_write_text(const directory *place, const char *name, const char *text);
spume_status directory_write_json(const directory *place, const char *name, const json_t *value);
