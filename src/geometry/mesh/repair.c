#include "geometry/mesh/repair.h"

#include "base/hash.h"
#include "base/heap.h"
#include "base/portable.h"
#include "base/vector.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* Equal keys form a group. Groups are numbered from 0 in the order of their first members, in linear time. Each
 * function returns a new array with every item's number, and sets `groups` to how many numbers there are. */
typedef struct {
  uint32_t words[3];
} group_key;

enum { LOOK_AHEAD = 16 }; /* keys whose slots are fetched early, as a large mesh's table is far beyond the cache */

static size_t slot_of(const group_key *key, size_t size) {
  return (hash_add(hash_add(0, (uint64_t)key->words[0] << 32 | key->words[1]), key->words[2]) >> 32) * size >> 32;
}

static size_t slots_for(size_t count) { return count + count / 2 + 1; }

/* What numbering `count` keys takes, with the keys themselves. */
static size_t groups_bytes(size_t count) {
  return count * sizeof(group_key) + (count + slots_for(count)) * sizeof(uint32_t);
}

/* Leaves each group's key at its number in `keys`. */
static uint32_t *groups_number_keeping_keys(group_key *keys, size_t count, size_t *groups) {
  const size_t size = slots_for(count);
  uint32_t *numbers = heap_allocate(count, sizeof *numbers);
  uint32_t *slots = heap_allocate(size, sizeof *slots); /* 1 + a group, whose key has moved to keys[group] */
  for (size_t k = 0; k < count; k++) numbers[k] = (uint32_t)slot_of(&keys[k], size);
  *groups = 0;
  for (size_t k = 0; k < count; k++) {
    if (k + LOOK_AHEAD < count) {
      __builtin_prefetch(&slots[numbers[k + LOOK_AHEAD]]);
      const uint32_t *soon = &slots[numbers[k + LOOK_AHEAD / 2]];
      for (int step = 0; step < 2 && soon + step < slots + size && soon[step]; step++)
        __builtin_prefetch(&keys[soon[step] - 1]);
    }
    const group_key key = keys[k];
    size_t slot = numbers[k];
    while (slots[slot] && memcmp(&keys[slots[slot] - 1], &key, sizeof key) != 0) slot = slot + 1 < size ? slot + 1 : 0;
    if (!slots[slot]) {
      keys[*groups] = key;
      slots[slot] = (uint32_t)++ * groups;
    }
    numbers[k] = slots[slot] - 1;
  }
  free(slots);
  return numbers;
}

/* Frees `keys`. */
static uint32_t *groups_number(group_key *keys, size_t count, size_t *groups) {
  uint32_t *numbers = groups_number_keeping_keys(keys, count, groups);
  free(keys);
  return numbers;
}

static uint32_t root_of(uint32_t *parents, uint32_t node) {
  for (; parents[node] != node; node = parents[node]) parents[node] = parents[parents[node]];
  return node;
}

/* Union-find: pair p joins the nodes ends[2p] and ends[2p + 1], and a chain of pairs is a group. */
static uint32_t *groups_join_pairs(const uint32_t *ends, size_t pairs, size_t nodes, size_t *groups) {
  uint32_t *parents = heap_allocate(nodes, sizeof *parents);
  for (uint32_t n = 0; n < nodes; n++) parents[n] = n;
  for (size_t p = 0; p < pairs; p++) {
    const uint32_t one = root_of(parents, ends[2 * p]), other = root_of(parents, ends[2 * p + 1]);
    parents[one] = other;
  }
  group_key *roots = heap_allocate(pairs, sizeof *roots);
  for (size_t p = 0; p < pairs; p++) roots[p].words[0] = root_of(parents, ends[2 * p]);
  free(parents);
  return groups_number(roots, pairs, groups);
}

enum { LARGE_FACETS = 100000 };
static const double CRACK_WIDTH = 1e-3; /* as a fraction of the mesh's size: rims this near are closed together */

