/* The load of the film on a floating body's seated faces: physics/standard/film.h. Its pressure is that which
 * solver/film.h made of the earlier steps' sums. */
#pragma once

#include "kernels/neighbors/candidates.h"
#include "kernels/standard/wall_loads.h"
#include "physics/standard/film.h"

#include <float.h>

typedef struct {
  load_arguments loads;
  bool seeks_seats; /* also among the bodies that had none */
} film_arguments;

typedef struct {
  film_normals normals;
  double weight, head;  /* the sums over the water of F, and of F times its p / rho0 continued to the particle */
  uint32_t other_shape; /* of the nearest particle of another solid */
  double other_velocity[3];
  bool is_near_other;
} film_surroundings;

SHARED_INLINE uint32_t film_shape_of(const record_lanes *wall) {
  return (uint32_t)lanes_first(tag_wall_shape(wall->pressure_term));
}

SHARED_INLINE void film_add_fluid(sph_context sph, const record_lanes *b, double weight, const double r[3],
                                  film_surroundings *around) {
  const double density = lanes_first(material_property(sph, sph.constants->relative_density, tag_of(b->pressure_term)));
  double head = density * lanes_first(pressure_from_term(b->pressure_term, b->density_deviation));
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    around->normals.fluid[axis] += weight * r[axis];
    head += sph.conditions->spacing_head[axis] * r[axis];
  }
  if (density < 0.5) return; /* air */
  around->weight += weight;
  around->head += weight * head;
}

SHARED_INLINE void film_measure(const kernel_context *context, sph_context sph, const cell_location *location,
                                const record *own, uint32_t body, film_surroundings *around) {
  const record_lanes a = record_splat(own);
  float nearest = FLT_MAX;
  EACH_CANDIDATE(context, location, near) {
    const record other = context->buffers.records[near];
    if (!candidate_may_reach(sph, own->position, &other)) continue;
    const record_lanes b = record_splat(&other);
    neighbor_pair pair = ZEROED;
    neighbor_locate(sph, &a, &b, &pair);
    neighbor_measure(sph, false, &pair);
    const double r[3] = {lanes_first(pair.r[0]), lanes_first(pair.r[1]), lanes_first(pair.r[2])};
    if (!record_is_wall(&other)) {
      film_add_fluid(sph, &b, lanes_first(pair.weight), r, around);
      continue;
    }
    const double weight = lanes_first(neighbor_wall_volume(&pair) * neighbor_weight(sph, &pair));
    const bool is_own = context->buffers.shape_bodies[film_shape_of(&b)] == body;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
      around->normals.own[axis] += is_own ? weight * r[axis] : 0;
      around->normals.other[axis] += is_own ? 0 : weight * r[axis];
    }
    if (is_own || lanes_first(pair.r_squared) >= nearest) continue;
    nearest = lanes_first(pair.r_squared);
    around->other_shape = film_shape_of(&b);
    UNROLLED
    for (int axis = 0; axis < 3; axis++) around->other_velocity[axis] = other.velocity[axis];
  }
  around->is_near_other = nearest < FLT_MAX;
  around->normals.overlaps = nearest < FILM_OVERLAP * FILM_OVERLAP;
}

/* A particle's share of a seated face. */
typedef struct {
  double area, push[3];
  double rise;    /* the hydrostatic p / rho0 at the particle less that at the body's centre of mass */
  double head;    /* the film's p / rho0 at the face */
  double opening; /* in sound speeds */
  double load_share;
  bool is_lifted; /* out of reach of other solids */
} film_patch;

SHARED_INLINE void film_add_sums(const kernel_context *context, uint32_t first_sum, const film_surroundings *around,
                                 const film_patch *patch) {
  const double area = patch->area, rim = area * film_rim(&context->physics.lattice, &around->normals, patch->push);
  const double head =
      (around->head - around->weight * patch->rise) * context->acceleration_scale * context->length_scale;
  const double trust = patch->is_lifted && area == 0 ? 1 : FILM_TRUST_AT_SEAT;
  int64_t terms[FILM_SUMS];
  terms[FILM_AREA] = exact_term(area);
  terms[FILM_LIFTED_AREA] = exact_term(patch->is_lifted ? area : 0);
  terms[FILM_OPENING] = exact_term(area * patch->opening);
  terms[FILM_WEIGHT] = exact_term(trust * around->weight);
  terms[FILM_HEAD] = exact_term(trust * head);
  terms[FILM_WET_RIM] = exact_term(around->weight > 0 ? rim + area / 1024 : 0); /* a rounded seat has no sharp rim */
  terms[FILM_DRY_RIM] = exact_term(around->weight == 0 && patch->head > 0 ? rim : 0);
  sums_flush(context, first_sum, terms, FILM_SUMS);
}

