#include "geometry/thin/nearest_surface.h"

#include "base/hash.h"
#include "base/heap.h"
#include "base/portable.h"

#include <stdlib.h>

enum { SIDE = 4, BLOCK_SITES = SIDE * SIDE * SIDE };

static const double TIE = 1e-4; /* of a squared distance: the earlier point wins, whatever the rounding */

typedef struct site_block {
  int64_t first[3];
  uint32_t points[BLOCK_SITES]; /* from 1 */
} site_block;

static int64_t block_start(int64_t site) { return site - (int64_t)((uint64_t)site % SIDE); }

static uint32_t *slot_of(const nearest_points *nearest, const int64_t first[3]) {
  uint64_t hash = 0;
  for (int a = 0; a < 3; a++) hash = hash_add(hash, (uint64_t)first[a]);
  for (;; hash++) {
    uint32_t *slot = &nearest->slots[hash % nearest->slot_count];
    if (!*slot || site_compare(nearest->blocks[*slot - 1].first, first) == 0) return slot;
  }
}

static site_block *block_at(nearest_points *nearest, const int64_t first[3]) {
  if (2 * nearest->count >= nearest->slot_count) {
    free(nearest->slots);
    nearest->slot_count = 4 * nearest->count + 64;
    nearest->slots = heap_allocate(nearest->slot_count, sizeof *nearest->slots);
    for (uint32_t b = 0; b < nearest->count; b++) *slot_of(nearest, nearest->blocks[b].first) = b + 1;
  }
  uint32_t *slot = slot_of(nearest, first);
  if (!*slot) {
    nearest->blocks = heap_reserve(nearest->blocks, &nearest->capacity, nearest->count + 1, sizeof(site_block));
    nearest->blocks[nearest->count++] = (site_block){.first = {first[0], first[1], first[2]}};
    *slot = (uint32_t)nearest->count;
  }
  return &nearest->blocks[*slot - 1];
}

static size_t place_in(const site_block *block, const int64_t site[3]) {
  return (size_t)(((site[0] - block->first[0]) * SIDE + site[1] - block->first[1]) * SIDE + site[2] - block->first[2]);
}

static double squared_distance(const thin_point *point, const int64_t site[3]) {
  double sum = 0;
  for (int a = 0; a < 3; a++) sum += ((double)site[a] - point->at[a]) * ((double)site[a] - point->at[a]);
  return sum;
}

static void offer_point(const thin_point *points, uint32_t number, const site_box *around, site_block *block) {
  int64_t first[3], end[3], site[3];
  for (int a = 0; a < 3; a++)
    first[a] = MAX(around->first[a], block->first[a]), end[a] = MIN(around->end[a], block->first[a] + SIDE);
  for (site[0] = first[0]; site[0] < end[0]; site[0]++)
    for (site[1] = first[1]; site[1] < end[1]; site[1]++)
      for (site[2] = first[2]; site[2] < end[2]; site[2]++) {
        uint32_t *best = &block->points[place_in(block, site)];
        if (!*best || squared_distance(&points[number], site) < squared_distance(&points[*best - 1], site) - TIE)
          *best = number + 1;
      }
}

nearest_points nearest_points_make(const thin_points *points, int dimensions, int reach) {
  nearest_points nearest = {.points = points};
  for (uint32_t p = 0; p < points->count; p++) {
    int64_t site[3], first[3];
    site_nearest(points->items[p].at, site);
    site_box around = site_box_around(site, reach);
    if (dimensions == 2) around.first[1] = 0, around.end[1] = 1;
    for (first[0] = block_start(around.first[0]); first[0] < around.end[0]; first[0] += SIDE)
      for (first[1] = block_start(around.first[1]); first[1] < around.end[1]; first[1] += SIDE)
        for (first[2] = block_start(around.first[2]); first[2] < around.end[2]; first[2] += SIDE)
          offer_point(points->items, p, &around, block_at(&nearest, first));
  }
  return nearest;
}

void nearest_points_release(nearest_points *nearest) {
  free(nearest->blocks);
  free(nearest->slots);
}

size_t nearest_points_bytes(const nearest_points *nearest) {
  return nearest->capacity * sizeof *nearest->blocks + nearest->slot_count * sizeof *nearest->slots;
}

thin_point *nearest_point_to(const nearest_points *nearest, const int64_t site[3]) {
  const uint32_t slot =
      *slot_of(nearest, (int64_t[]){block_start(site[0]), block_start(site[1]), block_start(site[2])});
  const uint32_t point = slot ? nearest->blocks[slot - 1].points[place_in(&nearest->blocks[slot - 1], site)] : 0;
  return point ? &nearest->points->items[point - 1] : NULL;
}

void nearest_points_visit(const nearest_points *nearest, nearest_visitor *visit, void *context) {
  for (const site_block *block = nearest->blocks; block < nearest->blocks + nearest->count; block++)
    for (int n = 0; n < BLOCK_SITES; n++) {
      const int64_t site[3] = {block->first[0] + n / (SIDE * SIDE), block->first[1] + n / SIDE % SIDE,
                               block->first[2] + n % SIDE};
      if (block->points[n]) visit(context, site, &nearest->points->items[block->points[n] - 1]);
    }
}
