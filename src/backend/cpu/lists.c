#include "backend/cpu/lists.h"

entry_vector lists_bit_places[256];

void lists_fill_bit_places(void) {
  for (unsigned bits = 0; bits < 256; bits++)
    for (unsigned place = 0, found = 0; place < GROUP_ENTRIES; place++)
      if (bits >> place & 1) lists_bit_places[bits][found++] = (uint16_t)place;
}
