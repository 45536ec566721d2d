#include "solver/film.h"

/* A body moves less than half a spacing in SEEK_STEPS, so it is found before its film bears anything. The film follows
 * the water over LAG_STEPS, as its sound would otherwise shake the whole face, a step late. */
enum { SEEK_STEPS = 8, LAG_STEPS = 50 };

/* A seat that opens at OUTRUNNING sound speeds would outrun the water that must flow in under it. Past that it sucks,
 * with a share of the water's acoustic impedance. */
static const double OUTRUNNING = 0.02, IMPEDANCE = 0.25;

void film_sum_loads(const body_system *bodies, const step_conditions *conditions, bool of_bodies) {
  const simulation_case *setup = bodies->setup;
  if (!bodies->has_floating || setup->model.scheme != SCHEME_STANDARD) return;
  const bool seeks_seats = of_bodies && bodies->progress->step % SEEK_STEPS == 0;
  bool is_needed = seeks_seats;
  for (size_t b = 0; b < setup->body_count; b++) is_needed |= bodies->held->reactions[b].film.area > 0;
  if (!is_needed) return;
  workspace_run(&bodies->local->space, CALL(sum_film_loads, {{*conditions, of_bodies, bodies->first_sum}, seeks_seats}),
                0, subdomain_owned(bodies->local));
}

static void follow_water(film_state *film, const exact_sum *sums, const kernel_context *context) {
  const double weight = exact_value(sums[FILM_WEIGHT]), wet = exact_value(sums[FILM_WET_RIM]),
               dry = exact_value(sums[FILM_DRY_RIM]);
  if (weight <= 0 || wet <= 0) {
    film->head = film->share = 0;
    return;
  }
  const double head = exact_value(sums[FILM_HEAD]) / (weight * context->acceleration_scale * context->length_scale);
  const double gain = film->share > 0 ? 1.0 / LAG_STEPS : 1;
  film->head += gain * (head - film->head);
  film->share += gain * (wet / (wet + dry) - film->share);
}

void film_advance(film_state *film, const exact_sum *sums, const kernel_context *context,
                  const step_conditions *conditions, const double shift[3]) {
  const double c = context->physics.lattice.sound_speed;
  film->area = exact_value(sums[FILM_AREA]);
  const double opening = film->area > 0 ? exact_value(sums[FILM_OPENING]) / film->area : 0;
  film->suction = IMPEDANCE * c * c * fmax(opening - OUTRUNNING, 0);
  /* Under a face that lifts, the particles face a void, and their pressure is not the water's. */
  const bool lifts = opening > FILM_LIFTING || exact_value(sums[FILM_LIFTED_AREA]) > 0;
  if (film->share == 0 || !lifts) follow_water(film, sums, context);
  if (film->share == 0) return;
  for (int axis = 0; axis < 3; axis++)
    film->head += conditions->spacing_head[axis] * context->physics.lattice.inverse_spacing * shift[axis];
}