static void facet_normal(const indexed_mesh *mesh, const mesh_facet *facet, double normal[3]) {
  const uint32_t *at = facet->corners;
  triangle_normal(mesh->vertices[at[0]], mesh->vertices[at[1]], mesh->vertices[at[2]], normal);
}

static void flip(mesh_facet *facet) {
  *facet = (mesh_facet){{facet->corners[0], facet->corners[2], facet->corners[1]}, facet->body};
}

static size_t bytes_of(const indexed_mesh *mesh) {
  return mesh->vertex_count * sizeof *mesh->vertices + mesh->facet_count * sizeof *mesh->facets;
}

/* The corners become their own keys, where they lie. */
static group_key *take_corners(triangle_mesh *file) {
  _Static_assert(sizeof(group_key) == sizeof(float[3]), "a key takes the place of a corner");
  group_key *keys = (void *)file->corners;
  for (size_t c = 0; c < 3 * file->count; c++) {
    float corner[3];
    memcpy(corner, &keys[c], sizeof corner);
    for (int a = 0; a < 3; a++) corner[a] += 0.0F; /* -0 is 0 */
    memcpy(&keys[c], corner, sizeof corner);
  }
  *file = (triangle_mesh){0};
  return keys;
}

indexed_mesh mesh_index(triangle_mesh *file, memory_use *use) {
  const size_t corners = 3 * file->count;
  indexed_mesh mesh = {.facet_count = file->count, .body_count = 1};
  memcpy(mesh.origin, file->origin, sizeof mesh.origin);
  group_key *keys = take_corners(file);
  uint32_t *vertex = groups_number_keeping_keys(keys, corners, &mesh.vertex_count);
  keys = heap_resize(keys, mesh.vertex_count, sizeof *keys);
  mesh.facets = heap_allocate(mesh.facet_count, sizeof *mesh.facets);
  for (size_t c = 0; c < corners; c++) mesh.facets[c / 3].corners[c % 3] = vertex[c];
  free(vertex);
  mesh.vertices = heap_allocate(mesh.vertex_count, sizeof *mesh.vertices);
  for (size_t v = 0; v < mesh.vertex_count; v++)
    for (int a = 0; a < 3; a++) mesh.vertices[v][a] = bits_float(keys[v].words[a]);
  free(keys);
  memory_count_scratch(use, groups_bytes(corners));
  memory_count_block(use, bytes_of(&mesh));
  memory_count_scratch(use, mesh.vertex_count * sizeof *keys);
  return mesh;
}

indexed_mesh indexed_mesh_copy(const indexed_mesh *mesh, memory_use *use) {
  indexed_mesh copy = *mesh;
  copy.vertices = heap_allocate(mesh->vertex_count, sizeof *copy.vertices);
  copy.facets = heap_allocate(mesh->facet_count, sizeof *copy.facets);
  memcpy(copy.vertices, mesh->vertices, mesh->vertex_count * sizeof *copy.vertices);
  memcpy(copy.facets, mesh->facets, mesh->facet_count * sizeof *copy.facets);
  memory_count_block(use, bytes_of(mesh));
  return copy;
}

void indexed_mesh_release(indexed_mesh *mesh) {
  free(mesh->vertices);
  free(mesh->facets);
  *mesh = (indexed_mesh){0};
}

