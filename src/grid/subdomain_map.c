#include "grid/subdomain_map.h"

#include "base/heap.h"

#include <stdlib.h>

enum { NO_OWNER = -1 };

/* The parts of the storage: these two, then the halo of each peer at PART_HALO + its rank. */
enum { PART_INTERIOR, PART_EDGE, PART_HALO };

typedef struct {
  int part;
  int32_t middle, slow;
} stored_line;

static int64_t wrap(int64_t line, int32_t period) {
  return !period || (line >= 0 && line < period) ? line : (line % period + period) % period;
}

/* A line's place in the map's rectangle, or -1. */
static int64_t place_of(const subdomain_map *map, int32_t middle, int32_t slow) {
  const int64_t across = wrap((int64_t)middle - map->first_middle, map->middle_period);
  const int64_t up = wrap((int64_t)slow - map->first_slow, map->slow_period);
  if (across < 0 || across >= map->middle_span || up < 0 || up >= map->slow_span) return -1;
  return up * map->middle_span + across;
}

static grid_line line_at(const subdomain_map *map, int64_t place) {
  return (grid_line){.middle = (int32_t)wrap(map->first_middle + place % map->middle_span, map->middle_period),
                     .slow = (int32_t)wrap(map->first_slow + place / map->middle_span, map->slow_period)};
}

static int owner_around(const subdomain_map *map, const int *owners, const grid_line *line, int run) {
  const int64_t place = place_of(map, line->middle + run % 3 - 1, line->slow + run / 3 - 1);
  return place < 0 ? NO_OWNER : owners[place];
}

static bool line_touches(const subdomain_map *map, const int *owners, const grid_line *line, int rank) {
  for (int run = 0; run < LINE_RUNS; run++)
    if (owner_around(map, owners, line, run) == rank) return true;
  return false;
}

static bool line_is_interior(const subdomain_map *map, const int *owners, const grid_line *line, int rank) {
  for (int run = 0; run < LINE_RUNS; run++) {
    const int owner = owner_around(map, owners, line, run);
    if (owner != rank && owner != NO_OWNER) return false;
  }
  return true;
}

static int compare_stored(const void *left, const void *right) {
  const stored_line *a = left, *b = right;
  if (a->part != b->part) return a->part < b->part ? -1 : 1;
  if (a->slow != b->slow) return a->slow < b->slow ? -1 : 1;
  return (a->middle > b->middle) - (a->middle < b->middle);
}

static size_t rectangle_area(const subdomain_map *map) { return (size_t)map->middle_span * (size_t)map->slow_span; }

/* A new array of the lines in storage order. Sets the three counts. */
static stored_line *order_lines(subdomain_map *map, const int *owners, int rank) {
  stored_line *order = heap_allocate(rectangle_area(map), sizeof *order);
  for (uint32_t place = 0; place < rectangle_area(map); place++) {
    const grid_line line = line_at(map, place);
    if (owners[place] == rank) {
      const bool is_interior = line_is_interior(map, owners, &line, rank);
      order[map->line_count++] = (stored_line){is_interior ? PART_INTERIOR : PART_EDGE, line.middle, line.slow};
      map->interior_lines += is_interior;
      map->owned_lines++;
    } else if (line_touches(map, owners, &line, rank)) {
      order[map->line_count++] = (stored_line){PART_HALO + owners[place], line.middle, line.slow};
    }
  }
  qsort(order, map->line_count, sizeof *order, compare_stored);
  return order;
}

static void number_lines(subdomain_map *map, const stored_line *order) {
  map->numbers = heap_allocate(rectangle_area(map), sizeof *map->numbers);
  map->lines = heap_allocate(map->line_count, sizeof *map->lines);
  for (size_t place = 0; place < rectangle_area(map); place++) map->numbers[place] = NO_LINE;
  for (uint32_t number = 0; number < map->line_count; number++)
    map->numbers[place_of(map, order[number].middle, order[number].slow)] = number;
  for (uint32_t number = 0; number < map->line_count; number++) {
    grid_line *line = &map->lines[number];
    *line = (grid_line){.middle = order[number].middle, .slow = order[number].slow};
    for (int run = 0; run < LINE_RUNS; run++)
      line->around[run] = number < map->owned_lines
                              ? subdomain_map_find(map, line->middle + run % 3 - 1, line->slow + run / 3 - 1)
                              : NO_LINE;
  }
}

