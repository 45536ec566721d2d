#include "solver/film.h"

/* The film follows the water over this many steps, as its sound would otherwise shake the whole face, a step late. */
enum { LAG_STEPS = 50 };

/* A seat that opens at OUTRUNNING sound speeds would outrun the water that must flow in under it. Past that it sucks,
 * with a share of the water's acoustic impedance. */
static const double OUTRUNNING = 0.02, IMPEDANCE = 0.25;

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
