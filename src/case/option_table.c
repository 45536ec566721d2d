#include "case/option_table.h"

#include "base/heap.h"
#include "case/option_lists.h"
#include "case/override.h"
#include "case/quantity.h"
#include "case/words.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static const uint64_t MAX_COUNT = 1000000000000000000;
enum { MAX_THREADS = 4096, MAX_RANKS = 1000000, MAX_CHECKPOINTS = 1000000 };

static void *field_of(spume_options *options, const option_spec *option) { return (char *)options + option->offset; }

static spume_status set_switch(spume_options *options, const option_spec *option, const char *value) {
  (void)value;
  *(bool *)field_of(options, option) = true;
  return SPUME_OK;
}

static spume_status set_int(spume_options *options, const option_spec *option, const char *value) {
  uint64_t count;
  TRY(quantity_count(value, option->allows_zero ? 0 : 1, (uint64_t)option->most, &count));
  *(int *)field_of(options, option) = (int)count;
  return SPUME_OK;
}

static spume_status find_choice(const char *const *choices, const char *value, int *choice) {
  *choice = word_find(choices, value);
  return *choice >= 0 ? SPUME_OK : status_fail(SPUME_BAD_INPUT, "%s", word_advise(choices, value).text);
}

static spume_status set_choice(spume_options *options, const option_spec *option, const char *value) {
  int choice;
  TRY(find_choice(option->choices, value, &choice));
  *(int *)field_of(options, option) = choice;
  return SPUME_OK;
}

static spume_status set_particles_per_height(spume_options *options, const option_spec *option, const char *value) {
  (void)option;
  double count;
  uint64_t whole;
  if (quantity_count(value, 1, MAX_COUNT, &whole) == SPUME_OK)
    count = (double)whole;
  else
    TRY(quantity_number(value, &count));
  if (count < 1 || count > 1e9)
    return status_fail(SPUME_BAD_INPUT, "this is out of range. Give a number from 1 to 1e9");
  options->particles_per_height = count;
  return SPUME_OK;
}

static spume_status set_last_step(spume_options *options, const option_spec *option, const char *value) {
  (void)option;
  return quantity_count(value, 0, MAX_COUNT, &options->last_step);
}

static spume_status set_repack_only(spume_options *options, const option_spec *option, const char *value) {
  options->last_step = 0;
  return override_set_repack(options, option, value);
}

static spume_status set_text(spume_options *options, const option_spec *option, const char *value) {
  char **text = field_of(options, option);
  free(*text);
  *text = heap_copy_text(value);
  return SPUME_OK;
}

static spume_status set_resume(spume_options *options, const option_spec *option, const char *value) {
  (void)option;
  if (fnmatch("hot_*.bin", basename(value), 0) == 0 || fnmatch("repack_*.bin", basename(value), 0) == 0)
    return status_fail(SPUME_BAD_INPUT, "Spume cannot read GPUSPH's checkpoints. Name the folder of a Spume run, or "
                                        "start from exported particles with shape = \"particles\"");
  free(options->resume);
  options->resume = heap_copy_text(word_equal(value, "auto") ? "auto" : value);
  options->resumes_packing = false;
  return SPUME_OK;
}

/* Beside --resume auto, it only says how to start when there is no checkpoint. */
static spume_status set_packing(spume_options *options, const option_spec *option, const char *value) {
  const bool is_automatic = options->resume && strcmp(options->resume, "auto") == 0;
  TRY(set_resume(options, option, value));
  TRY(set_text(options, option, value));
  options->resumes_packing = true;
  return is_automatic ? set_resume(options, option, "auto") : SPUME_OK;
}

static spume_status set_checkpoint_count(spume_options *options, const option_spec *option, const char *value) {
  TRY(set_int(options, option, value));
  options->has_checkpoints = true;
  return SPUME_OK;
}

static spume_status set_checkpoint_interval(spume_options *options, const option_spec *option, const char *value) {
  (void)option;
  double number;
  if (quantity_number(value, &number) == SPUME_OK && number < 0) value = "0"; /* as GPUSPH turns them off */
  TRY(quantity_duration(value, &options->checkpoint_every));
  options->checkpoint_clock = value[number_length(value)] ? CHECKPOINT_WALL_CLOCK : CHECKPOINT_SIMULATED;
  if (options->checkpoint_every == 0) options->checkpoint_clock = CHECKPOINT_OFF;
  return SPUME_OK;
}