static void list_send_lines(const subdomain_map *map, const int *owners, subdomain_map_peer *peer) {
  uint32_t *lines = heap_allocate(map->owned_lines - map->interior_lines, sizeof *lines);
  for (uint32_t number = map->interior_lines; number < map->owned_lines; number++)
    if (line_touches(map, owners, &map->lines[number], peer->rank)) lines[peer->send_line_count++] = number;
  peer->send_lines = heap_resize(lines, peer->send_line_count, sizeof *lines);
}

static void list_peers(subdomain_map *map, const int *owners, const stored_line *order) {
  for (uint32_t first = map->owned_lines, end = first; first < map->line_count; first = end) {
    while (end < map->line_count && order[end].part == order[first].part) end++;
    map->peers = heap_resize(map->peers, map->peer_count + 1, sizeof *map->peers);
    subdomain_map_peer *peer = &map->peers[map->peer_count++];
    *peer = (subdomain_map_peer){
        .rank = order[first].part - PART_HALO, .first_halo_line = first, .halo_line_count = end - first};
    list_send_lines(map, owners, peer);
  }
}

/* Widens [first, end) by a line on each side, and returns how many lines that is from `*start` on. */
static int32_t widen(int32_t first, int32_t end, int32_t lines, bool wraps, int32_t *start) {
  *start = wraps ? (first - 1 + lines) % lines : MAX(first - 1, 0);
  return wraps ? MIN(end - first + 2, lines) : MIN(end + 1, lines) - *start;
}

/* A new array with the owner of each line in the rectangle. */
static int *read_owners(const partition *decomposition, const subdomain_map *map) {
  int *owners = heap_allocate(rectangle_area(map), sizeof *owners);
  const int32_t before_seam = MIN(map->middle_span, decomposition->middle_lines - map->first_middle);
  for (int32_t row = 0; row < map->slow_span; row++) {
    const int32_t slow = (int32_t)wrap(map->first_slow + row, map->slow_period);
    int *row_owners = owners + (size_t)row * map->middle_span;
    partition_owners(decomposition, map->first_middle, slow, before_seam, row_owners);
    partition_owners(decomposition, 0, slow, map->middle_span - before_seam, row_owners + before_seam);
  }
  return owners;
}

subdomain_map subdomain_map_make(const partition *decomposition, int rank) {
  const line_rectangle owned = partition_bounds(decomposition, rank);
  subdomain_map map = {.middle_period = decomposition->middle_wraps ? decomposition->middle_lines : 0,
                       .slow_period = decomposition->slow_wraps ? decomposition->slow_lines : 0};
  if (owned.first_middle < owned.end_middle) {
    map.middle_span = widen(owned.first_middle, owned.end_middle, decomposition->middle_lines,
                            decomposition->middle_wraps, &map.first_middle);
    map.slow_span =
        widen(owned.first_slow, owned.end_slow, decomposition->slow_lines, decomposition->slow_wraps, &map.first_slow);
  }
  int *owners = read_owners(decomposition, &map);
  stored_line *order = order_lines(&map, owners, rank);
  number_lines(&map, order);
  list_peers(&map, owners, order);
  free(order);
  free(owners);
  return map;
}

void subdomain_map_release(subdomain_map *map) {
  for (int peer = 0; peer < map->peer_count; peer++) free(map->peers[peer].send_lines);
  free(map->peers);
  free(map->lines);
  free(map->numbers);
  *map = (subdomain_map){0};
}

uint32_t subdomain_map_find(const subdomain_map *map, int32_t middle, int32_t slow) {
  const int64_t place = place_of(map, middle, slow);
  return place < 0 ? NO_LINE : map->numbers[place];
}

uint32_t subdomain_map_owned_cell(const subdomain_map *map, const cell_grid *grid, const int32_t cell[3]) {
  const uint32_t line = subdomain_map_find(map, cell[MIDDLE], cell[SLOW]);
  return line < map->owned_lines ? line * (uint32_t)grid->cells[FAST] + (uint32_t)cell[FAST] : NO_CELL;
}
