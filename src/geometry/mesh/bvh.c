/* Node n has the children 2n and 2n + 1, which hold the first and the second half of its facets. */
#include "geometry/mesh/bvh.h"

#include "base/hash.h"
#include "base/heap.h"
#include "base/vector.h"

#include <stdbool.h>
#include <stdlib.h>

enum { LEAF_FACETS = 8 };

/* Rounded outwards. */
struct bvh_node {
  float low[3], high[3];
};

typedef struct {
  float middle[3];
  mesh_facet facet;
} facet_centroid;

/* Puts the lower half along `axis` first, by Hoare's selection. */
static void split_in_half(facet_centroid *items, size_t count, int axis) {
  const int64_t half = (int64_t)count / 2;
  for (int64_t low = 0, high = (int64_t)count - 1; low < high;) {
    const float pivot =
        items[low + (int64_t)(hash_add((uint64_t)low, (uint64_t)high) % (uint64_t)(high - low))].middle[axis];
    int64_t up = low, down = high;
    while (up <= down) {
      while (items[up].middle[axis] < pivot) up++;
      while (items[down].middle[axis] > pivot) down--;
      if (up > down) break;
      const facet_centroid held = items[up];
      items[up++] = items[down];
      items[down--] = held;
    }
    if (down < half) low = up;
    if (up > half) high = down;
  }
}

static int widest_axis(const facet_centroid *items, size_t count) {
  bvh_box box;
  bounds_clear(box.low, box.high);
  for (const facet_centroid *item = items; item < items + count; item += 1 + count / 256)
    bounds_add(box.low, box.high, (double[]){item->middle[0], item->middle[1], item->middle[2]});
  int widest = 0;
  for (int a = 1; a < 3; a++)
    if (box.high[a] - box.low[a] > box.high[widest] - box.low[widest]) widest = a;
  return widest;
}

static bvh_box build(const indexed_mesh *mesh, bvh_node *tree, size_t node, facet_centroid *items, size_t count) {
  bvh_box box;
  bounds_clear(box.low, box.high);
  if (count <= LEAF_FACETS) {
    for (size_t c = 0; c < 3 * count; c++)
      bounds_add(box.low, box.high, mesh->vertices[items[c / 3].facet.corners[c % 3]]);
  } else {
    split_in_half(items, count, widest_axis(items, count));
    box = build(mesh, tree, 2 * node, items, count / 2);
    const bvh_box second = build(mesh, tree, 2 * node + 1, items + count / 2, count - count / 2);
    bounds_add(box.low, box.high, second.low);
    bounds_add(box.low, box.high, second.high);
  }
  for (int a = 0; a < 3; a++) {
    tree[node].low[a] = nextafterf((float)box.low[a], -INFINITY);
    tree[node].high[a] = nextafterf((float)box.high[a], INFINITY);
  }
  return box;
}

size_t bvh_bytes(const indexed_mesh *mesh) {
  size_t leaves = 1;
  while (leaves * LEAF_FACETS < mesh->facet_count) leaves *= 2;
  return 2 * leaves * sizeof(bvh_node);
}

bvh_node *bvh_make(indexed_mesh *mesh, memory_use *use) {
  facet_centroid *items = heap_allocate(mesh->facet_count, sizeof *items);
  for (size_t f = 0; f < mesh->facet_count; f++) {
    const uint32_t *at = mesh->facets[f].corners;
    items[f].facet = mesh->facets[f];
    for (int a = 0; a < 3; a++)
      items[f].middle[a] = (float)(mesh->vertices[at[0]][a] + mesh->vertices[at[1]][a] + mesh->vertices[at[2]][a]);
  }
  bvh_node *tree = heap_allocate(1, bvh_bytes(mesh));
  build(mesh, tree, 1, items, mesh->facet_count);
  for (size_t f = 0; f < mesh->facet_count; f++) mesh->facets[f] = items[f].facet;
  free(items);
  memory_count_block(use, bvh_bytes(mesh));
  memory_count_scratch(use, mesh->facet_count * sizeof *items);
  return tree;
}

typedef struct {
  const indexed_mesh *mesh;
  const bvh_node *tree;
  const bvh_box *box;
  facet_visitor *visit;
  void *context;
} bvh_search;

static bool touch(const bvh_box *one, const bvh_box *other) {
  for (int a = 0; a < 3; a++)
    if (one->low[a] > other->high[a] || one->high[a] < other->low[a]) return false;
  return true;
}

static void descend(const bvh_search *search, size_t node, const mesh_facet *facets, size_t count) {
  const bvh_node *own = &search->tree[node];
  for (int a = 0; a < 3; a++)
    if (own->low[a] > search->box->high[a] || own->high[a] < search->box->low[a]) return;
  if (count > LEAF_FACETS) {
    descend(search, 2 * node, facets, count / 2);
    descend(search, 2 * node + 1, facets + count / 2, count - count / 2);
    return;
  }
  for (const mesh_facet *facet = facets; facet < facets + count; facet++) {
    const double *corners[3];
    bvh_box bounds;
    bounds_clear(bounds.low, bounds.high);
    for (int c = 0; c < 3; c++)
      bounds_add(bounds.low, bounds.high, corners[c] = search->mesh->vertices[facet->corners[c]]);
    if (touch(&bounds, search->box)) search->visit(search->context, corners, facet->body);
  }
}

void bvh_visit(const indexed_mesh *mesh, const bvh_node *tree, const bvh_box *box, facet_visitor *visit,
               void *context) {
  descend(&(bvh_search){mesh, tree, box, visit, context}, 1, mesh->facets, mesh->facet_count);
}