static spume_status set_walltime(spume_options *options, const option_spec *option, const char *value) {
  (void)option;
  double seconds;
  TRY(quantity_duration(value, &seconds));
  if (seconds == 0) return status_fail(SPUME_BAD_INPUT, "this leaves no time to run. Give more, or remove the option");
  options->max_walltime = seconds;
  return SPUME_OK;
}

static spume_status set_nothing(spume_options *options, const option_spec *option, const char *value) {
  (void)options, (void)option, (void)value;
  return SPUME_OK;
}

static spume_status set_device_memory(spume_options *options, const option_spec *option, const char *value) {
  (void)option;
  return quantity_size(value, 1, &options->device_memory);
}

static spume_status set_margin(spume_options *options, const option_spec *option, const char *value) {
  (void)option;
  if (!strchr(value, '%')) {
    TRY(quantity_size(value, 0, &options->margin_bytes));
    options->margin_kind = MARGIN_BYTES;
    return SPUME_OK;
  }
  const size_t length = number_length(value);
  const double percent = strtod(value, NULL);
  if (length == 0 || strcmp(value + length + strspn(value + length, " "), "%") != 0 || percent < 0 || percent > 100)
    return status_fail(SPUME_BAD_INPUT, "expected a percentage from 0%% to 100%%, such as 2.5%%");
  options->margin_share = percent / 100;
  options->margin_kind = MARGIN_SHARE;
  return SPUME_OK;
}

static spume_status set_max_particles(spume_options *options, const option_spec *option, const char *value) {
  (void)option;
  return quantity_count(value, 1, MAX_COUNT, &options->max_device_particles);
}

static spume_status set_linearization(spume_options *options, const option_spec *option, const char *value) {
  int choice;
  TRY(find_choice(option->choices, value, &choice));
  options->has_linearization = choice > 0;
  for (int order = 0; order < 3 && choice > 0; order++)
    options->linearization[order] = option->choices[choice][order] - 'x';
  return SPUME_OK;
}

static spume_status set_split(spume_options *options, const option_spec *option, const char *value) {
  int choice;
  TRY(find_choice(option->choices, value, &choice));
  options->split_axes = 0;
  for (const char *axis = option->choices[choice]; choice > 0 && *axis; axis++)
    options->split_axes |= 1U << (*axis - 'x');
  return SPUME_OK;
}

static spume_status set_host_count(spume_options *options, const option_spec *option, const char *value) {
  uint64_t hosts;
  TRY(quantity_count(value, 1, MAX_RANKS, &hosts));
  return set_switch(options, option, value);
}

#define TOPIC_HELP(name, help) "\n  " name ": " help
#define FIELD(name) .offset = offsetof(spume_options, name)

