/* Counted cases and captured output, for the tests of the plan. */
#pragma once

#include "base/heap.h"
#include "case/load.h"
#include "plan/refusal.h"
#include "plan/whole_census.h"
#include "support/suite.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PROBLEMS SPUME_SOURCE_DIR "/problems/"
#define STILL_WATER PROBLEMS "still_water.cfg"
#define ck_assert_holds(text, part) ck_assert_msg(strstr(text, part), "no \"%s\" in: %.1500s", part, text)

static const uint64_t CARD = 11000000000;

typedef struct {
  spume_options options;
  simulation_case setup;
  case_census census;
} counted_case;

static inline counted_case count_case(const char *path, spume_options options) {
  counted_case counted = {.options = options};
  ck_assert_msg(case_load(path, &options, &counted.setup) == SPUME_OK, "%s", status_message());
  ck_assert_msg(census_make(&counted.setup, &options, &counted.census) == SPUME_OK, "%s", status_message());
  return counted;
}

static inline void release_case(counted_case *counted) {
  census_release(&counted->census);
  case_release(&counted->setup);
}

static inline run_plan plan_of(const counted_case *counted, int ranks, uint64_t free_bytes) {
  run_plan plan;
  ck_assert_int_eq(plan_make_even(&counted->setup, &counted->options, &counted->census, ranks, free_bytes, &plan), 0);
  return plan;
}

static inline bool case_fits(const counted_case *counted, int ranks, uint64_t free_bytes) {
  run_plan plan = plan_of(counted, ranks, free_bytes);
  const bool fits = plan.fits;
  plan_release(&plan);
  return fits;
}

/* What has been written to `file`; valid until the next call. Closes it. */
static inline const char *text_of(FILE *file) {
  static char text[1 << 16];
  rewind(file);
  text[fread(text, 1, sizeof text - 1, file)] = 0;
  fclose(file);
  return text;
}

/* Sends both output streams to a file, until stop_capture(). */
static struct {
  FILE *file;
  int out, error;
} capture;

static inline void start_capture(void) {
  fflush(stdout);
  capture.file = tmpfile();
  capture.out = dup(STDOUT_FILENO);
  capture.error = dup(STDERR_FILENO);
  dup2(fileno(capture.file), STDOUT_FILENO);
  dup2(fileno(capture.file), STDERR_FILENO);
}

static inline const char *stop_capture(void) {
  dup2(capture.out, STDOUT_FILENO);
  dup2(capture.error, STDERR_FILENO);
  close(capture.out);
  close(capture.error);
  return text_of(capture.file);
}
