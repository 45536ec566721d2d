#include "exchange/routing.h"

#include "base/heap.h"
#include "base/log.h"
#include "base/text.h"

#include <stdlib.h>

int routing_owner(const cell_grid *grid, const partition *cuts, const particle *item) {
  int32_t cell[3];
  return grid_locate(grid, item->anchor, cell) ? partition_owner(cuts, cell[MIDDLE], cell[SLOW]) : -1;
}

int routing_outlet(const subdomain *part, const particle *item) {
  if (part->outlet_count == 0 || record_is_wall(&item->state)) return -1;
  int64_t anchor[3];
  for (int axis = 0; axis < 3; axis++) anchor[axis] = grid_wrap(&part->space.data.grid, axis, item->anchor[axis]);
  for (size_t outlet = 0; outlet < part->outlet_count; outlet++)
    if (zone_lets_out(&part->outlets[outlet], anchor)) return (int)outlet;
  return -1;
}

enum { TALLY_LOST, TALLY_LEFT };

departures routing_take_departed(const subdomain *part, particle_array *array) {
  departures departed = {.left = heap_allocate(part->outlet_count, sizeof *departed.left)};
  particle_array *lost = &departed.lost;
  for (size_t k = array->count; k-- > 0;) {
    int32_t cell[3];
    const int outlet = routing_outlet(part, &array->items[k]);
    if (outlet < 0 && grid_locate(&part->space.data.grid, array->items[k].anchor, cell)) continue;
    if (outlet >= 0) {
      departed.left[outlet]++;
    } else {
      if ((lost->count & (lost->count - 1)) == 0)
        lost->items = heap_resize(lost->items, 2 * lost->count + 1, sizeof(particle));
      lost->items[lost->count++] = array->items[k];
    }
    departed.tally.total[outlet < 0 ? TALLY_LOST : TALLY_LEFT]++;
    array->items[k] = array->items[--array->count];
  }
  return departed;
}

static void log_lost(subdomain *part, const particle_array *lost, uint64_t total) {
  if (total == 0) return;
  char *mine = lost->count == 0 ? heap_copy_text("")
                                : heap_format("\n  %s%s", particle_describe(&part->space.data.grid, lost->items).text,
                                              lost->count > 1 ? ", and others" : "");
  char *all = comm_gather_text(mine);
  part->lost += total;
  if (all && part->lost == total)
    (part->logs_losses_quietly ? log_quiet_warning : log_warning)(
        "lost_particles",
        "step %s: %s left the domain, %s in all. To keep them, widen `domain` or close the walls; log.txt lists later "
        "losses.%s",
        text_count(part->step).text, text_count(total).text, text_count(total).text, all);
  else if (all)
    log_to_file("step %s: %s left the domain, %s in all.%s", text_count(part->step).text, text_count(total).text,
                text_count(part->lost).text, all);
  free(mine);
  free(all);
}

void routing_count_departed(subdomain *part, departures *departed) {
  log_lost(part, &departed->lost, departed->tally.total[TALLY_LOST]);
  if (departed->tally.total[TALLY_LEFT] == 0) return;
  comm_sum(departed->left, part->outlet_count);
  for (size_t outlet = 0; outlet < part->outlet_count; outlet++) part->left[outlet] += departed->left[outlet];
}

void routing_release_departed(departures *departed) {
  free(departed->lost.items);
  free(departed->left);
}

void routing_deliver(const cell_grid *grid, const partition *cuts, uint64_t owned, particle_array *array) {
  const int me = comm_rank();
  size_t *starts = heap_allocate((size_t)cuts->ranks + 2, sizeof *starts);
  int *owners = heap_allocate(array->count, sizeof *owners);
  for (size_t k = 0; k < array->count; k++) {
    owners[k] = routing_owner(grid, cuts, &array->items[k]);
    if (owners[k] != me) starts[owners[k] + 2]++;
  }
  for (int rank = 2; rank < cuts->ranks + 2; rank++) starts[rank] += starts[rank - 1];
  particle *outgoing = heap_resize(NULL, starts[cuts->ranks + 1], sizeof *outgoing);
  size_t kept = 0;
  for (size_t k = 0; k < array->count; k++)
    *(owners[k] == me ? &array->items[kept++] : &outgoing[starts[owners[k] + 1]++]) = array->items[k];
  free(owners);

  comm_transfers transfers = {0};
  for (int rank = 0; rank < cuts->ranks; rank++)
    if (starts[rank + 1] > starts[rank])
      comm_send_unannounced(&transfers, rank, outgoing + starts[rank], starts[rank + 1] - starts[rank],
                            sizeof(particle));
  *array = (particle_array){heap_resize(array->items, owned, sizeof(particle)), owned};
  while (kept < owned) kept += comm_receive_unannounced(array->items + kept, owned - kept, sizeof(particle));
  comm_wait(&transfers);
  comm_transfers_release(&transfers);
  free(outgoing);
  free(starts);
}
