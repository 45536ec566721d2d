#include "toy_run.h"

#include "base/hash.h"
#include "base/heap.h"
#include "base/log.h"
#include "case/load.h"
#include "memory/buffers.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>

toy_settings toy;

const cell_grid toy_grid = {.axis = {1, 2, 0},
                            .cells = {40, 11, 12},
                            .width = {1 << 26, 1 << 28, 1 << 28},
                            .low = {1, 2, 3},
                            .high = {5000000000, 6000000000, 7000000000},
                            .datum_units = {-4, 5, 6},
                            .datum = {0.1, 5e6, -0.3},
                            .periodic = {false, true, false},
                            .stretch = {1, 1, 1.01},
                            .unit = 1e-9};

static void load_case(const spume_options *overrides) {
  EXPECT(SPUME_OK, case_load(SPUME_SOURCE_DIR "/tests/io/toy_run.cfg", overrides, &setup));
}

void toy_enter(void) {
  scratch_enter();
  log_set_enabled(false);
  toy = (toy_settings){.particles = 10};
  load_case(&(spume_options){0});
}

void toy_leave(void) {
  case_release(&setup);
  scratch_leave();
}

void toy_override(char *key, char *value) {
  case_release(&setup);
  load_case(&(spume_options){.override_count = 1, .overrides = &(case_override){key, value, "--set", false}});
}

/* Any bits at all, NaNs among them. */
static particle particle_at(uint64_t step, uint64_t row) {
  uint64_t seed = hash_add(step, row);
  particle item = {.id = random_bits(&seed)};
  for (int axis = 0; axis < 3; axis++) item.reference[axis] = (int64_t)random_bits(&seed);
  uint32_t words[16];
  for (size_t k = 0; k < COUNT_OF(words); k++) words[k] = (uint32_t)random_bits(&seed);
  memcpy(&item.state, words, sizeof item.state);
  memcpy(&item.rates, words + 8, sizeof item.rates);
  memcpy(&item.history, words + 12, sizeof item.history);
  if (!material_set_has(setup.model.materials.used, record_tag(&item.state))) /* then it is of the first fluid */
    memcpy(&item.state.pressure_term, &(uint32_t){words[3] & ~(uint32_t)TAG_MASK}, sizeof(float));
  return item;
}

static void fill_progress(uint64_t step, run_progress *progress) {
  *progress = (run_progress){.step = step,
                             .time = 0.1 * (double)step,
                             .last_dt = 0.125,
                             .flow = {1.5, 2.5, 3.5, 4.5, false},
                             .lost = 5000000000,
                             .imbalance_sum = 7.25,
                             .last_time = 0.1 * (double)step - 0.125,
                             .is_recorded = true,
                             .linearization = {1, 2, 0},
                             .backend = "cpu",
                             .vectors = "avx2"};
}

static uint64_t first_row_of(int rank) {
  return rank == 0 ? 0 : rank == comm_size() ? toy.particles : toy.particles / 5;
}

static spume_status read_particles(void *step, uint64_t first, size_t count, const particle **batch) {
  static particle items[STAGING_PARTICLES];
  if (first > 0 && toy.after_first_batch) TRY(toy.after_first_batch());
  for (size_t k = 0; k < count; k++) items[k] = particle_at(*(uint64_t *)step, first_row_of(comm_rank()) + first + k);
  *batch = items;
  return SPUME_OK;
}

spume_status toy_checkpoint(run_output *output, uint64_t step) {
  run_progress progress;
  fill_progress(step, &progress);
  const particle_source source = {first_row_of(comm_rank() + 1) - first_row_of(comm_rank()), read_particles, &step};
  return output_write_checkpoint(output, &progress, &(run_forcing){.probe_bins = (int64_t[PROBE_BINS]){0}}, &toy_grid,
                                 &source);
}

static spume_status take_step(run_output *output, uint64_t step) {
  series_sample row = sample;
  row.time = 0.1 * (double)step;
  TRY(output_write_sample(output, &row));
  cloud particles = {.first_row = 4 * (uint64_t)comm_rank(), .origin = row.time};
  const frame_source source = cloud_source(&particles, 4);
  if (step % 2 == 0) TRY(output_start_frame(output, row.time, &source));
  return step > 0 && step % 3 == 0 ? toy_checkpoint(output, step) : SPUME_OK;
}

