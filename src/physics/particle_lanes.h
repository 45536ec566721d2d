/* One particle per lane, field by field as in a record. */
#pragma once

#include "base/simd/lanes.h"
#include "physics/constants.h"

typedef struct {
  lane_bits position[3];
  lanes pressure_term;
  lanes velocity[3];
  lanes density_deviation;
} particle_lanes;

enum { PRESSURE_TAG_BITS = 15, NO_SLIP_TAG = 3, FREE_SLIP_TAG = 5 };

SHARED_INLINE lane_mask particle_is_wall(const particle_lanes *item) {
  return lanes_odd(lanes_bits(item->pressure_term));
}

/* Whether the tag has all of these bits. */
SHARED_INLINE lane_mask particle_has_tag(const particle_lanes *item, uint32_t tag) {
  return lanes_same(lanes_bits(item->pressure_term) & tag, lanes_splat_bits(tag));
}

SHARED_INLINE lane_bits particle_fluid(const physics_constants *constants, const particle_lanes *item) {
  const lane_bits tag = lanes_bits(item->pressure_term), if_wall = 0U - (tag & 1);
  return (tag >> 1 & 7 & ~if_wall) | (constants->wall_fluid & if_wall);
}

/* The particle's entry in a table of the fluids. */
SHARED_INLINE lanes particle_property(const physics_constants *constants, unsigned terms, const particle_lanes *item,
                                      const fluid_table table) {
  return terms & TERM_FLUIDS ? lanes_pick(table, particle_fluid(constants, item)) : lanes_splat(table[0]);
}

/* Keeps the tag. The offset keeps a zero pressure with a tag from being a denormal, which some processors trap on. */
SHARED_INLINE void particle_set_pressure_term(particle_lanes *item, lanes term) {
  const uint32_t tag = PRESSURE_TAG_BITS;
  item->pressure_term = lanes_from_bits((lanes_bits(term + 1e-15F) & ~tag) | (lanes_bits(item->pressure_term) & tag));
}
