#include "setup/survey.h"

#include "base/heap.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "case/lakes.h"
#include "case/particle_limit.h"
#include "case/shape_hints.h"
#include "comm/comm.h"
#include "geometry/lake.h"
#include "setup/body_log.h"
#include "setup/containment.h"
#include "setup/count.h"
#include "setup/empty_shapes.h"
#include "setup/period.h"
#include "setup/placement.h"
#include "setup/sensor_points.h"
#include "setup/shape_warnings.h"
#include "setup/wave_warnings.h"

#include <math.h>
#include <stdlib.h>

static const uint64_t MAX_COLUMNS = 2000000000;
static const uint64_t MAX_SENSOR_POINTS = 100000000;
static const double ESTIMATED_FROM_SITES = 1e9;
static const double SLOW_COLUMNS = 5e6;
static const double SURE_SHARE_OF_LAKE = 0.75; /* nearer a limit, the exact count decides */

_Static_assert((int)SHAPE_SITE_BITS <= (int)ID_INDEX_BITS, "an id must number the sites of any shape that loads");

static void choose_linearization(int dimensions, const site_box *bounds, const spume_options *options, int axis[3]) {
  const int longer = bounds->end[1] - bounds->first[1] > bounds->end[0] - bounds->first[0];
  const int preferred[3] = {2, !longer, longer};
  int order = FAST;
  for (unsigned is_cut = 0; is_cut <= 1; is_cut++)
    for (int p = 0; p < 3; p++)
      if ((options->split_axes >> preferred[p] & 1) == is_cut) axis[order++] = preferred[p];
  if (options->has_linearization) memcpy(axis, options->linearization, sizeof options->linearization);
  if (dimensions == 2 && axis[MIDDLE] != 1) {
    axis[axis[FAST] == 1 ? FAST : SLOW] = axis[MIDDLE];
    axis[MIDDLE] = 1;
  }
}

/* Lakes that are not filled yet may lie in the same place as each other, or as other fluid. */
static void estimate_particles(const scene_sites *scene, case_survey *survey) {
  const scene_estimate rest = scene_sites_estimate(scene);
  double lakes = 0, largest_lake = 0, work = rest.work;
  for (const shape_sites *shape = scene->shapes; shape < scene->shapes + scene->shape_count; shape++) {
    const lake_size lake = shape->spec->lake ? lake_estimate(shape->spec->lake) : (lake_size){0};
    lakes += lake.sites, largest_lake = fmax(largest_lake, lake.sites);
    work += 2 * lake.columns; /* to fill, and to count */
  }
  survey->estimate = rest.sites + lakes;
  survey->sure_estimate = fmax(rest.sure_sites, SURE_SHARE_OF_LAKE * largest_lake);
  survey->is_slow_to_count = work > SLOW_COLUMNS;
}

/* Needs neither the grid nor a count, so that an absurd case is refused at once. */
static spume_status check_size(const simulation_case *setup, const scene_sites *scene, case_survey *survey) {
  double most_particles = 0;
  for (const shape_sites *shape = scene->shapes; shape < scene->shapes + scene->shape_count; shape++)
    if (!shape->spec->cloud && shape->role != ROLE_VOID) most_particles += site_box_sites(&shape->bounds);
  const double columns = scene_sites_most_columns(scene);
  if (columns > (double)MAX_COLUMNS)
    return status_fail(SPUME_BAD_INPUT,
                       "%s: at deltap = %g the shapes' bounds cover %.3g columns of lattice sites, and the limit is "
                       "%s. " COARSER_ADVICE,
                       setup->path, setup->geometry.deltap, columns, text_count(MAX_COLUMNS).text);
  if (most_particles > ESTIMATED_FROM_SITES || columns > SLOW_COLUMNS) estimate_particles(scene, survey);
  return survey->sure_estimate > (double)MAX_PARTICLES ? case_refuse_particles(setup, survey->estimate) : SPUME_OK;
}

/* A site on the domain's very edge could round to outside it, so that edge is moved out by a hair. A period
 * must stay as it is: point_row_units() moves such a site instead. */
static spume_status make_grid(const simulation_case *setup, const site_box *bounds, const int axis[3],
                              cell_grid *grid) {
  const scene_geometry *geometry = &setup->geometry;
  const double hair = 1e-3 * geometry->deltap;
  double min[3], max[3];
  bool periodic[3];
  for (int a = 0; a < 3; a++) {
    const double lowest = geometry->origin[a] + ((double)bounds->first[a] + 0.5) * geometry->deltap;
    const double highest = geometry->origin[a] + ((double)bounds->end[a] - 0.5) * geometry->deltap;
    periodic[a] = period_applies(setup, a);
    min[a] = !periodic[a] && fabs(lowest - setup->domain_min[a]) < hair ? lowest - hair : setup->domain_min[a];
    max[a] = !periodic[a] && fabs(highest - setup->domain_max[a]) < hair ? highest + hair : setup->domain_max[a];
  }
  const spume_status status =
      grid_make(min, max, geometry->origin, model_list_cutoff(&setup->model), axis, periodic, grid);
  return status == SPUME_OK ? status : status_fail(status, "%s: %s", setup->path, status_message());
}