/* Keeps one of each facet. Returns which of those were given as often one way round as the other. */
static bool *drop_duplicates(indexed_mesh *mesh) {
  group_key *keys = heap_allocate(mesh->facet_count, sizeof *keys);
  for (size_t f = 0; f < mesh->facet_count; f++) {
    const uint32_t *at = mesh->facets[f].corners;
    const uint32_t low = MIN(at[0], MIN(at[1], at[2])), high = MAX(at[0], MAX(at[1], at[2]));
    keys[f] = (group_key){{low, at[0] ^ at[1] ^ at[2] ^ low ^ high, high}};
  }
  size_t distinct, kept = 0;
  uint32_t *group = groups_number(keys, mesh->facet_count, &distinct);
  int32_t *balance = heap_allocate(distinct, sizeof *balance);
  for (size_t f = 0; f < mesh->facet_count; f++) {
    mesh_facet facet = mesh->facets[f];
    const uint32_t *at = facet.corners;
    const bool ascends = (at[0] < at[1]) + (at[1] < at[2]) + (at[2] < at[0]) == 2;
    balance[group[f]] += ascends ? 1 : -1;
    if (!ascends) flip(&facet);
    mesh->facets[group[f]] = facet;
  }
  bool *is_two_sided = heap_allocate(distinct, sizeof *is_two_sided);
  for (size_t f = 0; f < distinct; f++) {
    const uint32_t *at = mesh->facets[f].corners;
    if (at[0] == at[1] || at[1] == at[2] || at[2] == at[0]) continue;
    if (balance[f] < 0) flip(&mesh->facets[f]);
    is_two_sided[kept] = balance[f] == 0;
    mesh->facets[kept++] = mesh->facets[f];
  }
  mesh->facet_count = kept;
  free(group), free(balance);
  return is_two_sided;
}

/* Side s of the mesh runs from corner s % 3 of facet s / 3 to the next. */
static uint32_t side_end(const indexed_mesh *mesh, size_t side, int end) {
  return mesh->facets[side / 3].corners[(side + (size_t)end) % 3];
}

static int side_direction(const indexed_mesh *mesh, size_t side) {
  return side_end(mesh, side, 0) < side_end(mesh, side, 1) ? 1 : -1;
}

static uint32_t *number_edges(const indexed_mesh *mesh, size_t *count) {
  if (mesh->facet_count > LARGE_FACETS) malloc_trim(0); /* or earlier scratch would stay resident through this peak */
  group_key *keys = heap_allocate(3 * mesh->facet_count, sizeof *keys);
  for (size_t s = 0; s < 3 * mesh->facet_count; s++) {
    const uint32_t from = side_end(mesh, s, 0), to = side_end(mesh, s, 1);
    keys[s] = (group_key){{MIN(from, to), MAX(from, to)}};
  }
  return groups_number(keys, 3 * mesh->facet_count, count);
}

typedef struct {
  uint32_t uses, sides; /* the second is the exclusive or of the sides' numbers, so that one of two gives the other */
} edge_use;

/* A patch is the facets that are joined by edges which exactly two of them share. */
typedef struct {
  indexed_mesh *mesh;
  const bool *is_two_sided;
  uint32_t *edge_of_side, *members;
  edge_use *edges;
  int8_t *orientation; /* by facet: 0 until it is reached, then 1 to stay, or -1 to be flipped */
  bool has_holes;
} patch_search;

enum { DROPPED = -1 };

/* Orients the patch of facet `first` consistently, and returns six times its volume about `middle`. A closed patch
 * becomes a body, with the volume's sign in its number's lowest bit. */
