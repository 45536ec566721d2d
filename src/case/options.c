#include "case/options.h"

#include "base/heap.h"
#include "case/gpusph_names.h"
#include "case/option_table.h"
#include "case/words.h"

#include <stdlib.h>
#include <string.h>

spume_options *spume_options_create(void) {
  spume_options *options = heap_allocate(1, sizeof *options);
  options->last_step = UINT64_MAX;
  options->checkpoints = 3;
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
  free(options->earlier.origin);
  free(options->devices);
  free(options);
}

const spume_option_info *spume_option_at(size_t index) {
  const option_spec *option = option_table_at(index);
  return option ? &option->info : NULL;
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
  if (option->set(options, option, value) == SPUME_OK) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT, "--%s %.200s: %s", info->name, value, status_message());
}
