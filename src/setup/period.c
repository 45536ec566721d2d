#include "setup/period.h"

#include "base/log.h"
#include "grid/grid.h"

#include <math.h>

static const double SEAM_TOLERANCE = 1e-3; /* in spacings */

bool period_applies(const simulation_case *setup, int axis) {
  return setup->model.periodic[axis] && (axis != 1 || setup->geometry.dimensions == 3);
}

static double period_along(const simulation_case *setup, int axis) {
  return setup->domain_max[axis] - setup->domain_min[axis];
}

scene_sites period_scene_make(const simulation_case *setup) {
  const site_box window = case_site_window(setup);
  return scene_sites_make_within(&setup->geometry, &window);
}

int period_clipped_axis(const simulation_case *setup, size_t shape) {
  const site_box window = case_site_window(setup);
  const site_box bounds = shape_sites_make(&setup->geometry, &setup->geometry.shapes[shape]).bounds;
  for (int a = 0; a < 3; a++)
    if (bounds.first[a] < window.first[a] || bounds.end[a] > window.end[a]) return a;
  return -1;
}

spume_status period_check(const simulation_case *setup) {
  const double deltap = setup->geometry.deltap, reach = model_list_cutoff(&setup->model);
  const double least = MIN_PERIOD_CUTOFFS * reach, spacings = floor(least / deltap + SEAM_TOLERANCE) + 1;
  for (int a = 0; a < 3; a++)
    if (period_applies(setup, a) && period_along(setup, a) / reach < MIN_PERIOD_CUTOFFS)
      return status_fail(SPUME_BAD_INPUT,
                         "%s: domain.periodic: the period along %c is %.8g m, and the least is %.8g m, %d times the "
                         "radius of the neighbour lists. Lengthen the domain to %.10g m (%.0f spacings), or use "
                         "--deltap %.10g or finer.",
                         setup->path, 'x' + a, period_along(setup, a), least, MIN_PERIOD_CUTOFFS, spacings * deltap,
                         spacings, period_along(setup, a) / spacings);
  return SPUME_OK;
}

void period_warn_of_seams(const simulation_case *setup) {
  const site_box window = case_site_window(setup);
  const double deltap = setup->geometry.deltap;
  for (int a = 0; a < 3; a++) {
    const double period = period_along(setup, a), spacings = period / deltap;
    /* Against the sites made, as the slightest excess can let in a layer that all but touches the first. */
    if (!period_applies(setup, a) || fabs(spacings - (double)(window.end[a] - window.first[a])) <= SEAM_TOLERANCE)
      continue;
    log_warning("uneven_period",
                "%s: domain.periodic: the period along %c, %.8g m, is %.8g spacings, so the particles start unevenly "
                "spaced at the seam. Make it %.10g or %.10g m, or use --deltap %.10g or %.10g.",
                setup->path, 'x' + a, period, spacings, floor(spacings) * deltap, ceil(spacings) * deltap,
                period / floor(spacings), period / ceil(spacings));
  }
}
