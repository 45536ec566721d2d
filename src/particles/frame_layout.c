#include "particles/frame_layout.h"

#include "base/heap.h"

#include <math.h>
#include <string.h>

#define ARRAY_ROW(BIT, key, name, member, type, shape)                                                                 \
  {BIT, {name, (type)0.5 != 0, sizeof(type), sizeof(type shape), offsetof(frame_chunk, member)}},

static const struct {
  unsigned bit;
  frame_array array;
} ARRAYS[] = {FRAME_ARRAYS(ARRAY_ROW, ARRAY_ROW)};

#define FIELD_ROW(NAME, member, type, terms, sharing, name, ...)                                                       \
  {FIELD_##NAME, name, offsetof(particle, member), sizeof(type)},

static const struct {
  field_id id;
  const char *name;
  size_t offset, bytes; /* in a particle */
} FIELDS[] = {CONSERVED_FIELDS(FIELD_ROW)};

_Static_assert(COUNT_OF(ARRAYS) + COUNT_OF(FIELDS) <= MAX_FRAME_ARRAYS, "a layout holds all arrays");

static bool is_in_frames(field_set fields, size_t row) {
  return FIELDS[row].name && field_set_has(fields, FIELDS[row].id);
}

size_t frame_field_bytes(field_set fields) {
  size_t bytes = 0;
  for (size_t k = 0; k < COUNT_OF(FIELDS); k++)
    if (is_in_frames(fields, k)) bytes += FIELDS[k].bytes;
  return bytes;
}

frame_chunk *frame_chunk_make(field_set fields) {
  frame_chunk *chunk = heap_allocate(1, sizeof *chunk + FRAME_CHUNK * frame_field_bytes(fields));
  chunk->fields = fields;
  return chunk;
}

void frame_chunk_fill_fields(frame_chunk *chunk, const particle *batch, size_t count) {
  char *array = (char *)chunk->field_values;
  for (size_t k = 0; k < COUNT_OF(FIELDS); k++) {
    if (!is_in_frames(chunk->fields, k)) continue;
    const size_t bytes = FIELDS[k].bytes;
    for (size_t n = 0; n < count; n++) memcpy(array + n * bytes, (const char *)&batch[n] + FIELDS[k].offset, bytes);
    array += FRAME_CHUNK * bytes;
  }
}

frame_layout frame_layout_make(unsigned bits, field_set fields) {
  frame_layout layout = {0};
  for (size_t k = 0; k < COUNT_OF(ARRAYS); k++)
    if (bits & ARRAYS[k].bit) layout.arrays[layout.count++] = ARRAYS[k].array;
  size_t offset = offsetof(frame_chunk, field_values);
  for (size_t k = 0; k < COUNT_OF(FIELDS); k++) {
    if (!is_in_frames(fields, k)) continue;
    layout.arrays[layout.count++] = (frame_array){FIELDS[k].name, true, sizeof(float), FIELDS[k].bytes, offset};
    offset += FRAME_CHUNK * FIELDS[k].bytes;
  }
  return layout;
}

bool frame_needs_wide_points(const double domain_min[3], const double domain_max[3], double deltap) {
  float farthest = 0;
  for (int a = 0; a < 3; a++) farthest = fmaxf(farthest, (float)fmax(fabs(domain_min[a]), fabs(domain_max[a])));
  return !(nextafterf(farthest, INFINITY) - farthest <= deltap / 1000);
}

uint64_t frame_bytes_per_particle(const frame_layout *layout, bool wide_points) {
  const uint64_t cell = 2 * sizeof(int64_t) + sizeof(uint8_t); /* connectivity, offset, cell type */
  uint64_t bytes = cell + 3 * (wide_points ? sizeof(double) : sizeof(float));
  for (size_t k = 0; k < layout->count; k++) bytes += layout->arrays[k].bytes;
  return bytes;
}
