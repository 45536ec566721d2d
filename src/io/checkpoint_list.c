#include "io/checkpoint_list.h"

#include "base/heap.h"
#include "base/log.h"
#include "io/names.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool is_checkpoint(const char *name, uint64_t *step) {
  const char *rest = numbered_name_parse(NUMBERED_CHECKPOINT, name, step);
  return rest && !*rest;
}

static spume_status add_step(const directory *place, const char *name, void *context) {
  (void)place;
  checkpoint_list *list = context;
  if ((list->count & (list->count - 1)) == 0)
    list->steps = heap_resize(list->steps, 2 * list->count + 1, sizeof *list->steps);
  list->count += is_checkpoint(name, &list->steps[list->count]);
  return SPUME_OK;
}

static int newest_first(const void *left, const void *right) {
  const uint64_t first = *(const uint64_t *)left, second = *(const uint64_t *)right;
  return (first < second) - (first > second);
}

spume_status checkpoint_list_read(const directory *place, checkpoint_list *list) {
  *list = (checkpoint_list){0};
  TRY(directory_visit(place, add_step, list));
  if (list->count) qsort(list->steps, list->count, sizeof *list->steps, newest_first);
  return SPUME_OK;
}

void checkpoint_list_prune(const directory *place, int keep, bool keeps_packing) {
  if (keep == 0) return;
  checkpoint_list list;
  spume_status status = checkpoint_list_read(place, &list);
  for (size_t k = (size_t)keep; k < list.count && status == SPUME_OK; k++) {
    if (keeps_packing && list.steps[k] == 0) break;
    const file_name name = numbered_name(NUMBERED_CHECKPOINT, list.steps[k]);
    status = directory_remove(place, name.text);
    if (status == SPUME_OK) log_to_file("Removed %s, as --checkpoints is %d", name.text, keep);
  }
  if (status != SPUME_OK) log_warning("folder", "older checkpoints are left: %s", status_message());
  free(list.steps);
}

typedef enum { NOT_LATER, LATER_DAMAGED, LATER } standing;

static standing standing_of(const checkpoint_choice *choice, const char *name) {
  uint64_t step;
  if (!is_checkpoint(name, &step) || step <= choice->step || strcmp(name, choice->name.text) == 0) return NOT_LATER;
  return step <= choice->damaged_through ? LATER_DAMAGED : LATER;
}

static spume_status refuse_if_later(const directory *place, const char *name, void *context) {
  const checkpoint_choice *choice = context;
  if (standing_of(choice, name) != LATER) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT,
                     "%s/%s is later than %s, and going back would remove the output since then. Resume the run's "
                     "folder to use the newest, choose another folder with --dir, or add --overwrite.",
                     place->path, name, choice->name.text);
}

spume_status checkpoint_list_check_later(const directory *place, const checkpoint_choice *choice,
                                         const spume_options *options) {
  return options->overwrite ? SPUME_OK : directory_visit(place, refuse_if_later, (void *)choice);
}

static spume_status set_aside(const directory *place, const char *name) {
  char *aside = heap_format("%s" DAMAGED_SUFFIX, name);
  const int error = renameat(place->descriptor, name, place->descriptor, aside) == 0 ? 0 : errno;
  if (!error) log_info("The damaged checkpoint is kept as %s/%s", place->path, aside);
  free(aside);
  return error ? directory_fail(place, "rename", name, error) : SPUME_OK;
}

static spume_status drop_if_later(const directory *place, const char *name, void *choice) {
  switch (standing_of(choice, name)) {
  case LATER: return directory_remove(place, name);
  case LATER_DAMAGED: return set_aside(place, name);
  default: return SPUME_OK;
  }
}

spume_status checkpoint_list_drop_later(const directory *place, const checkpoint_choice *choice) {
  TRY(directory_visit(place, drop_if_later, (void *)choice));
  return directory_sync(place);
}
