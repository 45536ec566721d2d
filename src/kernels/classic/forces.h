/* The force pass. It finds the rates from the records and integrates them at once, so that only Verlet stores any. The
 * result goes to the spare records, which no other particle is reading. It writes every owned particle, walls too. */
#pragma once

#include "kernels/classic/views.h"
#include "kernels/extremes.h"
#include "physics/integrator.h"

typedef struct {
  step_conditions conditions;
  substep substep;
  float last_dt;
} force_arguments;

/* Loops with only these terms measure a batch of pairs before they add any up. That keeps more pairs in flight than one
 * long chain of dependent operations. With more terms it gains nothing, and a GPU would run out of registers. */
enum { LIGHT_TERMS = TERM_DUMMY_WALLS | TERM_COLAGROSSI | NEUTRAL_TERMS };
#define IS_LIGHT_LOOP(terms) (((terms)&LIGHT_TERMS) == (terms))

SHARED_INLINE void forces_add_neighbor(const kernel_context *context, sph_context sph, const neighbor_walk *walk,
                                       uint32_t k, sph_pair *pair, rate_sums *sums) {
  view_of_neighbor(sph, &pair->geometry, &pair->b);
  view_load_auxiliaries(context, sph.terms, walk, k, &pair->b);
  pair_weigh(sph, pair);
  rates_add(sph, pair, sums);
}

SHARED_INLINE lane_mask integrated_lanes(const kernel_context *context, sph_context sph, uint32_t first,
                                         lane_mask is_wall) {
  const lane_mask owned = owned_lanes(context, first);
  return sph.terms & PASSIVE_WALL_TERMS ? owned & lanes_not(is_wall) : owned;
}

SHARED_INLINE particle_rates forces_find_rates(const kernel_context *context, sph_context sph, term_set loop_terms,
                                               uint32_t first, const record_lanes *own) {
  sph_pair pair;
  view_of_record(sph, own, &pair.a);
  view_load_auxiliaries(context, sph.terms, NULL, first, &pair.a);
  rate_sums sums = ZEROED;
  neighbor_walk walk;
  walk_begin(&walk, context, first, integrated_lanes(context, sph, first, pair.a.is_wall));
  if (IS_LIGHT_LOOP(loop_terms)) {
    const bool needs_velocity = loop_terms & RELATIVE_VELOCITY_TERMS;
    WALK_BATCHES(walk, count) {
      pair_geometry batch[WALK_BATCH];
      WALK_EACH(k, count) {
        const record_lanes neighbor = walk_record(&walk, context, k);
        pair_measure(sph, own, &neighbor, &pair.geometry);
        pair_copy(&pair.geometry, needs_velocity, &batch[k]);
      }
      UNROLLED
      for (int axis = 0; axis < 3; axis++)
        pair.geometry.v[axis] = lanes_splat(NAN); /* so that no term reads a stale one */
      WALK_EACH(k, count) {
        pair_copy(&batch[k], needs_velocity, &pair.geometry);
        forces_add_neighbor(context, sph, &walk, k, &pair, &sums);
      }
    }
  } else {
    WALK_ALL(walk, k) {
      const record_lanes neighbor = walk_record(&walk, context, k);
      pair_measure(sph, own, &neighbor, &pair.geometry);
      forces_add_neighbor(context, sph, &walk, k, &pair, &sums);
    }
  }
  return rates_total(sph, &pair.a, &sums);
}

/* How far past the step's end the lists must last: to the middle of a further step like this one. */
SHARED_INLINE float substep_look_ahead(substep kind, float dt) { return kind == SUBSTEP_VERLET ? 0 : dt / 2; }

/* Stores the rates for the next step, and returns those of the last. */
SHARED_INLINE particle_rates verlet_exchange_rates(verlet_rates *kept, const particle_rates *rates) {
  const lanes now[4] = {rates->acceleration[0], rates->acceleration[1], rates->acceleration[2], rates->density_rate};
  lanes values[4];
  quads_load(kept, values);
  quads_store(kept, now, lanes_all(true));
  particle_rates old = ZEROED;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) old.acceleration[axis] = values[axis];
  old.density_rate = values[3];
  return old;
}

SHARED_INLINE void compute_forces_and_integrate(const kernel_context *context, const force_arguments *arguments,
                                                uint32_t first, term_set loop_terms) {
  const sph_context sph = sph_of(context, &arguments->conditions, loop_terms);
  const device_buffers *buffers = &context->buffers;
  record_lanes own = records_load(&buffers->records[first]);
  const particle_rates rates = forces_find_rates(context, sph, loop_terms, first, &own);

  /* The corrector has read the step's middle, and finds its start in the spare records. */
  if (arguments->substep == SUBSTEP_CORRECTOR) own = records_load(&buffers->spare_records[first]);
  if (arguments->substep == SUBSTEP_VERLET) {
    const particle_rates old = verlet_exchange_rates(&buffers->rates[first], &rates);
    integrator_complete_kick(&rates, &old, arguments->last_dt, &own);
  }
  integrator_advance(sph, arguments->substep, &rates, &own);
  const lane_mask owned = owned_lanes(context, first);
  records_store(&buffers->spare_records[first], &own, owned);
  if (arguments->substep == SUBSTEP_PREDICTOR) return;

  report_motion(context, sph, substep_look_ahead(arguments->substep, sph.conditions->dt), first, owned, &own);
  raise_maximum(&buffers->counters->acceleration_squared, owned, lanes_dot(rates.acceleration, rates.acceleration));
  raise_maximum(&buffers->counters->density_deviation, owned, own.density_deviation);
}
