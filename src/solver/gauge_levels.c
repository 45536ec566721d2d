#include "solver/gauge_levels.h"

#include "base/heap.h"
#include "comm/comm.h"

#include <math.h>
#include <stdlib.h>

/* In spacings. Water touches a solid across a narrower gap than the first. It is spray if it is thinner than the second
 * where it lies on a solid, or than the third elsewhere. There it counts in full from twice that thickness. */
static const double TOUCHING_GAP = 1, THINNEST_FILM = 0.5, THINNEST_JET = 1;

/* A point at either end of a run of equal readings. A few describe a wire, so the ranks can share them all. */
typedef struct {
  uint32_t gauge, height;
  wire_reading reading;
  uint32_t ends_run; /* the points between the node before and this one read the same */
} wire_node;

_Static_assert(sizeof(wire_node) % sizeof(uint64_t) == 0, "nodes are shared as words");

typedef struct {
  size_t count, capacity;
  wire_node *items;
} node_list;

static bool is_alike(const wire_node *one, const wire_node *other) {
  const wire_reading *a = &one->reading, *b = &other->reading;
  return one->gauge == other->gauge && a->liquid == b->liquid && a->solid == b->solid && a->head == b->head;
}

static void add_node(node_list *nodes, const sensor_point *point) {
  wire_node node = {point->number, point->height, point->reading, false};
  if (nodes->count > 0) {
    const wire_node *last = &nodes->items[nodes->count - 1];
    node.ends_run = last->height + 1 == node.height && is_alike(last, &node);
    if (node.ends_run && last->ends_run) nodes->count--;
  }
  nodes->items = heap_reserve(nodes->items, &nodes->capacity, nodes->count + 1, sizeof node);
  nodes->items[nodes->count++] = node;
}

static node_list read_nodes(workspace *space, uint32_t points) {
  const uint32_t chunk = STAGING_PARTICLES * sizeof(staging_slot) / sizeof(sensor_point);
  sensor_point *staged = (sensor_point *)space->staging;
  node_list nodes = {0};
  for (uint32_t first = 0; first < points; first += chunk) {
    const uint32_t count = MIN(points - first, chunk);
    workspace_read(space, staged, space->context.buffers.sensor_points + first, count * sizeof *staged);
    for (uint32_t k = 0; k < count; k++)
      if (staged[k].kind == POINT_OF_GAUGE) add_node(&nodes, &staged[k]);
  }
  return nodes;
}

static int compare_nodes(const void *one, const void *other) {
  const wire_node *a = one, *b = other;
  if (a->gauge != b->gauge) return a->gauge < b->gauge ? -1 : 1;
  return (a->height > b->height) - (a->height < b->height);
}

/* Replaces this rank's nodes with those of all ranks, in order. */
static void share_nodes(node_list *nodes) {
  const uint64_t first = comm_sum_before(nodes->count);
  uint64_t total = nodes->count;
  comm_sum(&total, 1);
  wire_node *all = heap_allocate(total, sizeof *all);
  for (size_t k = 0; k < nodes->count; k++) all[first + k] = nodes->items[k];
  comm_sum((uint64_t *)all, total * sizeof *all / sizeof(uint64_t));
  qsort(all, total, sizeof *all, compare_nodes);
  free(nodes->items);
  *nodes = (node_list){total, total, all};
}

typedef enum { IN_AIR, IN_WATER, IN_SOLID } medium;

static medium medium_of(const wire_node *node) {
  if (node->reading.solid > 0.5F) return IN_SOLID;
  return node->reading.liquid > 0.5F ? IN_WATER : IN_AIR;
}

/* From here on, heights are in spacings above the wire's foot. */
static double height_of(const wire_node *node) { return (node->height + 0.5) * GAUGE_POINT_SPACING; }