SHARED_INLINE void film_find_patch(const kernel_context *context, sph_context sph, uint32_t index, const record *own,
                                   const device_body *body, const film_surroundings *around, film_patch *patch) {
  const lattice_constants *lattice = &sph.constants->lattice;
  const float *spacing_head = sph.conditions->spacing_head;
  double arm[3], to_face = 0;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) patch->push[axis] = context->buffers.history[index].wall.film_push[axis] / 127.0;
  patch->area = patch->is_lifted ? film_area_after_lifting(&around->normals, patch->push)
                                 : film_area(&around->normals, patch->push);
  body_arm(context, index, own, body, arm);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    patch->rise += spacing_head[axis] * arm[axis] * lattice->inverse_spacing;
    to_face -= spacing_head[axis] * FILM_FACE_DEPTH * patch->push[axis];
    patch->opening += (own->velocity[axis] - around->other_velocity[axis]) * patch->push[axis] / lattice->sound_speed;
  }
  patch->head = body->film_head + patch->rise + to_face;
  /* A face that settles on a last layer of particles must press it out, or it would ride on it. */
  patch->load_share = patch->opening > FILM_LIFTING ? 1 : film_dryness(&around->normals, patch->push);
}

SHARED_INLINE void film_add_loads(const kernel_context *context, const load_arguments *loads, uint32_t index,
                                  const device_body *body, uint32_t other_shape, const film_patch *patch) {
  const double load = body->film_share * patch->load_share * MAX(patch->head - body->film_suction, 0.0) * patch->area *
                      context->physics.lattice.inverse_spacing;
  double force[3], back[3], arm[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) force[axis] = load * patch->push[axis], back[axis] = -force[axis];
  load_terms terms = ZEROED;
  loads_add_force(context, loads, index, id_shape(context->buffers.ids[index]), force, NULL, arm, &terms);
  /* A floating neighbour has a film of its own. */
  if (!patch->is_lifted && !body_floats(context, loads_body_of(context, other_shape)))
    loads_add_force(context, loads, index, other_shape, back, NULL, arm, &terms);
  loads_flush(context, loads, &terms);
}

/* Item: an owned particle. */
SHARED_INLINE void sum_film_loads(const kernel_context *context, const film_arguments *arguments, uint32_t index) {
  const uint32_t number = body_of_particle(context, index);
  if (!body_floats(context, number)) return;
  const device_body *body = &context->buffers.bodies[number];
  if (!body->is_seated && !arguments->seeks_seats) return;
  const load_arguments *loads = &arguments->loads;
  const sph_context sph = sph_of(context, &loads->conditions, TERM_STANDARD | TERM_MULTIPHASE);
  const cell_location location = cell_decode(context, context->buffers.cells[index]);
  const record own = context->buffers.records[index];
  int8_t *last_push = context->buffers.history[index].wall.film_push;
  film_patch patch = ZEROED;
  film_surroundings around = ZEROED;
  film_measure(context, sph, &location, &own, number, &around);
  patch.is_lifted = !around.is_near_other;
  film_find_patch(context, sph, index, &own, body, &around, &patch);
  if (patch.area > 0) film_add_loads(context, loads, index, body, around.other_shape, &patch);
  if (!loads->of_bodies) return;
  film_add_sums(context, loads->first_sum + number * BODY_SUMS + SUM_FILM, &around, &patch);
  const bool lasts =
      body->film_share > FILM_WET_SEAT && patch.head > 0 && film_area_after_lifting(&around.normals, patch.push) > 0;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) last_push[axis] = (int8_t)(lasts ? rint(127 * patch.push[axis]) : 0);
}
