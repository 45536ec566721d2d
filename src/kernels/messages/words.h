/* A particle's fields to and from the 4-byte words of a message. */
#pragma once

#include "kernels/context.h"

typedef uint32_t __attribute__((may_alias)) message_word;

/* For each field, a bit for each of its words that travels. */
typedef struct {
  uint8_t of[FIELD_COUNT];
} word_masks;

/* `bytes` is a constant, so a whole field is one block move. */
SHARED_INLINE message_word *words_copy_field(void *element, uint32_t bytes, uint32_t mask, bool packs,
                                             message_word *message) {
  message_word *field = (message_word *)element;
  const uint32_t length = bytes / sizeof *field;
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
#define COPY_WORDS(NAME, member, type, ...)                                                                            \
  if (masks->of[FIELD_##NAME])                                                                                         \
    message = words_copy_field(&context->buffers.member[index], sizeof(type), masks->of[FIELD_##NAME], packs, message);
  PARTICLE_FIELDS(COPY_WORDS)
}
