/* Particles as the formulas see them, one to a lane. */
#pragma once

#include "base/simd/tensor.h"
#include "particles/particle.h"
#include "physics/constants.h"

/* Member by member as in a record. */
typedef struct {
  lane_bits position[3];
  lanes pressure_term;
  lanes velocity[3];
  lanes density_deviation;
} record_lanes;

/* Member by member as in a flow_auxiliary. */
typedef struct {
  lanes gradient[3], viscosity, mirror_velocity[3], is_surface;
} flow_lanes;

/* What the terms know of a particle beside its position and velocity. An auxiliary value is undefined, and may be NaN,
 * for a particle or a case that does not have it: select it with a mask, and never multiply it by zero. */
typedef struct {
  lanes pressure_term, density_deviation;
  lane_bits tag;
  lane_mask is_wall;
  lanes rest_density, sound_speed; /* relative to the densest fluid's */
  flow_lanes flow;
  tensor stress, half_correction;
} particle_view;

SHARED_INLINE lane_bits tag_of(lanes pressure_term) { return lanes_bits(pressure_term) & (uint32_t)TAG_MASK; }

SHARED_INLINE lane_mask tag_is_wall(lanes pressure_term) { return lanes_odd(lanes_bits(pressure_term)); }

SHARED_INLINE lane_mask material_is_in(material_set set, lane_bits tag) {
  return lanes_odd(lanes_splat_bits(set) >> tag);
}

/* With one fluid, all materials have the same properties. */
SHARED_INLINE lanes material_property(sph_context sph, const material_column column, lane_bits tag) {
  return sph.terms & TERM_MULTIPHASE ? lanes_pick(column, MAX_MATERIALS, tag) : lanes_splat(column[0]);
}

/* Keeps the tag. The offset keeps a zero pressure with a tag from being a denormal, which some processors trap on. */
SHARED_INLINE void record_set_pressure_term(record_lanes *item, lanes term) {
  item->pressure_term =
      lanes_from_bits((lanes_bits(term + 1e-15F) & ~(uint32_t)TAG_MASK) | tag_of(item->pressure_term));
}

SHARED_INLINE lane_mask tag_is_surface(lanes pressure_term) {
  return lanes_odd(lanes_bits(pressure_term) >> SURFACE_BIT);
}

SHARED_INLINE void record_mark_surface(record_lanes *item, lane_mask is_surface) {
  const lane_bits bit = lanes_bits(lanes_only(is_surface, lanes_from_bits(lanes_splat_bits(1U << SURFACE_BIT))));
  item->pressure_term = lanes_from_bits((lanes_bits(item->pressure_term) & ~(1U << SURFACE_BIT)) | bit);
}

/* A whole number. */
SHARED_INLINE lanes tag_wall_shape(lanes pressure_term) {
  return lanes_from_signed(lanes_bits(pressure_term) >> WALL_SHAPE_SHIFT & ((1U << ID_SHAPE_BITS) - 1));
}

/* The pressure term of a wall, which as a number is next to nothing. */
SHARED_INLINE float record_wall_word(uint32_t tag, uint64_t id) {
  return bits_float(float_bits(0x1p-60F) +
                    ((id_padding_code(id) << ID_SHAPE_BITS | id_shape(id)) << WALL_SHAPE_SHIFT | tag));
}

/* A wall's padding code, as a whole number. */
SHARED_INLINE lanes tag_wall_padding(lanes pressure_term) {
  return lanes_from_signed((lanes_bits(pressure_term) - float_bits(0x1p-60F)) >> (WALL_SHAPE_SHIFT + ID_SHAPE_BITS));
}

/* Without the auxiliary fields. */
SHARED_INLINE void view_make(sph_context sph, lanes pressure_term, lanes density_deviation, particle_view *view) {
  const lanes zero = lanes_splat(0);
  view->pressure_term = pressure_term;
  view->density_deviation = density_deviation;
  view->tag = tag_of(pressure_term);
  view->is_wall = tag_is_wall(pressure_term);
  view->rest_density = material_property(sph, sph.constants->relative_density, view->tag);
  view->sound_speed = material_property(sph, sph.constants->relative_sound_speed, view->tag);
  view->flow.viscosity = material_property(sph, sph.constants->consistency, view->tag);
  view->flow.is_surface = zero;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) view->flow.gradient[axis] = view->flow.mirror_velocity[axis] = zero;
  UNROLLED
  for (int k = 0; k < TENSOR_PARTS; k++) view->stress.part[k] = view->half_correction.part[k] = zero;
}

/* Whether `b` is of the same fluid as the fluid particle `a`. */
SHARED_INLINE lane_mask view_is_same_phase(const particle_view *a, const particle_view *b) {
  return lanes_not(b->is_wall) & lanes_same(a->tag, b->tag);
}

SHARED_INLINE lane_mask view_is_free_slip(sph_context sph, const particle_view *view) {
  return sph.terms & TERM_FREE_SLIP ? material_is_in(sph.constants->free_slip, view->tag) : lanes_all(false);
}
