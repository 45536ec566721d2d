#include "fixture.h"

#include "base/heap.h"
#include "base/log.h"
#include "comm/comm.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

simulation_case setup;
spume_options options;

const series_sample sample = {
    .time = 1234.56789012,
    .kinetic = 1.5,
    .potential = -20,
    .internal = 0.25,
    .mass = 1000,
    .gauges = (double[]){0.123456789123, -0.0},
    .probes = (double[][4]){{9810, 1e-12, 0, -2}},
    .raw_pressures = (double[]){9900},
    .loads = (double[][6]){{7, 7, 7, 7, 7, 7}, {8, 8, 8, 8, 8, 8}, {1, 2, 3, 4, 5, 6}, {9, 9, 9, 9, 9, 9}},
};

static char scratch[PATH_MAX];

static void reset_case(void) {
  static sensor_spec gauges[2], probes[1];
  static shape_spec shapes[4];
  gauges[0].name = "H1";
  gauges[1].name = "H2";
  probes[0].name = "P1";
  shapes[0] = (shape_spec){.name = "water", .role = ROLE_FLUID};
  shapes[1] = (shape_spec){.role = ROLE_WALL};
  shapes[2] = (shape_spec){.name = "box", .role = ROLE_WALL};
  shapes[3] = (shape_spec){.name = "hole", .role = ROLE_VOID};
  setup = (simulation_case){.path = "input.cfg",
                            .name = "dam",
                            .model.deltap = 0.01,
                            .geometry = {.shape_count = COUNT_OF(shapes), .shapes = shapes},
                            .domain_max = {1, 1, 1},
                            .gauge_count = COUNT_OF(gauges),
                            .probe_count = COUNT_OF(probes),
                            .gauges = gauges,
                            .probes = probes,
                            .resolved_text = RESOLVED_CASE};
  options = (spume_options){.directory = "out"};
}

void scratch_enter(void) {
  snprintf(scratch, sizeof scratch, "%s/spume_io_XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir);
  if (comm_rank() == 0) ck_assert_ptr_nonnull(mkdtemp(scratch));
  comm_broadcast(scratch, sizeof scratch, 0);
  ck_assert_int_eq(chdir(scratch), 0);
  log_set_enabled(comm_rank() == 0);
  reset_case();
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *where) {
  (void)about, (void)kind, (void)where;
  return remove(path);
}

void scratch_leave(void) {
  comm_reduce_status(SPUME_OK); /* until the other ranks have read what they check */
  if (comm_rank() == 0) ck_assert_int_eq(nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS), 0);
}

run_output *open_output(void) {
  run_output *output;
  EXPECT(SPUME_OK, output_open(&setup, &options, NULL, &output));
  return output;
}

void close_output(run_output *output) {
  json_t *summary = json_pack("{s:i}", "rank", comm_rank());
  EXPECT(SPUME_OK, output_close(output, summary));
  json_decref(summary);
}

const char *file_text(const char *path) {
  static char text[1 << 16];
  FILE *file = fopen(path, "r");
  ck_assert_msg(file, "%s is missing", path);
  text[fread(text, 1, sizeof text - 1, file)] = '\0';
  fclose(file);
  return text;
}

const char *folder_listing(const char *path) {
  static char text[4096];
  struct dirent **entries;
  const int count = scandir(path, &entries, NULL, alphasort);
  ck_assert_int_ge(count, 2);
  text[0] = '\0';
  for (int k = 0, length = 0; k < count; k++) {
    const char *name = entries[k]->d_name;
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
      length += snprintf(text + length, sizeof text - length, "%s ", name);
    free(entries[k]);
  }
  free(entries);
  return text;
}

void file_put(const char *path, const char *text) {
  FILE *file = fopen(path, "w");
  ck_assert_ptr_nonnull(file);
  fputs(text, file);
  ck_assert_int_eq(fclose(file), 0);
}

/* Check logs each passed assertion to a file, so a test asserts nothing while the limit is on. */
void limit_file_size(rlim_t bytes) {
  signal(SIGXFSZ, SIG_IGN);
  struct rlimit limit;
  getrlimit(RLIMIT_FSIZE, &limit);
  limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
  setrlimit(RLIMIT_FSIZE, &limit);
}
