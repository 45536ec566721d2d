/* The table of materials. A particle carries a tag, which is the number of its row.
 *
 * A case fills only the rows that it uses. Walls take the odd rows and fluids the even ones, so that the test for a
 * wall, which every pair makes, needs no look-up. */
#pragma once

#include "base/portable.h"
#include "base/status.h"

/* The tag takes the lowest bits of a record's pressure term, so each further bit costs one of its 24. */
enum { TAG_BITS = 4, MAX_MATERIALS = 1 << TAG_BITS, TAG_MASK = MAX_MATERIALS - 1, TAG_WALL = 1 };

typedef enum { WALL_PARTIAL_SLIP, WALL_NO_SLIP, WALL_FREE_SLIP } wall_condition;

typedef struct {
  bool is_wall;
  int fluid;                /* of a fluid: its number in the model */
  wall_condition condition; /* of a wall */
  bool moves;               /* a wall that belongs to a body */
} material;

/* A bit for each tag. */
typedef uint32_t material_set;

typedef struct {
  material rows[MAX_MATERIALS];
  material_set used;
} material_table;

SHARED_INLINE bool material_set_has(material_set set, uint32_t tag) { return set >> tag & 1; }

/* Gives the material a row, unless an equal one has one. Fails if the table is full. */
spume_status materials_add(material_table *table, material added);

/* The tag of an equal material, or MAX_MATERIALS if there is none. */
uint32_t materials_find(const material_table *table, material wanted);

material_set materials_with_condition(const material_table *table, wall_condition condition);
material_set materials_moving(const material_table *table);
