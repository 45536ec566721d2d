#include "base/log.h"
#include "geometry/lattice/sites.h"
#include "plan/census_cases.h"
#include "setup/generate.h"
#include "setup/placement.h"
#include "setup/sensor_points.h"

#include <stdlib.h>

/* Reference positions are kept relative to the datum, as the grid's own origin depends on the linearization. */
typedef struct {
  const cell_grid *grid;
  const subdomain_map *map;
  size_t count;
  particle *items;
  uint64_t *line_counts[2]; /* fluid, wall */
} harvest;

static void collect(void *context, const particle *batch, size_t count) {
  harvest *all = context;
  ck_assert(count > 0 && count <= STAGING_PARTICLES);
  all->items = heap_resize(all->items, all->count + count, sizeof *batch);
  for (size_t n = 0; n < count; n++) {
    particle item = batch[n];
    int32_t cell[3];
    for (int a = 0; a < 3; a++)
      if (grid_wrap(all->grid, a, item.reference[a]) != item.reference[a])
        ck_abort_msg("a particle is outside the period");
    if (!grid_locate(all->grid, item.reference, cell) ||
        subdomain_map_find(all->map, cell[MIDDLE], cell[SLOW]) >= all->map->owned_lines)
      ck_abort_msg("a particle is not on its rank's lines");
    all->line_counts[record_is_wall(&item.state)][cell[SLOW] * all->grid->cells[MIDDLE] + cell[MIDDLE]]++;
    for (int a = 0; a < 3; a++) {
      const double shift = (int32_t)(item.state.position[a] - (uint32_t)item.reference[a]) * all->grid->stretch[a];
      if (fabs(shift) > 0.4 * CUTOFF_UNITS) ck_abort_msg("a particle is fitted far from its site");
      item.reference[a] -= all->grid->datum_units[a];
      item.state.position[a] = 0;
    }
    all->items[all->count++] = item;
  }
}

static int by_id(const void *one, const void *other) {
  const uint64_t a = ((const particle *)one)->id, b = ((const particle *)other)->id;
  return (a > b) - (a < b);
}

static partition cut(const case_census *census, int ranks) {
  return partition_make(&census->grid, census->line_fluid, ranks, ranks > 3 ? 3 : ranks, NULL);
}

/* All ranks' particles by id, checked against the census's counts. */
static harvest generate_all(const simulation_case *stated, const int *linearization, int ranks) {
  simulation_case resolved = *stated, *setup = &resolved;
  ck_assert(case_list_materials(setup) == SPUME_OK);
  case_census census = census_of(setup, linearization);
  const size_t lines = (size_t)grid_line_count(&census.grid);
  harvest all = {.grid = &census.grid};
  for (int kind = 0; kind < 2; kind++) all.line_counts[kind] = heap_allocate(lines, sizeof(uint64_t));
  partition decomposition = cut(&census, ranks);
  for (int rank = 0; rank < ranks; rank++) {
    subdomain_map map = subdomain_map_make(&decomposition, rank);
    all.map = &map;
    ck_assert_int_eq(generate_particles(setup, &census.grid, &map, 3, collect, &all), SPUME_OK);
    subdomain_map_release(&map);
  }
  ck_assert_uint_eq(all.count, census.fluid + census.wall);
  ck_assert(memcmp(all.line_counts[0], census.line_fluid, lines * sizeof(uint64_t)) == 0);
  ck_assert(memcmp(all.line_counts[1], census.line_wall, lines * sizeof(uint64_t)) == 0);
  qsort(all.items, all.count, sizeof *all.items, by_id);
  for (size_t n = 0; n < all.count; n++) {
    if (n > 0 && all.items[n].id == all.items[n - 1].id) ck_abort_msg("an id is repeated");
    census.shape_particles[id_shape(all.items[n].id)]--;
  }
  for (size_t s = 0; s < setup->geometry.shape_count; s++) ck_assert_uint_eq(census.shape_particles[s], 0);
  free(all.line_counts[0]), free(all.line_counts[1]);
  partition_release(&decomposition);
  census_release(&census);
  return (harvest){.count = all.count, .items = all.items};
}

static void assert_same(harvest expected, harvest found) {
  ck_assert_uint_eq(found.count, expected.count);
  ck_assert(memcmp(found.items, expected.items, found.count * sizeof *found.items) == 0);
  free(found.items);
}