spume_status toy_run(uint64_t last_step) {
  checkpoint_reader *reader;
  run_progress progress;
  run_output *output;
  options.checkpoints = toy.keep;
  TRY(checkpoint_open(&setup, &options, &reader, &progress));
  uint64_t step = reader ? progress.step + 1 : 0;
  spume_status status = output_open(&setup, &options, reader, &output);
  checkpoint_close(reader);
  TRY(status);
  status = output_begin(output);
  for (; step <= last_step && status == SPUME_OK; step++) status = take_step(output, step);
  json_t *summary = json_pack("{s:i}", "steps", (int)last_step);
  const spume_status closed = output_close(output, summary);
  json_decref(summary);
  return status == SPUME_OK ? closed : status;
}

static bool is_as_stored(const particle *item, uint64_t step, uint64_t row) {
  particle expected = particle_at(step, row);
  const bool is_standard = setup.model.scheme == SCHEME_STANDARD;
  if (!is_standard) {
    memcpy(&expected.state.pressure_term, &(uint32_t){record_tag(&expected.state)}, sizeof(float));
    memset(&expected.history, 0, sizeof expected.history);
  }
  if (is_standard || setup.model.integrator != INTEGRATOR_VERLET) expected.rates = (verlet_rates){0};
  const size_t size = offsetof(particle, reference) + sizeof expected.reference; /* without any padding at the end */
  return memcmp((const char *)item, (const char *)&expected, size) == 0;
}

static void expect_particles(particle_source source, uint64_t step) {
  const uint64_t first_row = comm_sum_before(source.count);
  uint64_t total = source.count, equal = 0;
  comm_sum(&total, 1);
  ck_assert_uint_eq(total, toy.particles);
  ck_assert_uint_le(source.count, total / comm_size() + 1);
  for (uint64_t done = 0; done < source.count; done += STAGING_PARTICLES) {
    const size_t count = MIN(source.count - done, STAGING_PARTICLES);
    const particle *batch;
    EXPECT(SPUME_OK, source.read(source.context, done, count, &batch));
    for (size_t k = 0; k < count; k++) equal += is_as_stored(&batch[k], step, first_row + done + k);
  }
  ck_assert_uint_eq(equal, source.count);
}

#define EXPECT_SAME(member) ck_assert_mem_eq(&progress.member, &expected.member, sizeof expected.member)

void expect_resumable(uint64_t step) {
  checkpoint_reader *reader;
  run_progress progress, expected;
  EXPECT(SPUME_OK, checkpoint_open(&setup, &options, &reader, &progress));
  ck_assert_ptr_nonnull(reader);
  fill_progress(step, &expected);
  ck_assert_uint_eq(progress.step, step);
  EXPECT_SAME(time);
  EXPECT_SAME(last_dt);
  EXPECT_SAME(flow);
  EXPECT_SAME(lost);
  EXPECT_SAME(imbalance_sum);
  EXPECT_SAME(last_time);
  EXPECT_SAME(is_recorded);
  EXPECT_SAME(linearization);
  EXPECT_SAME(backend);
  EXPECT_SAME(vectors);
  EXPECT(SPUME_OK, checkpoint_check_grid(reader, &toy_grid));
  expect_particles(checkpoint_particles(reader), step);
  checkpoint_close(reader);
}

static uint64_t digest;

static int add_to_digest(const char *path, const struct stat *about, int kind, struct FTW *where) {
  (void)about;
  const char *name = path + where->base;
  if (kind != FTW_F || strcmp(name, "log.txt") == 0 || *name == '.' || strstr(name, ".damaged")) return 0;
  uint64_t hash = 0;
  for (const char *letter = strchr(path, '/'); *letter; letter++) hash = hash_add(hash, (unsigned char)*letter);
  FILE *file = fopen(path, "r");
  for (int byte; (byte = getc_unlocked(file)) != EOF;) hash = hash_add(hash, (uint64_t)byte);
  digest += hash;
  return fclose(file);
}

uint64_t folder_digest(const char *path) {
  digest = 0;
  ON_FIRST_RANK(ck_assert_int_eq(nftw(path, add_to_digest, 16, 0), 0));
  comm_broadcast(&digest, sizeof digest, 0);
  return digest;
}

static void flip_here(const char *path, uint64_t offset, unsigned char mask) {
  const int descriptor = open(path, O_RDWR);
  unsigned char byte;
  ck_assert_int_eq(pread(descriptor, &byte, 1, (off_t)offset), 1);
  byte ^= mask;
  ck_assert_int_eq(pwrite(descriptor, &byte, 1, (off_t)offset), 1);
  close(descriptor);
}

void flip_byte(const char *path, uint64_t offset, unsigned char mask) { ON_FIRST_RANK(flip_here(path, offset, mask)); }

uint64_t file_size(const char *path) {
  struct stat about;
  ck_assert_msg(stat(path, &about) == 0, "%s is missing", path);
  return (uint64_t)about.st_size;
}
