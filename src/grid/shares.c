#include "grid/shares.h"

#include "base/heap.h"

#include <stdlib.h>

static bool list_holds(const int *list, int count, int value) {
  for (int k = count; k-- > 0;)
    if (list[k] == value) return true;
  return false;
}

static void count_transfer(rank_share *shares, int sender, int receiver, uint64_t fluid, uint64_t walls) {
  rank_share *from = &shares[sender], *to = &shares[receiver];
  from->sent += fluid + walls;
  from->sent_walls += walls;
  from->sent_lines++;
  to->halo += fluid + walls;
  to->halo_walls += walls;
  to->halo_lines++;
  if (list_holds(from->peers, from->peer_count, receiver)) return;
  from->peers = heap_resize(from->peers, from->peer_count + 1, sizeof *from->peers);
  from->peers[from->peer_count++] = receiver;
}

/* `planes` are the owners below, in and above the line's plane. */
static void count_transfers(rank_share *shares, int *const planes[3], int32_t middle, uint64_t fluid, uint64_t walls) {
  const int owner = planes[1][middle];
  int receivers[LINE_RUNS], count = 0;
  for (int plane = 0; plane < 3; plane++)
    for (int32_t across = middle - 1; across <= middle + 1; across++) {
      const int other = planes[plane][across];
      if (other == owner || list_holds(receivers, count, other)) continue;
      receivers[count++] = other;
      count_transfer(shares, owner, other, fluid, walls);
    }
}

/* Past a border that does not wrap, the last lines are repeated, which adds no neighbour and spares the checks. */
static void read_plane(const partition *decomposition, int32_t slow, int *owners) {
  const int32_t planes = decomposition->slow_lines, last = decomposition->middle_lines - 1;
  const int32_t plane = decomposition->slow_wraps ? (slow + planes) % planes : MIN(MAX(slow, 0), planes - 1);
  partition_owners(decomposition, 0, plane, decomposition->middle_lines, owners);
  owners[-1] = owners[decomposition->middle_wraps ? last : 0];
  owners[last + 1] = owners[decomposition->middle_wraps ? 0 : last];
}

static bool line_is_interior(int *const planes[3], int32_t middle) {
  int differences = 0;
  for (int plane = 0; plane < 3; plane++)
    for (int32_t across = middle - 1; across <= middle + 1; across++)
      differences |= planes[plane][across] ^ planes[1][middle];
  return !differences;
}

rank_share *shares_count(const partition *decomposition, const line_contents *contents) {
  rank_share *shares = heap_allocate(decomposition->ranks, sizeof *shares);
  const size_t stride = (size_t)decomposition->middle_lines + 2;
  int *owners = heap_allocate(3 * stride, sizeof *owners);
  read_plane(decomposition, -1, owners + 1);
  read_plane(decomposition, 0, owners + stride + 1);
  int64_t line = 0;
  for (int32_t slow = 0; slow < decomposition->slow_lines; slow++) {
    int *planes[3];
    for (int plane = 0; plane < 3; plane++) planes[plane] = owners + (slow + plane) % 3 * stride + 1;
    read_plane(decomposition, slow + 1, planes[2]);
    for (int32_t middle = 0; middle < decomposition->middle_lines; middle++, line++) {
      const uint64_t fluid = contents->fluid[line], walls = contents->wall[line];
      rank_share *owner = &shares[planes[1][middle]];
      owner->owned += fluid + walls;
      owner->fluid += fluid;
      owner->owned_lines++;
      owner->work += contents->work[line];
      owner->sensor_points += contents->sensor_points[line];
      if (!line_is_interior(planes, middle)) count_transfers(shares, planes, middle, fluid, walls);
    }
  }
  free(owners);
  return shares;
}

void shares_release(rank_share *shares, int ranks) {
  for (int rank = 0; shares && rank < ranks; rank++) free(shares[rank].peers);
  free(shares);
}