START_TEST(particles_do_not_depend_on_ranks_linearization_or_origin) {
  log_set_enabled(false);
  shape_spec home_shapes[RANDOM_SHAPES], far_shapes[RANDOM_SHAPES];
  simulation_case home = case_of(random_geometry((uint64_t)_i, 2 + _i % 2, (double[3]){0}, home_shapes));
  simulation_case far = case_of(random_geometry((uint64_t)_i, 2 + _i % 2, UTM, far_shapes));
  home.geometry.has_wall_volumes = far.geometry.has_wall_volumes = _i % 6 < 4;
  const harvest expected = generate_all(&home, NULL, 1);
  const int ranks[] = {1, 2, 3, 7};
  for (size_t l = 0; l < COUNT_OF(LINEARIZATIONS); l++)
    for (size_t r = 0; r < COUNT_OF(ranks); r++)
      assert_same(expected, generate_all(&home, LINEARIZATIONS[l], ranks[r]));
  assert_same(expected, generate_all(&far, NULL, 3));
  free(expected.items);
}
END_TEST

/* A period around the last shape, which is fluid. Its ends fall on sites, between them and anywhere. */
static simulation_case with_random_periods(simulation_case setup, unsigned axes, uint64_t seed) {
  const double deltap = setup.geometry.deltap;
  for (int a = 0; a < 3; a++) {
    if (!(setup.model.periodic[a] = axes >> a & 1) || (a == 1 && setup.geometry.dimensions == 2)) continue;
    const double offset = setup.geometry.shapes[RANDOM_SHAPES - 1].min[a] - setup.geometry.origin[a];
    setup.domain_min[a] =
        setup.geometry.origin[a] + deltap * round(offset / deltap) - random_length(&seed, deltap, 1, 5);
    setup.domain_min[a] += (double)(random_bits(&seed) % 2) * SITE_TOLERANCE / 2 * deltap;
    setup.domain_max[a] = setup.domain_min[a] + random_length(&seed, deltap, 9, 50);
  }
  return setup;
}

typedef struct {
  int64_t site[3], shape;
} taken_site;

static int by_bytes(const void *one, const void *other) { return memcmp(one, other, sizeof(taken_site)); }

/* The sorted sites of the particles that lie in the periods of `window`. */
static taken_site *sites_within(const simulation_case *setup, const int *linearization, int ranks,
                                const simulation_case *window, size_t *count) {
  const harvest all = generate_all(setup, linearization, ranks);
  case_census census = census_of(setup, linearization);
  const double deltap = setup->geometry.deltap;
  taken_site *sites = heap_allocate(all.count, sizeof *sites);
  *count = 0;
  for (const particle *item = all.items; item < all.items + all.count; item++) {
    taken_site taken = {.shape = id_shape(item->id)};
    bool is_inside = true;
    for (int a = 0; a < 3; a += setup->geometry.dimensions == 2 ? 2 : 1) {
      const double site = (double)item->reference[a] * census.grid.unit * census.grid.stretch[a] / deltap - 0.5;
      if (fabs(site - round(site)) > 2 * SITE_TOLERANCE) ck_abort_msg("a particle is off the lattice");
      taken.site[a] = llround(site);
      const double at = setup->geometry.origin[a] + (round(site) + 0.5 + SITE_TOLERANCE) * deltap;
      is_inside &= !window->model.periodic[a] || (at >= window->domain_min[a] && at < window->domain_max[a]);
    }
    if (is_inside) sites[(*count)++] = taken;
  }
  qsort(sites, *count, sizeof *sites, by_bytes);
  census_release(&census);
  free(all.items);
  return sites;
}

START_TEST(a_period_keeps_exactly_the_sites_inside_it) {
  log_set_enabled(false);
  shape_spec shapes[RANDOM_SHAPES];
  const simulation_case open =
      case_of(random_geometry((uint64_t)_i, _i % 3 ? 3 : 2, _i % 5 ? (double[3]){0} : UTM, shapes));
  const simulation_case wrapped = with_random_periods(open, 1 + (unsigned)_i % 7, (uint64_t)_i);
  size_t expected_count, count;
  taken_site *expected = sites_within(&open, NULL, 1, &wrapped, &expected_count);
  for (int l = 0; l < 6; l++) {
    taken_site *found = sites_within(&wrapped, LINEARIZATIONS[l], 1 + (l + _i) % 7, &open, &count);
    ck_assert_uint_eq(count, expected_count);
    ck_assert(memcmp(found, expected, count * sizeof *found) == 0);
    free(found);
  }
  free(expected);
}
END_TEST

