/* What the readers' tests share. */
#pragma once

#include "formats/mesh/triangles.h"
#include "support/suite.h"

#include <stdbool.h>
#include <string.h>

/* Each test runs in a new, empty folder. */
void scratch_add(TCase *tests);

/* Both write the file "input", and return that name. */
const char *bytes_write(const void *bytes, size_t size);
const char *text_write(const char *text);

bool bytes_equal(const void *one, const void *other, size_t size);

/* The path of a file in $SPUME_REFERENCE_DATA/geometry_files until the next call. */
const char *reference_path(const char *name);

typedef struct {
  double area, volume; /* the volume is signed */
  double low[3], high[3];
} mesh_measures;

mesh_measures mesh_measure(const triangle_mesh *mesh);

typedef struct {
  const char *text, *message;
} refusal;

#define EXPECT_READ(call) ck_assert_msg((call) == SPUME_OK, "%s", status_message())
#define EXPECT_REFUSED(call, part)                                                                                     \
  do {                                                                                                                 \
    ck_assert_int_eq(call, SPUME_BAD_INPUT);                                                                           \
    ck_assert_msg(strstr(status_message(), part), "the message is: %s", status_message());                             \
  } while (0)