static spume_status check_within_domain(const simulation_case *setup, const scene_sites *scene, const cell_grid *grid) {
  for (int order = FAST; order <= SLOW; order++) {
    const int a = grid->axis[order];
    const point_row row = point_row_of_sites(&setup->geometry, grid, a);
    const int64_t first = point_row_first_from(&row, grid->low[order]);
    const int64_t end = point_row_first_from(&row, grid->high[order]);
    for (size_t s = 0; s < scene->shape_count; s++) {
      const site_box *bounds = &scene->shapes[s].bounds;
      if (scene->shapes[s].role == ROLE_VOID || site_box_sites(bounds) == 0) continue;
      if (bounds->first[a] < first || bounds->end[a] > end)
        return status_fail(SPUME_BAD_INPUT,
                           "%s: %s reaches outside the domain along %c. Widen the domain, or leave it to its default.",
                           setup->path, shape_label(&setup->geometry, s).text, 'x' + a);
    }
  }
  return SPUME_OK;
}

static spume_status check_sensors(const simulation_case *setup, const scene_sites *scene, const cell_grid *grid) {
  const uint64_t points = sensor_points_count(setup, scene, grid);
  if (points <= MAX_SENSOR_POINTS) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT,
                     "%s: the gauges need %s points between their beds and the top of the domain, and the limit is %s. "
                     "Use fewer gauges, a lower domain or a coarser deltap.",
                     setup->path, text_count(points).text, text_count(MAX_SENSOR_POINTS).text);
}

static void count_sensor_point(void *context, sensor_point point, const int32_t cell[3]) {
  (void)point;
  case_survey *survey = context;
  survey->line_sensor_points[grid_line_of(&survey->grid, cell)]++;
}

static spume_status lay_grid(const simulation_case *setup, const spume_options *options, const scene_sites *scene,
                             case_survey *survey) {
  TRY(period_check(setup));
  TRY(check_size(setup, scene, survey));
  int axis[3];
  choose_linearization(setup->geometry.dimensions, &scene->bounds, options, axis);
  TRY(make_grid(setup, &scene->bounds, axis, &survey->grid));
  TRY(check_within_domain(setup, scene, &survey->grid));
  return check_sensors(setup, scene, &survey->grid);
}

/* Every rank sees the same case and the same sums, so they all fail alike with no need to agree. */
static spume_status count_scene(const simulation_case *setup, const scene_sites *scene, bool alone,
                                case_survey *survey) {
  const cell_grid *grid = &survey->grid;
  count_particles(&setup->geometry, scene, !alone, survey);
  if (!alone) TRY(comm_reduce_status(interrupt_check()));
  if (survey->fluid + survey->wall > MAX_PARTICLES)
    return case_refuse_particles(setup, (double)(survey->fluid + survey->wall));
  if (!survey->fluid) return empty_shapes_refuse(setup, scene);
  if (!alone) {
    case_log_warnings(setup);
    shape_warnings_log(setup, scene);
    body_log_warnings(setup, scene);
    wave_warnings_log(setup);
    empty_shapes_warn(setup, scene, survey);
    period_warn_of_seams(setup);
    if (comm_rank() == 0) containment_warn(setup, scene, survey->lowest_water);
  }
  survey->line_sensor_points = heap_allocate((size_t)grid_line_count(grid), sizeof *survey->line_sensor_points);
  sensor_points_visit(setup, scene, grid, count_sensor_point, survey);
  return SPUME_OK;
}

static spume_status conclude(const simulation_case *setup, spume_status status, scene_sites *scene,
                             case_survey *survey) {
  scene_sites_release(scene);
  if (status == SPUME_OK) return status;
  survey_release(survey);
  const hint_text hint = shape_hint_for_case(setup);
  if (hint.text[0] && status != SPUME_STOPPED) status_fail(status, "%s%s.", status_message(), hint.text + 1);
  return status;
}

spume_status survey_start(const simulation_case *setup, const spume_options *options, case_survey *survey) {
  *survey = (case_survey){0};
  scene_sites scene = period_scene_make(setup);
  return conclude(setup, lay_grid(setup, options, &scene, survey), &scene, survey);
}

static spume_status count_case(const simulation_case *setup, bool alone, case_survey *survey) {
  const spume_status filled = alone ? case_fill_lakes(setup) : comm_reduce_status(case_fill_lakes(setup));
  if (filled != SPUME_OK) {
    survey_release(survey);
    return filled;
  }
  scene_sites scene = period_scene_make(setup);
  return conclude(setup, count_scene(setup, &scene, alone, survey), &scene, survey);
}

spume_status survey_count(const simulation_case *setup, case_survey *survey) {
  return count_case(setup, false, survey);
}

spume_status survey_make_alone(const simulation_case *setup, const spume_options *options, case_survey *survey) {
  TRY(survey_start(setup, options, survey));
  return count_case(setup, true, survey);
}

void survey_release(case_survey *survey) {
  free(survey->line_fluid);
  free(survey->line_wall);
  free(survey->line_work);
  free(survey->line_sensor_points);
  free(survey->shape_particles);
  free(survey->lowest_water);
  *survey = (case_survey){0};
}
