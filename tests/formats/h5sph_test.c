#include "base/heap.h"
#include "formats/fixture.h"
#include "formats/particles/particle_file.h"

#include <hdf5.h>
#include <math.h>
#include <unistd.h>

enum { X, Y, Z, NORMAL_X, NORMAL_Y, NORMAL_Z, VOLUME, SURFACE, TYPE, KENT, INDEX, FIRST, SECOND, THIRD, FIELD_COUNT };

static const char *const names[FIELD_COUNT] = {
    "Coords_0", "Coords_1",     "Coords_2", "Normal_0",      "Normal_1",        "Normal_2",        "Volume",
    "Surface",  "ParticleType", "KENT",     "AbsoluteIndex", "VertexParticle1", "VertexParticle2", "VertexParticle3"};

typedef struct {
  double records[5][FIELD_COUNT];
  bool is_wide, is_reversed, is_compressed, is_unwritten;
  const char *name, *left_out;
  hsize_t count;
} file_recipe;

/* The segment comes before its vertices, and names them clockwise about its normal. */
static const file_recipe sound = {.records = {{0.5, 0.5, 1, 0, 0, 0, 0.125, 0, CLOUD_FLUID, 0, 0},
                                              {1, 1, 0, 0, 0, 1, 0, 4.5, CLOUD_SEGMENT, 2, 1, 30, 20, 10},
                                              {0, 0, 0, 0, 0, 0, 0, 0, CLOUD_VERTEX, 0, 30},
                                              {3, 0, 0, 0, 0, 0, 0, 0, CLOUD_VERTEX, 0, 10},
                                              {0, 3, 0, 0, 0, 0, 0, 0, CLOUD_VERTEX, 0, 20}},
                                  .name = "Compound",
                                  .left_out = "",
                                  .count = 5};
static particle_cloud cloud;

static const char *recipe_write(const file_recipe *recipe) {
  const hid_t held = H5Tcreate(H5T_COMPOUND, sizeof *recipe->records), stored = H5Tcopy(held);
  const hid_t real = recipe->is_wide ? H5T_IEEE_F64BE : H5T_IEEE_F32LE,
              whole = recipe->is_wide ? H5T_STD_I64LE : H5T_STD_I32LE;
  for (size_t place = 0; place < FIELD_COUNT; place++) {
    const size_t field = recipe->is_reversed ? FIELD_COUNT - 1 - place : place;
    H5Tinsert(held, names[field], field * sizeof(double), H5T_NATIVE_DOUBLE);
    if (strcmp(names[field], recipe->left_out) != 0)
      H5Tinsert(stored, names[field], place * sizeof(double), field < TYPE ? real : whole);
  }
  const hid_t file = H5Fcreate("input", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t space = H5Screate_simple(1, &recipe->count, NULL), creation = H5Pcreate(H5P_DATASET_CREATE);
  if (recipe->is_compressed)
    ck_assert(H5Pset_chunk(creation, 1, &recipe->count) >= 0 && H5Pset_deflate(creation, 9) >= 0);
  const hid_t records = H5Dcreate2(file, recipe->name, stored, space, H5P_DEFAULT, creation, H5P_DEFAULT);
  ck_assert(recipe->is_unwritten || H5Dwrite(records, held, H5S_ALL, H5S_ALL, H5P_DEFAULT, recipe->records) >= 0);
  ck_assert_int_ge(H5close(), 0);
  return "input";
}

START_TEST(widths_order_and_compression_change_nothing) {
  file_recipe recipe = sound;
  recipe.is_wide = _i & 1;
  recipe.is_reversed = _i & 2;
  recipe.is_compressed = _i == 3;
  EXPECT_READ(particle_cloud_read(recipe_write(&recipe), false, NULL, &cloud));
  ck_assert(cloud.count == 5 && cloud.dimensions == 3 && !cloud.velocities);
  for (size_t index = 0; index < cloud.count; index++) {
    const double *record = sound.records[index];
    ck_assert_mem_eq(cloud.positions[index], record + X, sizeof(double[3]));
    ck_assert_mem_eq(cloud.normals[index], record + NORMAL_X, sizeof(double[3]));
    ck_assert(cloud.types[index] == record[TYPE] && cloud.patches[index] == record[KENT]);
  }
  ck_assert_uint_eq(cloud.segments.count, 1);
  ck_assert_mem_eq(cloud.segments.corners, ((float[]){0, 0, 0, 3, 0, 0, 0, 3, 0}), sizeof(float[9]));
  ck_assert_int_eq(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL), 0);
  particle_cloud_release(&cloud);
}

START_TEST(only_some_fields_are_needed) {
  file_recipe recipe = sound;
  recipe.left_out = "KENT";
  EXPECT_READ(particle_cloud_read(recipe_write(&recipe), false, NULL, &cloud));
  ck_assert_ptr_null(cloud.patches);
  particle_cloud_release(&cloud);
  const int needed[] = {X, Z, NORMAL_Y, TYPE, INDEX, THIRD};
  for (size_t index = 0; index < COUNT_OF(needed); index++) {
    recipe.left_out = names[needed[index]];
    EXPECT_REFUSED(particle_cloud_read(recipe_write(&recipe), false, NULL, &cloud), recipe.left_out);
  }
}

static const struct {
  int record, field;
  double value;
  const char *message;
} faults[] = {
    {2, Y, NAN, "input: particle 3 has a Coords_1 of nan"},
    {0, NORMAL_Y, INFINITY, "particle 1 has a Normal_1 of inf"},
    {4, TYPE, 7, "particle 5 has a ParticleType of 7"},
    {1, SECOND, 0, "particle 2 is a segment on vertex 0, which is not in this file"},
    {4, INDEX, 10, "two vertices have an AbsoluteIndex of 10"},
};

START_TEST(a_bad_value_is_refused) {
  file_recipe recipe = sound;
  recipe.records[faults[_i].record][faults[_i].field] = faults[_i].value;
  EXPECT_REFUSED(particle_cloud_read(recipe_write(&recipe), false, NULL, &cloud), faults[_i].message);
  ck_assert(cloud.count == 0 && !cloud.positions);
}

START_TEST(a_bad_file_is_refused) {
  ck_assert_int_eq(truncate(recipe_write(&sound), 2000), 0);
  EXPECT_REFUSED(particle_cloud_read("input", false, NULL, &cloud), "input: this HDF5 file is damaged or cut short");
  file_recipe recipe = sound;
  recipe.is_unwritten = true;
  recipe.count = MAX_CLOUD_PARTICLES;
  EXPECT_REFUSED(particle_cloud_read(recipe_write(&recipe), false, NULL, &cloud), "damaged or cut short");
  recipe.count++;
  EXPECT_REFUSED(particle_cloud_read(recipe_write(&recipe), false, NULL, &cloud), "from 1 to 500,000,000");
  recipe.name = "Other";
  EXPECT_REFUSED(particle_cloud_read(recipe_write(&recipe), false, NULL, &cloud), "not h5sph");
}

void add_tests(TCase *tests) {
  scratch_add(tests);
  tcase_add_loop_test(tests, widths_order_and_compression_change_nothing, 0, 4);
  tcase_add_test(tests, only_some_fields_are_needed);
  tcase_add_loop_test(tests, a_bad_value_is_refused, 0, COUNT_OF(faults));
  tcase_add_test(tests, a_bad_file_is_refused);
}
