#include "particles/materials.h"

_Static_assert(MAX_MATERIALS <= 8 * sizeof(material_set), "a bit for each material");

static bool are_equal(material a, material b) {
  return a.is_wall == b.is_wall && a.fluid == b.fluid && a.condition == b.condition && a.moves == b.moves;
}

uint32_t materials_find(const material_table *table, material wanted) {
  uint32_t tag = 0;
  while (tag < MAX_MATERIALS && !(material_set_has(table->used, tag) && are_equal(table->rows[tag], wanted))) tag++;
  return tag;
}

spume_status materials_add(material_table *table, material added) {
  if (materials_find(table, added) < MAX_MATERIALS) return SPUME_OK;
  for (uint32_t tag = added.is_wall ? TAG_WALL : 0; tag < MAX_MATERIALS; tag += 2) {
    if (material_set_has(table->used, tag)) continue;
    table->rows[tag] = added;
    table->used |= 1U << tag;
    return SPUME_OK;
  }
  return status_fail(SPUME_BAD_INPUT, "the case has more than %d kinds of %s. Give some of them the same properties.",
                     MAX_MATERIALS / 2, added.is_wall ? "wall" : "fluid");
}

material_set materials_with_condition(const material_table *table, wall_condition condition) {
  material_set set = 0;
  for (uint32_t tag = TAG_WALL; tag < MAX_MATERIALS; tag += 2)
    if (material_set_has(table->used, tag) && table->rows[tag].condition == condition) set |= 1U << tag;
  return set;
}

material_set materials_moving(const material_table *table) {
  material_set set = 0;
  for (uint32_t tag = TAG_WALL; tag < MAX_MATERIALS; tag += 2)
    if (material_set_has(table->used, tag) && table->rows[tag].moves) set |= 1U << tag;
  return set;
}
