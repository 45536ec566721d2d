/* A particle's fields to and from the 4-byte words of a message. */
#pragma once

#include "kernels/context.h"

typedef uint32_t __attribute__((may_alias)) message_word;

/* For each field, a bit for each of its words that travels. */
typedef struct {
  uint8_t of[FIELD_COUNT];
} word_masks;

/* `length` is a constant, so a whole field is one block move. */
SHARED_INLINE message_word *words_copy_field(message_word *field, uint32_t length, uint32_t mask, bool packs,
                                             message_word *message) {
  if (mask == (1U << length) - 1) {
    UNROLLED
    for (uint32_t word = 0; word < length; word++)
      *(packs ? &message[word] : &field[word]) = (packs ? field : message)[word];
    return message + length;
  }
  UNROLLED
  for (uint32_t word = 0; word < length; word++) {
    if (!(mask >> word & 1)) continue;
    *(packs ? message : &field[word]) = packs ? field[word] : *message;
    message++;
  }
  return message;
}

/* From the particle to the message if it `packs`, or else back. */
SHARED_INLINE void words_copy(const kernel_context *context, const word_masks *masks, uint32_t index, bool packs,
                              message_word *message) {
  // NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define COPY_WORDS(NAME, member, type, ...)                                                                            \
  if (sizeof(type) % sizeof(message_word) == 0 && masks->of[FIELD_##NAME])                                             \
    message = words_copy_field((message_word *)(void *)&context->buffers.member[index],                                \
                               sizeof(type) / sizeof(message_word), masks->of[FIELD_##NAME], packs, message);
  // NOLINTEND(bugprone-macro-parentheses)
  PARTICLE_FIELDS(COPY_WORDS)
}