static double orient_patch(patch_search *search, uint32_t first, const double middle[3]) {
  indexed_mesh *mesh = search->mesh;
  size_t count = 1;
  double vote = 0, volume = 0;
  bool is_closed = true, branches = false, is_two_sided = true;
  search->members[0] = first, search->orientation[first] = 1;
  for (size_t m = 0; m < count; m++) {
    const uint32_t facet = search->members[m];
    double normal[3], arm[3];
    facet_normal(mesh, &mesh->facets[facet], normal);
    vector_between(middle, mesh->vertices[mesh->facets[facet].corners[0]], arm);
    mesh->area += vector_length(normal) / 2;
    volume += search->orientation[facet] * vector_dot(arm, normal);
    if (!search->is_two_sided[facet]) vote += search->orientation[facet] * vector_length(normal), is_two_sided = false;
    for (uint32_t side = 3 * facet; side < 3 * facet + 3; side++) {
      const edge_use edge = search->edges[search->edge_of_side[side]];
      const uint32_t other = edge.sides ^ side;
      is_closed &= edge.uses == 2, branches |= edge.uses > 2;
      if (edge.uses != 2) continue;
      const int orientation = -search->orientation[facet] * side_direction(mesh, side) * side_direction(mesh, other);
      is_closed &= search->orientation[other / 3] != -orientation; /* or else the patch has only one side */
      if (search->orientation[other / 3]) continue;
      search->orientation[other / 3] = (int8_t)orientation;
      search->members[count++] = other / 3;
    }
  }
  const int sign = (vote != 0 ? vote : volume) < 0 ? -1 : 1;
  search->has_holes |= !is_closed;
  const bool is_partition = is_two_sided && branches;
  const uint32_t body = is_closed ? 2 * (uint32_t)mesh->body_count++ + (sign * volume < 0) : 0;
  for (size_t m = 0; m < count; m++) {
    search->orientation[search->members[m]] = (int8_t)(search->orientation[search->members[m]] * sign);
    mesh->facets[search->members[m]].body = is_partition ? (uint32_t)DROPPED : body;
  }
  return is_partition ? 0 : sign * volume;
}

/* Returns whether any patch is open. */
static bool orient(indexed_mesh *mesh, const double middle[3]) {
  bool *is_two_sided = drop_duplicates(mesh);
  size_t edge_count, kept = 0;
  patch_search search = {.mesh = mesh,
                         .is_two_sided = is_two_sided,
                         .edge_of_side = number_edges(mesh, &edge_count),
                         .members = heap_allocate(mesh->facet_count, sizeof(uint32_t)),
                         .orientation = heap_allocate(mesh->facet_count, sizeof(int8_t))};
  search.edges = heap_allocate(edge_count, sizeof(edge_use));
  for (uint32_t s = 0; s < 3 * mesh->facet_count; s++) {
    search.edges[search.edge_of_side[s]].uses++;
    search.edges[search.edge_of_side[s]].sides ^= s;
  }
  double volume = 0;
  for (uint32_t f = 0; f < mesh->facet_count; f++)
    if (!search.orientation[f]) volume += orient_patch(&search, f, middle);
  const bool is_inside_out = volume < 0;
  for (size_t f = 0; f < mesh->facet_count; f++) {
    mesh_facet facet = mesh->facets[f];
    if (facet.body == (uint32_t)DROPPED) continue;
    if ((search.orientation[f] < 0) != is_inside_out) flip(&facet);
    facet.body = (facet.body & 1) != is_inside_out ? facet.body / 2 : 0;
    mesh->facets[kept++] = facet;
  }
  mesh->facet_count = kept;
  free(is_two_sided), free(search.edge_of_side), free(search.members), free(search.edges), free(search.orientation);
  return search.has_holes;
}

/* Appends a facet for each side that no other cancels, with its two corners reversed and the third still to be set. */
static void add_rim_facets(indexed_mesh *mesh) {
  const size_t sides = 3 * mesh->facet_count;
  size_t edge_count, open = 0;
  uint32_t *edge = number_edges(mesh, &edge_count);
  int32_t *balance = heap_allocate(edge_count, sizeof *balance);
  for (size_t s = 0; s < sides; s++) balance[edge[s]] += side_direction(mesh, s);
  for (size_t e = 0; e < edge_count; e++) open += (size_t)abs(balance[e]);
  mesh->facets = heap_resize(mesh->facets, mesh->facet_count + open, sizeof *mesh->facets);
  for (size_t s = 0; s < sides; s++) {
    if (balance[edge[s]] * side_direction(mesh, s) <= 0) continue;
    balance[edge[s]] -= side_direction(mesh, s);
    mesh->facets[mesh->facet_count++] = (mesh_facet){.corners = {side_end(mesh, s, 1), side_end(mesh, s, 0)}};
  }
  free(edge), free(balance);
}

