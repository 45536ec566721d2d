/* A tiny flume for the tests of the C API, which use only the public headers. They run on three ranks, in a scratch
 * folder, on the backend that SPUME_TEST_BACKEND names. */
#pragma once

#include "spume/communicator.h"
#include "support/suite.h"

#include <math.h>
#include <string.h>

#define SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define PASS(call) ck_assert_msg((call) == SPUME_OK, "%s: %s", #call, spume_message())
#define REFUSED(call, part) expect_refusal(call, part, __LINE__)

enum { LAST_STEP = 12 };

/* The raft lies across a cut. In called.cfg a callback moves it, and in plain.cfg a motion that flume_move() copies. */
int flume_move(void *context, double time, spume_motion *motion);

int world_rank(void);
void expect_refusal(spume_status status, const char *part, int line);

/* `settings` are pairs of an option's name and value, or NULL. */
spume_options *flume_options(const char *folder, const char *const *settings);
spume_case *flume_load(const char *path, const char *folder, const char *const *settings);

/* Of called.cfg, with the raft's callback, on all ranks. */
spume_simulation *flume_open(const char *folder, const char *const *settings, spume_motion_callback *move,
                             void *context);

/* These wait for all ranks. The text lasts until the next call. */
const char *flume_read(const char *folder, const char *name);
void expect_same_results(const char *one, const char *other);

void add_result_tests(TCase *tests);
void add_misuse_tests(TCase *tests);