/* Between a node and the next, which is in another medium. */
static double boundary_above(const wire_node *node) {
  const wire_reading *below = &node[0].reading, *above = &node[1].reading;
  const bool is_of_solid = medium_of(node) == IN_SOLID || medium_of(node + 1) == IN_SOLID;
  const double share = is_of_solid ? (below->solid - 0.5) / ((double)below->solid - above->solid)
                                   : (below->liquid - 0.5) / ((double)below->liquid - above->liquid);
  return height_of(node) + share * (height_of(node + 1) - height_of(node));
}

/* What a walk up the wire has met. The core of a thick solid has no particles, so all that lies between two solids with
 * no water counts as solid. */
typedef struct {
  bool is_wet;
  double level;                   /* of the water so far, or of the bed */
  double water_top, piezometric;  /* of the last water: its top, and the level that its pressure there stands for */
  double solid_bottom, solid_top; /* of the solids above that; NAN if there are none */
  double roof;
} wire_walk;

static bool is_under_solid(const wire_walk *walk) {
  return walk->is_wet && walk->solid_bottom - walk->water_top < TOUCHING_GAP;
}

/* Under a hull, the water stands as high as it would in a well through it. */
static double level_so_far(const wire_walk *walk) {
  if (!is_under_solid(walk)) return walk->level;
  return walk->level + fmax(fmin(walk->piezometric, fmin(walk->solid_top, walk->roof)) - walk->water_top, 0);
}

static void pass_solid(wire_walk *walk, double bottom, double top) {
  if (isnan(walk->level)) walk->level = top;
  if (isnan(walk->solid_bottom)) walk->solid_bottom = bottom;
  walk->solid_top = top;
}

static void pass_water(wire_walk *walk, double bottom, double top, double piezometric) {
  const bool is_on_solid = bottom - walk->solid_top < TOUCHING_GAP;
  if (top - bottom < (is_on_solid ? THINNEST_FILM : THINNEST_JET)) return;
  if (isnan(walk->level) || (is_on_solid && !walk->is_wet))
    walk->level = top;
  else if (is_on_solid && is_under_solid(walk))
    walk->level += top - walk->water_top;
  else
    walk->level = level_so_far(walk) + (top - bottom) * (is_on_solid ? 1 : fmin((top - bottom) / THINNEST_JET - 1, 1));
  *walk = (wire_walk){true, walk->level, top, piezometric, NAN, NAN, walk->roof};
}

static double level_of(const gauge_site *site, double spacing, const wire_node *node, const wire_node *end) {
  wire_walk walk = {
      .level = NAN, .solid_bottom = NAN, .solid_top = NAN, .roof = (site->roof - site->foot[2]) / spacing};
  if (!site->has_moving_bed) pass_solid(&walk, 0, 0);
  for (double bottom = 0; node < end; node++) {
    if (node + 1 < end && medium_of(node + 1) == medium_of(node)) continue;
    const double top = node + 1 < end ? boundary_above(node) : height_of(node) + GAUGE_POINT_SPACING / 2;
    if (medium_of(node) == IN_SOLID) pass_solid(&walk, bottom, top);
    if (medium_of(node) == IN_WATER) pass_water(&walk, bottom, top, height_of(node) + node->reading.head / spacing);
    bottom = top;
  }
  return isnan(walk.level) ? site->bed : site->foot[2] + level_so_far(&walk) * spacing;
}

void gauge_levels_find(const simulation_case *setup, const gauge_site *sites, workspace *space, uint32_t points,
                       double *levels) {
  if (setup->gauge_count == 0) return;
  node_list nodes = read_nodes(space, points);
  share_nodes(&nodes);
  const wire_node *first = nodes.items;
  for (size_t g = 0; g < setup->gauge_count; g++) {
    const wire_node *end = first;
    while (end < nodes.items + nodes.count && end->gauge == g) end++;
    levels[g] = level_of(&sites[g], setup->model.deltap, first, end);
    first = end;
  }
  free(nodes.items);
}
