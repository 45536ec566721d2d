#include "case/option_lists.h"

#include "base/heap.h"
#include "case/gpusph_names.h"
#include "case/quantity.h"
#include "case/words.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICE = 1023 };

static spume_status for_each_item(spume_options *options, const char *list,
                                  spume_status (*add)(spume_options *, char *)) {
  char *copy = heap_copy_text(list), *rest = copy;
  spume_status status = SPUME_OK;
  while (rest && status == SPUME_OK) {
    char *item = strsep(&rest, ",");
    status = add(options, item + strspn(item, " "));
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

spume_status option_set_devices(spume_options *options, const option_spec *option, const char *value) {
  (void)option;
  return for_each_item(options, value, add_devices);
}

#define TOPIC_NAME(name, help) name,

static spume_status add_debug_topic(spume_options *options, char *item) {
  static const char *const topics[] = {DEBUG_TOPICS(TOPIC_NAME) NULL};
  const char *advice = gpusph_debug_advice(item);
  if (advice) return status_fail(SPUME_BAD_INPUT, "%s is a topic of GPUSPH, and not of Spume. %s", item, advice);
  const int topic = word_find(topics, word_equal(item, "benchmark-command-runtimes") ? "timing" : item);
  if (topic < 0) return status_fail(SPUME_BAD_INPUT, "%s", word_advise(topics, item).text);
  options->debug |= 1U << topic;
  return SPUME_OK;
}

spume_status option_set_debug(spume_options *options, const option_spec *option, const char *value) {
  (void)option;
  return for_each_item(options, value, add_debug_topic);
}
