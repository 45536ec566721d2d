#include "case/options/options.h"

#include "base/heap.h"
#include "case/options/gpusph_names.h"
#include "case/syntax/words.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct option_spec option_spec;

/* Its message need not name the flag. */
typedef spume_status option_setter(spume_options *options, const option_spec *option, const char *value);

struct option_spec {
  spume_option_info info;
  option_setter *set;                                      /* NULL for a flag that does nothing */
  spume_status (*add)(spume_options *options, char *item); /* for set_list */
  size_t offset;                                           /* of the field, for a setter that serves several flags */
  int max;                                                 /* for set_int */
  bool allows_zero;                                        /* for set_int and set_count */
  const char *const *choices;                              /* for set_choice */
  const char *key;                                         /* of the case, for a flag that overrides one */
};

/* ---- Flags that override keys of the case ---- */

static void override_key(spume_options *options, const option_spec *option, const char *typed, const char *key,
                         const char *value) {
  options->overrides = heap_resize(options->overrides, options->override_count + 1, sizeof *options->overrides);
  options->overrides[options->override_count++] = (case_override){
      heap_copy_text(key), heap_copy_text(value), heap_format("--%s %s", option->info.name, typed), false};
}

static spume_status set_case_word(spume_options *options, const option_spec *option, const char *value) {
  override_key(options, option, value, option->key, value);
  return SPUME_OK;
}

static spume_status set_case_key(spume_options *options, const option_spec *option, const char *value) {
  double number;
  TRY(quantity_number(value, &number));
  return set_case_word(options, option, value);
}

/* GPUSPH also takes the numbers of its four terms, and the start of a name. */
static spume_status set_case_diffusion(spume_options *options, const option_spec *option, const char *value) {
  int choice = word_find(WORDS("0", "1", "2", "3"), value);
  for (int index = 0; choice < 0 && option->choices[index]; index++)
    if (strncasecmp(option->choices[index], value, strlen(value)) == 0) choice = index;
  if (choice < 0) TRY(word_choose(option->choices, value, &choice));
  override_key(options, option, value, option->key, option->choices[choice]);
  return SPUME_OK;
}

static spume_status set_case_mls(spume_options *options, const option_spec *option, const char *value) {
  uint64_t steps;
  TRY(quantity_count(value, 0, 1000000000, &steps));
  const short_text every = number_text((double)steps);
  override_key(options, option, value, "sph.filter", steps ? "mls" : "none");
  override_key(options, option, value, "sph.filter_every", steps ? every.text : NULL);
  return SPUME_OK;
}

static spume_status set_case_repack(spume_options *options, const option_spec *option, const char *value) {
  static const char KEY[] = "time.repack_steps";
  (void)value;
  for (size_t index = 0; index < options->override_count; index++)
    if (word_equal(options->overrides[index].key, KEY)) return SPUME_OK;
  override_key(options, option, "", KEY, "2000");
  options->overrides[options->override_count - 1].is_fallback = true;
  return SPUME_OK;
}

/* A path on the command line is from the working folder, and one in a case from the case's. */
static spume_status set_case_terrain_file(spume_options *options, const option_spec *option, const char *value) {
  char *folder = get_current_dir_name();
  char *path = *value == '/' ? heap_copy_text(value) : heap_format("%s/%s", folder ? folder : ".", value);
  override_key(options, option, value, "geometry" THE_TERRAIN "file", path);
  free(folder);
  free(path);
  return SPUME_OK;
}

static spume_status set_case_any_key(spume_options *options, const option_spec *option, const char *value) {
  const char *equals = strchr(value, '='), *key = value + strspn(value, " ");
  if (!equals || equals == key)
    return status_fail(SPUME_BAD_INPUT, "expected KEY=VALUE, such as fluids.water.density=1025");
  int length = (int)(equals - key);
  while (key[length - 1] == ' ') length--;
  char *trimmed = heap_format("%.*s", length, key);
  override_key(options, option, value, trimmed, equals + 1);
  free(trimmed);
  return SPUME_OK;
}

/* ---- Lists with commas between, which add up when given twice ---- */

enum { MAX_DEVICE = 1023 };

static spume_status set_list(spume_options *options, const option_spec *option, const char *list) {
  char *copy = heap_copy_text(list), *rest = copy;
  spume_status status = SPUME_OK;
  while (rest && status == SPUME_OK) {
    char *item = strsep(&rest, ",");
    status = option->add(options, item + strspn(item, " "));
  }
  free(copy);
  return status;
}

