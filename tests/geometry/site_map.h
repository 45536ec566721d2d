/* Every site of a small scene, for comparing with a rule or with another scene. */
#pragma once

#include "base/heap.h"
#include "geometry/lattice/walk.h"
#include "support/suite.h"

#include <stdlib.h>

enum { REACH = 48, SIDE = 2 * REACH }; /* the scene must lie within REACH sites of its origin */

typedef struct {
  int8_t owner[SIDE][SIDE][SIDE], surface[SIDE][SIDE][SIDE];
  int faults;
} site_map;

static inline void draw_patch(void *context, const column_patch *patch) {
  site_map *map = context;
  for (size_t s = 0; s < patch->span_count; s++) {
    const site_span *span = &patch->spans[s];
    map->faults += span->first >= span->end || (s > 0 && span[-1].end > span->first);
    for (int64_t i = patch->first[0] + REACH; i < patch->end[0] + REACH; i++)
      for (int64_t j = patch->first[1] + REACH; j < patch->end[1] + REACH; j++)
        for (int64_t k = span->first + REACH; k < span->end + REACH; k++) {
          map->faults += map->owner[i][j][k] != 0;
          map->owner[i][j][k] = (int8_t)(span->shape + 1);
          map->surface[i][j][k] = (int8_t)span->surface;
        }
  }
}

/* In two layers, so that spans are cut by the region. */
static inline site_map *map_of(const scene_geometry *geometry) {
  site_map *map = heap_allocate(1, sizeof *map);
  scene_sites scene = scene_sites_make(geometry);
  scene_sites_visit(&scene, &(site_box){{-REACH, -REACH, -REACH}, {REACH, REACH, 3}}, draw_patch, map);
  scene_sites_visit(&scene, &(site_box){{-REACH, -REACH, 3}, {REACH, REACH, REACH}}, draw_patch, map);
  scene_sites_release(&scene);
  ck_assert_int_eq(map->faults, 0);
  return map;
}

/* 1 + the shape that has the site, or 0. */
static inline int owner_at(const site_map *map, int64_t i, int64_t j, int64_t k) {
  return map->owner[i + REACH][j + REACH][k + REACH];
}

static inline int sites_owned(const site_map *map, int shape) {
  const int8_t *owners = (const int8_t *)map->owner;
  int count = 0;
  for (size_t s = 0; s < sizeof map->owner; s++) count += owners[s] == shape + 1;
  return count;
}