static const option_spec OPTIONS[] = {
    {{"deltap", "F", "particle spacing, m"}, override_set_key, .key = "deltap"},
    {{"ppH", "N", "set the spacing to reference_height / N"}, .set = set_particles_per_height},
    {{"tend", "F", "end time, s"}, override_set_key, .key = "time.end"},
    {{"maxiter", "N", "last step number"}, .set = set_last_step},
    {{"dt", "F", "fixed time step, s; 0 for an adaptive one"}, override_set_key, .key = "time.dt"},
    {{"density-diffusion", "NAME", "none, ferrari, colagrossi, brezzi, delta-sph or fourtakas"},
     override_set_diffusion,
     .key = "sph.density_diffusion",
     .choices = WORDS("none", "ferrari", "colagrossi", "brezzi", "delta-sph", "fourtakas")},
    {{"mls", "N", "filter the density by MLS every N steps; 0 for no filter"}, .set = override_set_mls},
    {{"artvisc", "F", "the artificial viscosity's alpha"}, override_set_key, .key = "sph.artificial_viscosity"},
    {{"use-ccsph", "B", "whether the kernel's gradient is corrected: 1 or 0"},
     override_set_word,
     .key = "sph.gradient_correction"},
    {{"dem", "FILE", "the grid of heights for the case's terrain"}, .set = override_set_terrain_file},
    {{"repack", NULL, "let the water settle against its walls before the start"}, .set = override_set_repack},
    {{"repack-only", NULL, "do that, write frame 0 and a checkpoint, and stop"}, .set = set_repack_only},
    {{"repack-maxiter", "N", "repack in N steps (default: 2000)"}, override_set_key, .key = "time.repack_steps"},
    {{"from-repack", "PATH", "start from the folder of --repack-only, which stays as it is"},
     set_packing,
     FIELD(packing)},
    {{"set", "KEY=VALUE", "override a case key, such as sph.walls=dynamic; repeatable"}, .set = override_set_any_key},
    {{"dir", "PATH", "output folder (default: runs/NAME_DATE)"}, set_text, FIELD(directory)},
    {{"note", "TEXT", "a remark to put in the log"}, set_text, FIELD(note)},
    {{"no-leak-warning", NULL, "tell only log.txt of particles that leave the domain"},
     set_switch,
     FIELD(logs_losses_quietly)},
    {{"overwrite", NULL, "replace a run that is already in that folder"}, set_switch, FIELD(overwrite)},
    {{"nosave", NULL, "write only the last frame; series are kept"}, set_switch, FIELD(last_frame_only)},
    {{"resume", "PATH",
      "a run's folder or a checkpoint to go on from; needs no CASE.\nauto resumes --dir if it can, else starts"},
     .set = set_resume},
    {{"checkpoint-every", "T", "0.5 is simulated seconds, 30min wall clock,\n0 no periodic checkpoints (default: 1h)"},
     .set = set_checkpoint_interval},
    {{"checkpoints", "N", "how many to keep; 0 keeps all (default: 3)"},
     set_checkpoint_count,
     FIELD(checkpoints),
     .most = MAX_CHECKPOINTS,
     .allows_zero = true},
    {{"max-walltime", "T", "checkpoint and stop before this much wall clock\n(default: what is left of the Slurm job)"},
     .set = set_walltime},
    {{"backend", "NAME", "auto, cuda or cpu"}, set_choice, FIELD(backend), .choices = WORDS("auto", "cuda", "cpu")},
    {{"threads", "N", "CPU threads per rank"}, set_int, FIELD(threads), .most = MAX_THREADS},
    {{"simd", "NAME", "CPU instructions: auto, baseline, avx2 or avx512"},
     set_choice,
     FIELD(simd),
     .choices = WORDS("auto", "baseline", "avx2", "avx512")},
    {{"device", "N[,N...]",
      "the GPUs that a node's ranks take in turn, such as 0,2-4\n(default: $GPUSPH_DEVICE, or else all)"},
     .set = option_set_devices},
    {{"device-memory", "SIZE", "treat this as each rank's free memory"}, .set = set_device_memory},
    {{"safety-margin", "SIZE", "memory to leave untouched; also a percentage"}, .set = set_margin},
    {{"max-device-particles", "N", "override the particles that each rank can allocate"}, .set = set_max_particles},
    {{"neighbor-lists", "NAME", "auto, stored, or streamed to save memory"},
     set_choice,
     FIELD(neighbor_lists),
     .choices = WORDS("auto", "stored", "streamed")},
    {{"linearization", "AXES", "cell order, fastest axis first: auto, xyz, yzx, ..."},
     set_linearization,
     .choices = WORDS("auto", "xyz", "xzy", "yxz", "yzx", "zxy", "zyx")},
    {{"split", "AXES", "the axes cut between ranks: auto, x, y, z, xy, xz or yz"},
     set_split,
     .choices = WORDS("auto", "x", "y", "z", "xy", "xz", "yz")},
    {{"nobalance", NULL, "keep the first cuts between ranks"}, set_switch, FIELD(never_balances)},
    {{"gpudirect", NULL, "pass device pointers to a CUDA-aware MPI"}, set_switch, FIELD(gpudirect)},
    {{"ranks", "N", "plan: the number of ranks"}, set_int, FIELD(ranks), .most = MAX_RANKS},
    {{"json", NULL, "plan: print JSON"}, set_switch, FIELD(json)},
    {{"debug", "A[,B...]", "diagnostics, any of:" DEBUG_TOPICS(TOPIC_HELP)}, .set = option_set_debug},
    {{"num-hosts", "N", "accepted for GPUSPH's scripts; not needed"}, set_host_count, FIELD(has_placement_flags)},
    {{"byslot-scheduling", NULL, "accepted for GPUSPH's scripts; not needed"}, set_switch, FIELD(has_placement_flags)},
    {{"striping", NULL, "accepted for GPUSPH's scripts; overlap is always on"}, .set = set_nothing},
    {{"asyncmpi", NULL, "accepted for GPUSPH's scripts; overlap is always on"}, .set = set_nothing},
};

const option_spec *option_table_at(size_t index) { return index < COUNT_OF(OPTIONS) ? &OPTIONS[index] : NULL; }