/* A number, or a range of them. */
static spume_status add_devices(spume_options *options, char *item) {
  const char *start = strsep(&item, "-");
  uint64_t first, last;
  if (quantity_count(start, 0, MAX_DEVICE, &first) != SPUME_OK ||
      quantity_count(item ? item : start, first, MAX_DEVICE, &last) != SPUME_OK)
    return status_fail(SPUME_BAD_INPUT, "expected GPU numbers from 0 to %d, or rising ranges of them, such as 0,2-4",
                       MAX_DEVICE);
  options->devices = heap_resize(options->devices, options->device_count + last - first + 1, sizeof *options->devices);
  for (uint64_t device = first; device <= last; device++) options->devices[options->device_count++] = (int)device;
  return SPUME_OK;
}

#define TOPIC_NAME(name, help) name,

static spume_status add_debug_topic(spume_options *options, char *item) {
  static const char *const topics[] = {DEBUG_TOPICS(TOPIC_NAME) NULL};
  const char *advice = gpusph_debug_advice(item);
  if (advice) return status_fail(SPUME_BAD_INPUT, "%s is a topic of GPUSPH, and not of Spume. %s", item, advice);
  int topic;
  TRY(word_choose(topics, word_equal(item, "benchmark-command-runtimes") ? "timing" : item, &topic));
  options->debug |= 1U << topic;
  return SPUME_OK;
}

static spume_status add_assumption(spume_options *options, char *item) {
  static const char *const names[] = {MODEL_ASSUMPTIONS(ASSUMPTION_NAME) NULL};
  static const double least[] = {MODEL_ASSUMPTIONS(ASSUMPTION_LEAST)}, most = 1e12;
  const char *name = strsep(&item, "=");
  if (!item) return status_fail(SPUME_BAD_INPUT, "expected NAME=VALUE, such as network-gbs=25");
  int which;
  double value;
  TRY(word_choose(names, name, &which));
  TRY(quantity_number(item, &value));
  if (!(value >= least[which] && value <= most))
    return status_fail(SPUME_BAD_INPUT, "%s must be from %g to %g", names[which], least[which], most);
  options->assumed[which] = value;
  return SPUME_OK;
}

/* ---- The other flags ---- */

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
  TRY(quantity_count(value, option->allows_zero ? 0 : 1, (uint64_t)option->max, &count));
  *(int *)field_of(options, option) = (int)count;
  return SPUME_OK;
}

static spume_status set_count(spume_options *options, const option_spec *option, const char *value) {
  return quantity_count(value, option->allows_zero ? 0 : 1, MAX_COUNT, field_of(options, option));
}

