#include "case/fixture.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char folder[PATH_MAX / 2];

static void make_folder(void) {
  snprintf(folder, sizeof folder, "%s/spume_case_XXXXXX", P_tmpdir);
  ck_assert_ptr_nonnull(mkdtemp(folder));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  return remove(path);
}

static void remove_folder(void) { nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

void fixture_attach(TCase *tests) { tcase_add_checked_fixture(tests, make_folder, remove_folder); }

const char *fixture_path(const char *name) {
  static char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  return path;
}

const char *fixture_write(const char *name, const char *text) {
  const char *path = fixture_path(name);
  FILE *file = fopen(path, "w");
  ck_assert_ptr_nonnull(file);
  fputs(text, file);
  ck_assert_int_eq(fclose(file), 0);
  return path;
}

char *fixture_read(FILE *stream) {
  ck_assert_ptr_nonnull(stream);
  ck_assert_int_eq(fseek(stream, 0, SEEK_END), 0);
  const size_t size = (size_t)ftell(stream);
  char *text = heap_allocate(size + 1, 1);
  ck_assert_int_eq(fseek(stream, 0, SEEK_SET), 0);
  ck_assert_uint_eq(fread(text, 1, size, stream), size);
  fclose(stream);
  return text;
}

spume_status fixture_try_file(const char *path, const char *const *flags, simulation_case *loaded) {
  spume_options *options = spume_options_create();
  for (; flags && *flags; flags += 2)
    ck_assert_msg(spume_options_set(options, flags[0], flags[1]) == SPUME_OK, "%s", status_message());
  const spume_status status = case_load(path, options, loaded);
  spume_options_destroy(options);
  return status;
}

simulation_case fixture_load(const char *text, const char *const *flags) {
  simulation_case loaded;
  ck_assert_msg(fixture_try_file(fixture_write("a.cfg", text), flags, &loaded) == SPUME_OK, "%s", status_message());
  return loaded;
}

void fixture_expect_message(const char *part) {
  ck_assert_msg(strstr(status_message(), part), "\"%s\" is not in: %.900s", part, status_message());
}

void fixture_expect_refusal(const char *text, const char *const *flags, const char *part) {
  simulation_case loaded;
  ck_assert_msg(fixture_try_file(fixture_write("a.cfg", text), flags, &loaded) == SPUME_BAD_INPUT,
                "no refusal with: %s", part);
  fixture_expect_message(part);
}

#define SAME(field) ck_assert_mem_eq(&one->field, &other->field, sizeof one->field)

static void expect_same_model(const physics_model *one, const physics_model *other) {
  SAME(dimensions);
  SAME(deltap);
  SAME(gravity);
  SAME(periodic);
  SAME(fluid_count);
  SAME(fluids);
  SAME(corrects_gradient);
  SAME(materials.used);
  SAME(filter);
  SAME(filter_every);
  SAME(xsph);
  SAME(shifting);
  SAME(interface_repulsion);
  SAME(turbulence);
  SAME(smagorinsky);
  SAME(sps_isotropic);
  SAME(scheme);
  SAME(kernel);
  SAME(h_over_dp);
  SAME(walls);
  SAME(density_diffusion);
  SAME(density_diffusion_coefficient);
  SAME(artificial_viscosity);
  SAME(neighbor_skin);
  SAME(integrator);
  SAME(cfl);
  SAME(fixed_dt);
}

static void expect_same_shape(const shape_spec *one, const shape_spec *other) {
  ck_assert_pstr_eq(one->name, other->name);
  SAME(role);
  SAME(kind);
  SAME(min);
  SAME(max);
  SAME(open);
  SAME(center);
  SAME(base);
  SAME(top);
  SAME(radius);
  SAME(velocity);
  SAME(fluid);
  SAME(slip);
}

static void expect_same_sensors(const sensor_spec *one, const sensor_spec *other, size_t count) {
  for (; count > 0; count--, one++, other++) {
    ck_assert_str_eq(one->name, other->name);
    SAME(position);
  }
}

static void expect_same_case(const simulation_case *one, const simulation_case *other) {
  ck_assert_str_eq(one->name, other->name);
  SAME(reference_height);
  SAME(domain_min);
  SAME(domain_max);
  SAME(end_time);
  SAME(frames_every);
  SAME(series_every);
  SAME(omitted_fields);
  SAME(added_fields);
  SAME(frame_walls);
  SAME(frame_compression);
  SAME(frame_partitions);
  SAME(gauge_count);
  SAME(probe_count);
  SAME(geometry.shape_count);
  SAME(geometry.origin);
  SAME(geometry.wall_layers);
  expect_same_model(&one->model, &other->model);
  for (size_t index = 0; index < one->geometry.shape_count; index++)
    expect_same_shape(&one->geometry.shapes[index], &other->geometry.shapes[index]);
  expect_same_sensors(one->gauges, other->gauges, one->gauge_count);
  expect_same_sensors(one->probes, other->probes, one->probe_count);
  ck_assert(strcmp(one->resolved_text, other->resolved_text) == 0);
}

void fixture_expect_same(simulation_case one, simulation_case other) {
  expect_same_case(&one, &other);
  case_release(&one);
  case_release(&other);
}