/* Numbers the holes: rim facets belong together if their corners meet, or nearly. */
static uint32_t *number_holes(const indexed_mesh *mesh, const mesh_facet *rim, size_t count, double width,
                              size_t *holes) {
  group_key *keys = heap_allocate(2 * count, sizeof *keys);
  for (size_t c = 0; c < 2 * count; c++)
    for (int a = 0; a < 3; a++) { /* the odd offset keeps round coordinates away from the cells' faces */
      const double cell = (mesh->vertices[rim[c / 2].corners[c % 2]][a] - mesh->vertices[0][a]) / width + M_1_PI;
      keys[c].words[a] = (uint32_t)(int32_t)floor(cell);
    }
  size_t cells;
  uint32_t *cell = groups_number(keys, 2 * count, &cells);
  uint32_t *hole = groups_join_pairs(cell, count, cells, holes);
  free(cell);
  return hole;
}

/* Returns the bytes of scratch that it took. */
static size_t close_holes(indexed_mesh *mesh, double size) {
  const size_t first = mesh->facet_count;
  add_rim_facets(mesh);
  mesh_facet *rim = mesh->facets + first;
  const size_t count = mesh->facet_count - first;
  size_t holes;
  uint32_t *hole = number_holes(mesh, rim, count, CRACK_WIDTH * size, &holes);
  struct {
    double corners[3], normal[3], weight;
  } *sums = heap_allocate(holes, sizeof *sums);
  for (size_t r = 0; r < count; r++) {
    double normal[3];
    facet_normal(mesh, &rim[r], normal); /* a rim is closed, so any third corner gives the same sum */
    /* Uneven, or the gaps that cracks leave between fans would lie on planes of symmetry, among whole rows of sites. */
    const double weight = 0.5 + hash_uniform(hash_add(0, r));
    for (int a = 0; a < 3; a++) {
      sums[hole[r]].normal[a] += normal[a];
      sums[hole[r]].corners[a] += weight * mesh->vertices[rim[r].corners[0]][a];
    }
    sums[hole[r]].weight += weight;
    rim[r].corners[2] = (uint32_t)mesh->vertex_count + hole[r];
  }
  mesh->vertices = heap_resize(mesh->vertices, mesh->vertex_count + holes, sizeof *mesh->vertices);
  for (size_t h = 0; h < holes; h++, mesh->vertex_count++) {
    for (int a = 0; a < 3; a++) mesh->vertices[mesh->vertex_count][a] = sums[h].corners[a] / sums[h].weight;
    mesh->hole_area += vector_length(sums[h].normal) / 2;
  }
  free(hole), free(sums);
  return MAX(groups_bytes(2 * count), count * sizeof *hole + holes * sizeof *sums);
}

void mesh_repair(indexed_mesh *mesh, memory_use *use) {
  double low[3], high[3], diagonal[3], middle[3];
  bounds_clear(low, high);
  for (size_t v = 0; v < mesh->vertex_count; v++) bounds_add(low, high, mesh->vertices[v]);
  for (int a = 0; a < 3; a++) diagonal[a] = high[a] - low[a], middle[a] = (low[a] + high[a]) / 2;
  const size_t bytes_before = bytes_of(mesh);
  const bool has_holes = orient(mesh, middle);
  memory_count_scratch(use, groups_bytes(3 * mesh->facet_count)); /* numbering the edges takes the most */
  const size_t scratch = has_holes ? close_holes(mesh, vector_length(diagonal)) : 0;
  mesh->facets = heap_resize(mesh->facets, mesh->facet_count, sizeof *mesh->facets);
  memory_count_free(use, bytes_before);
  memory_count_block(use, bytes_of(mesh));
  memory_count_scratch(use, scratch);
}
