#include "setup/wave_warnings.h"

#include "base/log.h"

/* In spacings. */
static const double MIN_HEIGHT = 4, MIN_LENGTH = 40;

/* The highest of a thousand waves, over the significant height. */
static const double HIGHEST_IN_A_SEA = 1.86;

#define WARN(format, ...) log_warning("waves", "%s: the waves of \"%s\" " format, setup->path, body->name, __VA_ARGS__)

static void warn_of_train(const simulation_case *setup, const body_spec *body, double highest) {
  const wavemaker *maker = &body->motion.maker;
  const double number = wave_number(&maker->water, wavemaker_frequency(maker)), length = 2 * M_PI / number;
  const double limit = wave_breaking_height(&maker->water, number);
  const double ursell = maker->height * length * length / pow(maker->water.depth, 3);
  if (length < MIN_LENGTH * setup->model.deltap)
    WARN("are %.3g m long, or %.3g spacings, and will fade quickly. Use a deltap of at most %.3g.", length,
         length / setup->model.deltap, length / MIN_LENGTH);
  if (highest > 0.8 * limit)
    WARN("reach %.3g m, and may break near the paddle, where the limit is %.3g m.", highest, limit);
  if (maker->order == 2 && ursell > 8 * M_PI * M_PI / 3)
    WARN("have an Ursell number of %.3g, and second-order theory holds up to 26, so their shape will change along the "
         "flume.",
         ursell);
}

static double top_of(const simulation_case *setup, const body_spec *body) {
  double top = -INFINITY, min[3], max[3];
  for (size_t s = 0; s < setup->geometry.shape_count; s++) {
    if (case_body_of(setup, s) != body) continue;
    shape_bounds(&setup->geometry, &setup->geometry.shapes[s], min, max);
    top = fmax(top, max[2]);
  }
  return top;
}

static void warn_of_paddle(const simulation_case *setup, const body_spec *body) {
  const wavemaker *maker = &body->motion.maker;
  const double highest = maker->height * (maker->kind == WAVE_IRREGULAR ? HIGHEST_IN_A_SEA : 1);
  if (maker->height * (1 + 1e-9) < MIN_HEIGHT * setup->model.deltap)
    WARN("are only %.3g spacings high, and may come out low. Use a deltap of at most %.3g, or better %.3g.",
         maker->height / setup->model.deltap, maker->height / MIN_HEIGHT, maker->height / 10);
  if (maker->kind != WAVE_SOLITARY) warn_of_train(setup, body, highest);
  const double top = top_of(setup, body);
  if (top < maker->level + highest)
    WARN("may go over the paddle, whose top is at z = %.4g. Raise it to %.4g.", top, maker->level + highest);
}

void wave_warnings_log(const simulation_case *setup) {
  for (size_t b = 0; b < setup->body_count; b++)
    if (setup->bodies[b].motion.maker.height > 0) warn_of_paddle(setup, &setup->bodies[b]);
}
