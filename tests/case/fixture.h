/* Case files in a scratch folder that is removed after each test. */
#pragma once

#include "base/heap.h"
#include "case/load.h"
#include "case/syntax/words.h"
#include "support/suite.h"

#include <stdio.h>

/* Three lines that make a valid case, so that what a test appends starts on line 4. */
#define SPACING "deltap = 0.1;\n"
#define TIME "time = { end = 2; };\n"
#define WATER "{ name = \"pool\"; role = \"fluid\"; shape = \"box\"; min = [0, 0, 0]; max = [1, 1, 0.5]; }"
#define SMALL_CASE SPACING TIME "geometry = ( " WATER " );\n"
#define CLASSIC "sph = { scheme = classic; };\n"

/* The same with one more shape, whose keys are on line 4. */
#define WITH_SHAPE(keys) SPACING TIME "geometry = ( " WATER ",\n{ " keys " } );\n"

void fixture_attach(TCase *tests);

/* Paths are valid until the next call. */
const char *fixture_path(const char *name);
const char *fixture_write(const char *name, const char *text);

/* `flags` is NULL, or WORDS(name, value, name, value, ...). */
spume_status fixture_try_file(const char *path, const char *const *flags, simulation_case *loaded);
simulation_case fixture_load(const char *text, const char *const *flags);

/* Asserts that the last failure's message holds `part`. */
void fixture_expect_message(const char *part);
void fixture_expect_refusal(const char *text, const char *const *flags, const char *part);

/* Asserts that two cases are the same, bit for bit, and releases both. */
void fixture_expect_same(simulation_case one, simulation_case other);

/* A new string with all that `stream` holds; closes the stream. */
char *fixture_read(FILE *stream);