/* Two touching layers of water with a block in them and a lid on them, and a third layer in the air. */
START_TEST(fluid_starts_hydrostatic_under_its_own_surface) {
  shape_spec shapes[] = {open_tank_of(0, 0, 0, 1, 1, 1),
                         box_of(ROLE_FLUID, 0, 0, 0, 1, 1, 0.3),
                         box_of(ROLE_FLUID, 0, 0, 0.3, 1, 1, 0.6),
                         box_of(ROLE_WALL, 0.2, 0.2, 0.1, 0.5, 0.5, 0.4),
                         box_of(ROLE_WALL, 0.7, 0, 0.5, 1, 1, 0.7),
                         box_of(ROLE_FLUID, 0, 0, 0.8, 1, 1, 0.9)};
  shapes[5].velocity[0] = 2;
  const simulation_case setup = CASE_OF(3, 0.025, shapes);
  const harvest all = generate_all(&setup, LINEARIZATIONS[_i], 2);
  const double unit = model_list_cutoff(&setup.model) / CUTOFF_UNITS;
  ck_assert_uint_gt(all.count, UINT64_C(2) * STAGING_PARTICLES);
  for (size_t n = 0; n < all.count; n += 7) {
    const record *state = &all.items[n].state;
    const bool is_wall = shapes[id_shape(all.items[n].id)].role == ROLE_WALL;
    const double z = (double)all.items[n].reference[2] * unit, depth = (z > 0.8 ? 0.9 : 0.6) - z;
    ck_assert_uint_eq(float_bits(state->pressure_term), is_wall ? TAG_WALL : 0);
    ck_assert_double_eq_tol(state->density_deviation, is_wall ? 0 : pow(1 + 6 * 9.81 * depth / 900, 1.0 / 6) - 1, 1e-9);
    ck_assert_float_eq(state->velocity[0], !is_wall && z > 0.8 ? 2 : 0);
  }
  free(all.items);
}
END_TEST

static double bed_at(const simulation_case *setup, double x) {
  scene_sites scene = case_scene_make(setup);
  const double bed = sensor_bed_in(setup, &scene, (double[]){x, setup->geometry.dimensions == 3 ? 0.5 : 0, 0});
  scene_sites_release(&scene);
  return bed;
}

START_TEST(a_gauge_stands_on_the_lowest_wall) {
  shape_spec shapes[] = {open_tank_of(0, 0, 2, 1, 1, 3), box_of(ROLE_FLUID, 0, 0, 2, 1, 1, 2.5),
                         box_of(ROLE_WALL, 0.2, 0, 2, 0.4, 1, 2.2), box_of(ROLE_WALL, 0.6, 0, 2.3, 0.8, 1, 2.4),
                         box_of(ROLE_FLUID, 3, 0, 2.6, 4, 1, 3)};
  simulation_case setup = CASE_OF(_i, 0.1, shapes);
  setup.domain_min[2] = 1.46;
  ck_assert_double_eq_tol(bed_at(&setup, 0.1), 2, 1e-12);   /* the floor */
  ck_assert_double_eq_tol(bed_at(&setup, 0.3), 2.2, 1e-12); /* a box on it */
  ck_assert_double_eq_tol(bed_at(&setup, 0.7), 2, 1e-12);   /* under a deck */
  ck_assert_double_eq_tol(bed_at(&setup, 0), 2, 1e-12);     /* against either end wall */
  ck_assert_double_eq_tol(bed_at(&setup, 1), 2, 1e-12);
  ck_assert_double_eq_tol(bed_at(&setup, 3.5), 2.6, 1e-12); /* fluid with nothing under it */
  ck_assert_double_eq_tol(bed_at(&setup, 2), 1.5, 1e-12);   /* nothing at all */
}
END_TEST

enum { PROBE_SUM = FLUID_SUMS + 3 * SHAPE_SUMS };

