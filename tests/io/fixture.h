/* What the output tests share: a scratch working directory, a small case, and particles that follow from their row. */
#pragma once

#include "case/syntax/source.h"
#include "io/frames/frame.h"
#include "io/output.h"
#include "support/suite.h"

#include <sys/resource.h>

/* The least text that can be read. It ends within a comment, so that a word may be added. */
#define RESOLVED_CASE                                                                                                  \
  RESOLVED_HEADING "\ntime = { end = 1; }; geometry = ({ role = fluid; shape = lake; level = 1; }); #"

/* Reset for each test. The case has gauges H1 and H2, probe P1, and one named wall among four shapes. */
extern simulation_case setup;
extern spume_options options; /* --dir out */
extern const series_sample sample;

/* Collective. Each test runs in a new, empty directory. */
void scratch_enter(void);
void scratch_leave(void);

#define EXPECT(status, call)                                                                                           \
  do {                                                                                                                 \
    const spume_status got = (call);                                                                                   \
    ck_assert_msg(got == (status), "%s gave %d: %s", #call, got, status_message());                                    \
  } while (0)
#define EXPECT_MESSAGE(part) ck_assert_msg(strstr(status_message(), part), "the message is: %s", status_message())

run_output *open_output(void);
void close_output(run_output *output);

/* The results live until the next call. */
const char *file_text(const char *path);
const char *folder_listing(const char *path); /* sorted, with a space after each name */

void file_put(const char *path, const char *text);
void limit_file_size(rlim_t bytes); /* RLIM_INFINITY lifts it */

typedef struct {
  uint64_t first_row;
  double origin;
  spume_status (*after_first_chunk)(void); /* if set, called before each later chunk is read */
} cloud;

frame_source cloud_source(cloud *particles, uint64_t count);

/* Reads every value of a frame back, and compares it with rows 0 to `total` of a cloud. */
void expect_frame(const char *path, uint64_t total, double time, double origin, bool wide_points);

/* Likewise, for the fluid or the walls (every third row) among `rows`, with the fields that `setup` asks for. */
void expect_subset(const char *path, frame_subset subset, uint64_t rows, double time, double origin, bool wide_points);