static spume_status set_choice(spume_options *options, const option_spec *option, const char *value) {
  return word_choose(option->choices, value, field_of(options, option));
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

static spume_status set_repack_only(spume_options *options, const option_spec *option, const char *value) {
  options->last_step = 0;
  return set_case_repack(options, option, value);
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
  options->resumes_repack = false;
  return SPUME_OK;
}

/* Beside --resume auto, it only says how to start when there is no checkpoint. */
static spume_status set_from_repack(spume_options *options, const option_spec *option, const char *value) {
  const bool is_automatic = options->resume && strcmp(options->resume, "auto") == 0;
  TRY(set_resume(options, option, value));
  TRY(set_text(options, option, value));
  options->resumes_repack = true;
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

static spume_status set_size(spume_options *options, const option_spec *option, const char *value) {
  return quantity_size(value, 1, field_of(options, option));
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

static spume_status set_linearization(spume_options *options, const option_spec *option, const char *value) {
  int choice;
  TRY(word_choose(option->choices, value, &choice));
  options->has_linearization = choice > 0;
  for (int order = 0; order < 3 && choice > 0; order++)
    options->linearization[order] = option->choices[choice][order] - 'x';
  return SPUME_OK;
}

static spume_status set_split(spume_options *options, const option_spec *option, const char *value) {
  int choice;
  TRY(word_choose(option->choices, value, &choice));
  options->split_axes = 0;
  for (const char *axis = option->choices[choice]; choice > 0 && *axis; axis++)
    options->split_axes |= 1U << (*axis - 'x');
  return SPUME_OK;
}

static spume_status set_gpudirect(spume_options *options, const option_spec *option, const char *value) {
  (void)option, (void)value;
  options->gpudirect = GPUDIRECT_ON;
  return SPUME_OK;
}

static spume_status set_no_gpudirect(spume_options *options, const option_spec *option, const char *value) {
  (void)option, (void)value;
  options->gpudirect = GPUDIRECT_OFF;
  return SPUME_OK;
}

static spume_status set_host_count(spume_options *options, const option_spec *option, const char *value) {
  uint64_t hosts;
  TRY(quantity_count(value, 1, MAX_RANKS, &hosts));
  return set_switch(options, option, value);
}

/* ---- The table of flags ---- */

#define TOPIC_HELP(name, help) "\n  " name ": " help
#define FIELD(name) .offset = offsetof(spume_options, name)

static const option_spec OPTIONS[] = {
    {{"deltap", "F", "particle spacing, m"}, set_case_key, .key = "deltap"},
    {{"ppH", "N", "set the spacing to reference_height / N"}, .set = set_particles_per_height},
    {{"tend", "F", "end time, s"}, set_case_key, .key = "time.end"},
    {{"maxiter", "N", "last step number"}, set_count, FIELD(last_step), .allows_zero = true},
    {{"dt", "F", "fixed time step, s; 0 for an adaptive one"}, set_case_key, .key = "time.dt"},
    {{"density-diffusion", "NAME", "classic scheme: none, ferrari, colagrossi, brezzi,\ndelta-sph or fourtakas"},
     set_case_diffusion,
     .key = "sph.density_diffusion",
     .choices = WORDS("none", "ferrari", "colagrossi", "brezzi", "delta-sph", "fourtakas")},
    {{"mls", "N", "classic scheme: an MLS filter every N steps; 0 for none"}, .set = set_case_mls},
    {{"artvisc", "F", "classic scheme: the artificial viscosity's alpha"},
     set_case_key,
     .key = "sph.artificial_viscosity"},
    {{"use-ccsph", "B", "classic scheme: correct the kernel's gradient, 1 or 0"},
     set_case_word,
     .key = "sph.gradient_correction"},
    {{"dem", "FILE", "the grid of heights for the case's terrain"}, .set = set_case_terrain_file},
    {{"repack", NULL, "let the water settle against its walls before the start"}, .set = set_case_repack},
    {{"repack-only", NULL, "do that, write frame 0 and a checkpoint, and stop"}, .set = set_repack_only},
    {{"repack-maxiter", "N", "repack in N steps (default: 2000)"}, set_case_key, .key = "time.repack_steps"},
    {{"from-repack", "PATH", "start from the folder of --repack-only, which stays as it is"},
     set_from_repack,
     FIELD(packing)},
    {{"set", "KEY=VALUE", "override a case key, such as time.cfl=0.4; repeatable"}, .set = set_case_any_key},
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
     .max = MAX_CHECKPOINTS,
     .allows_zero = true},
    {{"max-walltime", "T", "checkpoint and stop before this much wall clock\n(default: what is left of the Slurm job)"},
     .set = set_walltime},
    {{"backend", "NAME", "auto, cuda or cpu"}, set_choice, FIELD(backend), .choices = WORDS("auto", "cuda", "cpu")},
    {{"threads", "N", "CPU threads per rank"}, set_int, FIELD(threads), .max = MAX_THREADS},
    {{"simd", "NAME", "CPU instructions: auto, baseline, avx2 or avx512"},
     set_choice,
     FIELD(simd),
     .choices = WORDS("auto", "baseline", "avx2", "avx512")},
    {{"device", "N[,N...]",
      "the GPUs that a node's ranks take in turn, such as 0,2-4\n(default: $GPUSPH_DEVICE, or else the nearest)"},
     set_list,
     .add = add_devices},
    {{"device-memory", "SIZE", "treat this as each rank's free memory"}, set_size, FIELD(device_memory)},
    {{"safety-margin", "SIZE", "memory to leave untouched; also a percentage"}, .set = set_margin},
    {{"max-device-particles", "N", "override the particles that each rank can allocate"},
     set_count,
     FIELD(max_device_particles)},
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
    {{"gpudirect", NULL, "give MPI the GPU's buffers, even if it claims no support"}, .set = set_gpudirect},
    {{"no-gpudirect", NULL, "send halos through host memory, even with a CUDA-aware MPI"}, .set = set_no_gpudirect},
    {{"ranks", "N", "plan: the number of ranks"}, set_int, FIELD(ranks), .max = MAX_RANKS},
    {{"json", NULL, "plan: print JSON"}, set_switch, FIELD(json)},
    {{"assume", "NAME=VALUE", "plan: a figure of the efficiency model, such as\nnetwork-gbs=25; repeatable"},
     set_list,
     .add = add_assumption},
    {{"debug", "A[,B...]", "diagnostics, any of:" DEBUG_TOPICS(TOPIC_HELP)}, set_list, .add = add_debug_topic},
    {{"num-hosts", "N", "accepted for GPUSPH's scripts; not needed"}, set_host_count, FIELD(has_placement_flags)},
    {{"byslot-scheduling", NULL, "accepted for GPUSPH's scripts; not needed"}, set_switch, FIELD(has_placement_flags)},
    {{"striping", NULL, "accepted for GPUSPH's scripts; overlap is always on"}, .set = NULL},
    {{"asyncmpi", NULL, "accepted for GPUSPH's scripts; overlap is always on"}, .set = NULL},
};

spume_options *spume_options_create(void) {
  spume_options *options = heap_allocate(1, sizeof *options);
  options->last_step = UINT64_MAX;
  options->checkpoints = 3;
  memcpy(options->assumed, (double[]){MODEL_ASSUMPTIONS(ASSUMPTION_DEFAULT)}, sizeof options->assumed);
  return options;
}

spume_options *options_copy(const spume_options *options) {
  spume_options *copy = spume_options_create();
  if (!options) return copy;
  *copy = *options;
  copy->overrides = heap_allocate(options->override_count, sizeof *copy->overrides);
  for (size_t index = 0; index < options->override_count; index++) {
    const case_override *each = &options->overrides[index];
    copy->overrides[index] = (case_override){heap_copy_text(each->key), heap_copy_text(each->value),
                                             heap_copy_text(each->flag), each->is_fallback};
  }
  copy->directory = heap_copy_text(options->directory);
  copy->note = heap_copy_text(options->note);
  copy->resume = heap_copy_text(options->resume);
  copy->packing = heap_copy_text(options->packing);
  copy->earlier.text = heap_copy_text(options->earlier.text);
  copy->earlier.packed_text = heap_copy_text(options->earlier.packed_text);
  copy->earlier.origin = heap_copy_text(options->earlier.origin);
  if (!options->devices) return copy;
  copy->devices = heap_allocate(options->device_count, sizeof *copy->devices);
  memcpy(copy->devices, options->devices, options->device_count * sizeof *copy->devices);
  return copy;
}

void spume_options_destroy(spume_options *options) {
  if (!options) return;
  for (size_t index = 0; index < options->override_count; index++) {
    free(options->overrides[index].key);
    free(options->overrides[index].value);
    free(options->overrides[index].flag);
  }
  free(options->overrides);
  free(options->directory);
  free(options->note);
  free(options->resume);
  free(options->packing);
  free(options->earlier.text);
  free(options->earlier.packed_text);
  free(options->earlier.origin);
  free(options->devices);
  free(options);
}

const spume_option_info *spume_option_at(size_t index) {
  return index < COUNT_OF(OPTIONS) ? &OPTIONS[index].info : NULL;
}

spume_status spume_option_find(const char *name, const spume_option_info **info) {
  if (!name || !info)
    return status_fail(SPUME_BAD_INPUT, "an option's name, or the place for its description, is NULL");
  word_search search = {.typed = name};
  for (size_t index = 0; (*info = spume_option_at(index)); index++) {
    if (word_equal((*info)->name, name)) return SPUME_OK;
    word_offer(&search, (*info)->name);
  }
  if (*name == '-')
    return status_fail(SPUME_BAD_INPUT, "the option's name \"%.60s\" has too many dashes. Remove them from its start",
                       name);
  const char *advice = gpusph_flag_advice(name);
  if (advice) return status_fail(SPUME_BAD_INPUT, "--%s is an option of GPUSPH, and not of Spume. %s", name, advice);
  for (const char *const *other = WORDS("help", "version"); *other; other++) word_offer(&search, *other);
  if (!search.is_near)
    return status_fail(SPUME_BAD_INPUT, "unknown option --%.60s. spume --help lists the options", name);
  return status_fail(SPUME_BAD_INPUT, "unknown option --%.60s. Did you mean --%s?", name, search.nearest);
}

spume_status spume_options_set(spume_options *options, const char *name, const char *value) {
  if (!options) return status_fail(SPUME_BAD_INPUT, "the options are NULL. Make them with spume_options_create()");
  const spume_option_info *info = NULL;
  const spume_status found = spume_option_find(name, &info);
  if (!info) return found;
  if (!info->value_name && value) return status_fail(SPUME_BAD_INPUT, "--%s takes no value", info->name);
  if (info->value_name && (!value || !*value))
    return status_fail(SPUME_BAD_INPUT, "--%s needs a value: --%s %s", info->name, info->name, info->value_name);
  const option_spec *option = (const option_spec *)info; /* its first member */
  if (!option->set || option->set(options, option, value) == SPUME_OK) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT, "--%s %.200s: %s", info->name, value, status_message());
}
