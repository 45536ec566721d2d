/* Host memory for bookkeeping. Running out of it ends the process with SPUME_DOES_NOT_FIT, and the launcher then
 * ends the other ranks. Particle buffers come from the memory plan instead, and fail with a status. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Zeroed, and never NULL. Release with free(). */
void *heap_allocate(size_t count, size_t size) __attribute__((returns_nonnull));

/* As realloc(), and never NULL. */
void *heap_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));

/* A new string. */
char *heap_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* NULL for NULL. */
char *heap_copy_text(const char *text);

/* `block`, grown if need be to hold `count` items. Growing by half keeps appending quick, and a large list lean. */
static inline void *heap_reserve(void *block, size_t *capacity, size_t count, size_t size) {
  if (count <= *capacity) return block;
  *capacity = count > *capacity + *capacity / 2 + 4 ? count : *capacity + *capacity / 2 + 4;
  return heap_resize(block, *capacity, size);
}

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Counts large blocks of host memory, from which the plan gives a peak that is the same on any machine. */
typedef struct {
  uint64_t held, peak; /* bytes */
} memory_use;

/* A block that is allocated and freed again. */
static inline void memory_count_scratch(memory_use *use, uint64_t bytes) {
  if (use->held + bytes > use->peak) use->peak = use->held + bytes;
}

static inline void memory_count_block(memory_use *use, uint64_t bytes) {
  memory_count_scratch(use, bytes);
  use->held += bytes;
}

static inline void memory_count_free(memory_use *use, uint64_t bytes) { use->held -= bytes; }
