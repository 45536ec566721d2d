#include "api/flume.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char CASE[] =
    "name = \"flume\"; dimensions = 2; deltap = 0.02; time = { end = 0.1; };\n"
    "fluids = ( { name = \"water\"; sound_speed = 20; } ); domain = { min = [-0.1, -0.1]; max = [1, 0.5]; };\n"
    "geometry = ( { name = \"tank\"; role = \"wall\"; shape = \"tank\"; min = [0, 0]; max = [0.9, 0.3]; open = "
    "[\"z+\"]; },\n"
    "  { name = \"water\"; role = \"fluid\"; shape = \"box\"; min = [0, 0]; max = [0.9, 0.2]; },\n"
    "  { name = \"raft\"; role = \"wall\"; shape = \"box\"; min = [0.2, 0.14]; max = [0.7, 0.24];\n"
    "    motion = { %s pivot = [0.4, 0.2]; }; } );\n"
    "gauges = ( { name = \"left\"; position = [0.1]; }, { name = \"right\"; position = [0.8]; } );\n"
    "probes = ( { name = \"bed\"; position = [0.45, 0.1]; } );\n"
    "output = { frames_every = 0.003; series_every = 0.001; };\n";

static char scratch[PATH_MAX];

int flume_move(void *context, double time, spume_motion *motion) {
  (void)context;
  const double rate = 30 * (M_PI / 180);
  *motion = (spume_motion){.displacement = {0.5 * time},
                           .velocity = {0.5},
                           .orientation = {cos(rate * time / 2), 0, -sin(rate * time / 2) + 0.0},
                           .spin = {0, -rate}};
  return 0;
}

int world_rank(void) {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

void expect_refusal(spume_status status, const char *part, int line) {
  ck_assert_msg(status == SPUME_BAD_INPUT && strstr(spume_message(), part), "line %d gave %d: %s", line, status,
                spume_message());
}

spume_options *flume_options(const char *folder, const char *const *settings) {
  spume_options *options = spume_options_create();
  char last[16];
  snprintf(last, sizeof last, "%d", LAST_STEP);
  PASS(spume_options_set(options, "maxiter", last));
  PASS(spume_options_set(options, "threads", "1"));
  PASS(spume_options_set(options, "backend", getenv("SPUME_TEST_BACKEND")));
  PASS(spume_options_set(options, "dir", folder));
  for (; settings && *settings; settings += 2) PASS(spume_options_set(options, settings[0], settings[1]));
  return options;
}

spume_case *flume_load(const char *path, const char *folder, const char *const *settings) {
  spume_options *options = flume_options(folder, settings);
  spume_case *loaded;
  PASS(spume_case_load(path, options, &loaded));
  spume_options_destroy(options);
  return loaded;
}

spume_simulation *flume_open(const char *folder, const char *const *settings, spume_motion_callback *move,
                             void *context) {
  spume_case *loaded = flume_load("called.cfg", folder, settings);
  spume_simulation *flume;
  PASS(spume_case_set_motion(loaded, "raft", move, context));
  PASS(spume_open(loaded, &flume));
  spume_case_destroy(loaded);
  return flume;
}

const char *flume_read(const char *folder, const char *name) {
  static char text[1 << 15];
  MPI_Barrier(MPI_COMM_WORLD);
  snprintf(text, sizeof text, "%s/%s", folder, name);
  FILE *file = fopen(text, "r");
  ck_assert_msg(file, "there is no %s", text);
  text[fread(text, 1, sizeof text - 1, file)] = '\0';
  fclose(file);
  return text;
}

static char *line_of_hash(const char *folder) {
  const char *line = strstr(flume_read(folder, "summary.json"), "\"state_hash\": \"");
  ck_assert_ptr_nonnull(line);
  return strndup(line, strcspn(line, "\n"));
}

static void expect_same(char *one, char *other) {
  ck_assert_str_eq(one, other);
  free(one);
  free(other);
}

void expect_same_results(const char *one, const char *other) {
  expect_same(line_of_hash(one), line_of_hash(other));
  for (const char *const *name =
           SETTINGS("gauges.csv", "probes.csv", "forces.csv", "bodies.csv", "energy.csv", "particles.hdf.series");
       *name; name++) {
    char *first = strdup(flume_read(one, *name));
    expect_same(first, strdup(flume_read(other, *name)));
  }
}

static void write_case(const char *path, const char *motion) {
  FILE *file = fopen(path, "w");
  fprintf(file, CASE, motion);
  fclose(file);
}

static void enter(void) {
  REFUSED(spume_open_on(NULL, MPI_COMM_WORLD, NULL), "MPI is not running");
  int provided;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  snprintf(scratch, sizeof scratch, "%s/spume_api_XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir);
  if (world_rank() == 0) ck_assert_ptr_nonnull(mkdtemp(scratch));
  MPI_Bcast(scratch, sizeof scratch, MPI_CHAR, 0, MPI_COMM_WORLD);
  ck_assert_int_eq(chdir(scratch), 0);
  if (world_rank() == 0) {
    write_case("called.cfg", "type = \"callback\";");
    write_case("plain.cfg", "type = \"constant\"; velocity = [0.5, 0]; angular_velocity = 30;");
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
  (void)about, (void)kind, (void)place;
  return remove(path);
}

/* The barrier would end the job if Spume had finalised the caller's MPI. */
static void leave(void) {
  spume_finish();
  MPI_Barrier(MPI_COMM_WORLD);
  if (world_rank() == 0) nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  MPI_Finalize();
  REFUSED(spume_open(NULL, NULL), "MPI has been finalised");
}

void add_tests(TCase *tests) {
  tcase_add_unchecked_fixture(tests, enter, leave);
  add_result_tests(tests);
  add_misuse_tests(tests);
}
