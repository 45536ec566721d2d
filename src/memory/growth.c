#include "memory/growth.h"

#include "base/heap.h"

static uint64_t with_room(uint64_t count, uint64_t percent) {
  return (count + count * percent / 100 + PARTICLE_GRANULE - 1) / PARTICLE_GRANULE * PARTICLE_GRANULE;
}

size_t growth_choices(const memory_extents *needs, const memory_limits *limits,
                      memory_extents choices[MAX_GROWTH_CHOICES]) {
  static const uint64_t ROOM_PERCENT[] = {25, 10, 3, 0};
  _Static_assert(2 * COUNT_OF(ROOM_PERCENT) == MAX_GROWTH_CHOICES, "each room, stored and streamed");
  size_t count = 0;
  for (int streams = needs->streams_lists; streams <= (needs->streams_lists || limits->may_stream); streams++) {
    if (needs->particles > limits->allocable[streams]) continue;
    for (size_t k = 0; k < COUNT_OF(ROOM_PERCENT); k++) {
      memory_extents choice = *needs;
      choice.streams_lists = streams;
      choice.particles = MIN(with_room(needs->particles, ROOM_PERCENT[k]), limits->allocable[streams]);
      choice.exchanged = with_room(needs->exchanged, ROOM_PERCENT[k]);
      choice.halo_walls = with_room(needs->halo_walls, ROOM_PERCENT[k]);
      choice.list_rows = MAX(layout_planned_rows(&choice, limits->list_entries),
                             streams ? 0 : needs->list_rows + needs->list_rows * ROOM_PERCENT[k] / 100);
      if (layout_make(&choice).bytes <= limits->budget) choices[count++] = choice;
    }
  }
  return count;
}
