/* Which words of a particle travel. */
#pragma once

#include "kernels/table.h"

typedef struct {
  word_masks kinds[HALO_KINDS];
} halo_words;

/* All the words of `fields`. */
word_masks words_of_fields(field_set fields);
uint32_t words_count(const word_masks *masks);

/* Those of a field that neighbours read, and that can change while a particle of this kind stays in a halo. */
uint8_t words_that_change(term_set terms, field_id field, int kind);

/* Those that a pass changes, with the constraints that follow it. */
halo_words words_changed_by(const pass_declaration *pass, term_set terms);