/* Returns the point's line in the grid. */
static int64_t check_point(const simulation_case *setup, const cell_grid *grid, const subdomain_map *map,
                           sensor_point point) {
  const grid_line *line = &map->lines[point.cell / (uint32_t)grid->cells[FAST]];
  ck_assert(line < map->lines + map->owned_lines);
  const bool is_probe = point.kind == POINT_OF_PROBE;
  if (is_probe) ck_assert_int_eq(point.sum, PROBE_SUM + point.number * PROBE_SUMS);
  const int64_t cell[3] = {point.cell % (uint32_t)grid->cells[FAST], line->middle, line->slow};
  const sensor_spec *sensor = &(is_probe ? setup->probes : setup->gauges)[point.number];
  for (int order = FAST; order <= SLOW; order++) {
    const int a = grid->axis[order];
    const int64_t units = position_unwrap(point.position[a], cell[order] * grid->width[order]);
    ck_assert_int_eq(grid_cell_at(grid, order, units), cell[order]);
    const double at = grid_metres(grid, a, units);
    if (grid->periodic[order] && sensor->position[a] == setup->domain_max[a])
      ck_assert_double_eq_tol(fabs(at - 1), 1, 1e-8); /* either side of the seam */
    else if (is_probe || a < 2)
      ck_assert_double_eq_tol(at, sensor->position[a], 1e-8);
    else
      ck_assert_double_eq_tol(at, bed_at(setup, sensor->position[0]) + (point.height + 0.5) * 0.05, 1e-8);
  }
  return (int64_t)line->slow * grid->cells[MIDDLE] + line->middle;
}

START_TEST(every_sensor_point_is_made_once_where_it_was_counted) {
  const int dimensions = 2 + _i / 6 % 2;
  const double y = dimensions == 3 ? 0.4 : 0;
  shape_spec shapes[] = {open_tank_of(0, 0, 0, 2, 1, 1), box_of(ROLE_FLUID, 0, 0, 0, 2, 1, 0.5),
                         box_of(ROLE_WALL, 1, 0, 0, 1.5, 1, 0.3)};
  simulation_case setup = CASE_OF(dimensions, 0.1, shapes);
  if (_i >= 12) {
    setup.model.periodic[0] = setup.model.periodic[1] = true;
    setup.domain_min[0] = 0;
    setup.domain_max[0] = 2;
  }
  setup.gauges = (sensor_spec[]){{.position = {0.33, y}}, {.position = {1.21, y}}};
  setup.probes = (sensor_spec[]){{.position = {0.1, y, 0.2}}, {.position = {setup.domain_max[0], y, 1}}};
  setup.gauge_count = setup.probe_count = 2;
  case_census census = census_of(&setup, LINEARIZATIONS[_i % 6]);
  partition decomposition = cut(&census, 7);
  int per_sensor[2][2] = {0};
  for (int rank = 0; rank < 7; rank++) {
    subdomain_map map = subdomain_map_make(&decomposition, rank);
    size_t count;
    sensor_point *points = sensor_points_owned(&setup, &census.grid, &map, &count);
    for (size_t p = 0; p < count; p++) {
      census.line_sensor_points[check_point(&setup, &census.grid, &map, points[p])]--;
      per_sensor[points[p].kind][points[p].number]++;
    }
    free(points);
    subdomain_map_release(&map);
  }
  const int expected[2][2] = {[POINT_OF_PROBE] = {1, 1}, [POINT_OF_GAUGE] = {20, 14}};
  ck_assert_mem_eq(per_sensor, expected, sizeof expected);
  for (int64_t line = 0; line < grid_line_count(&census.grid); line++)
    ck_assert_uint_eq(census.line_sensor_points[line], 0);
  partition_release(&decomposition);
  census_release(&census);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, particles_do_not_depend_on_ranks_linearization_or_origin, 0, SWEEP(12));
  tcase_add_loop_test(tests, fluid_starts_hydrostatic_under_its_own_surface, 0, COUNT_OF(LINEARIZATIONS));
  tcase_add_loop_test(tests, a_gauge_stands_on_the_lowest_wall, 2, 4);
  tcase_add_loop_test(tests, every_sensor_point_is_made_once_where_it_was_counted, 0, 24);
  tcase_add_loop_test(tests, a_period_keeps_exactly_the_sites_inside_it, 0, SWEEP(63));
}
