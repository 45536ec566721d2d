#include "base/heap.h"
#include "formats/fixture.h"
#include "formats/particles/particle_file.h"

static particle_cloud cloud;

static const char *const spellings[] = {
    "0.5 1 -2\n500000.001 4 5",
    "\uFEFF0.5\t1\t-2\r\n\r\n# a comment\r\n  500000.001   4 5 # another\r\n\r\n",
    "2\nRun 3 of 12\n# x and y\n0.5 1 -2 7 red\n500000.001 4 5 8 dark blue\n",
    "0.5,1,-2\n,,\n500000.001, 4, 5,\n",
    "0,5 1 -2\n500000,001\t4\t5\n",
    "sep=;\nTank;;\nZ;id;X (m);y [m]\nm;;m;m\n-2;a;0,5;1\n5;;500000,001;4\n",
    ",\"y\",\"x\",z\n0,\"1\",\"0,5\",-2\n1,4,\"500000,001\",5\n",
    "# z (m) y (m) x (m)\n-2 1 0.5\n5 4 500000.001\n",
    "//X,Y,Z\n5D-1,1,-2\n500000.001,4,5\n",
    ",,0.5,1,\u22122\n,,500000.001,4,5\n",
    "id\tx\ty\tz\n\t0.5\t1\t-2\n7\t500000.001\t4\t5\n",
    "pos_z,Y_coord,x_min,Position X\n-2,1,0,0.5\n5,4,0,500000.001\n",
    "a,b,c\n0.5,1,-2\n500000.001,4,5\n",
};

START_TEST(every_spelling_gives_the_same_particles) {
  EXPECT_READ(particle_cloud_read(text_write(spellings[_i]), false, NULL, &cloud));
  ck_assert(cloud.count == 2 && cloud.dimensions == 3 && !cloud.velocities && !cloud.pressures && !cloud.types);
  ck_assert(bytes_equal(cloud.positions, (double[]){0.5, 1, -2, 500000.001, 4, 5}, sizeof(double[6])));
  particle_cloud_release(&cloud);
}

START_TEST(velocity_and_pressure_go_by_name) {
  EXPECT_READ(particle_cloud_read(text_write("P W x y z Vx\n9810 -1 1 2 3 0.25\n"), false, NULL, &cloud));
  ck_assert(bytes_equal(cloud.velocities, (double[]){0.25, 0, -1}, sizeof(double[3])));
  ck_assert(cloud.pressures[0] == 9810 && cloud.positions[0][2] == 3);
  particle_cloud_release(&cloud);
}

START_TEST(two_coordinates_come_first) {
  const char *const texts[] = {"1 2\n", "z,x,w,u\n2,1,4,3\n", "x y u v\n1 2 3 4\n"};
  EXPECT_READ(particle_cloud_read(text_write(texts[_i]), false, NULL, &cloud));
  ck_assert_int_eq(cloud.dimensions, 2);
  ck_assert(bytes_equal(cloud.positions, (double[]){1, 2, 0}, sizeof(double[3])));
  if (_i > 0) ck_assert(bytes_equal(cloud.velocities, (double[]){3, 4, 0}, sizeof(double[3])));
  particle_cloud_release(&cloud);
}

START_TEST(stated_units_are_converted_but_not_under_a_scale) {
  const bool is_scaled = _i;
  EXPECT_READ(
      particle_cloud_read(text_write("x_mm,z (cm),u [ft/s],p in kPa\n50,15,10,1.25\n"), is_scaled, NULL, &cloud));
  ck_assert(bytes_equal(cloud.positions, is_scaled ? (double[]){50, 15} : (double[]){0.05, 0.15}, sizeof(double[2])));
  ck_assert(cloud.velocities[0][0] == 3.048 && cloud.pressures[0] == 1250);
  ck_assert(cloud.units[0] == 0.001 && cloud.units[1] == 0.01 && cloud.units[2] == 0);
  particle_cloud_release(&cloud);
}

static const refusal refusals[] = {
    {"", "input: this file is empty"},
    {"x y z\n", "input: found no row"},
    {"nan nan nan\n1 2 3\n", "input:1: column 1 holds \"nan\""},
    {"1.0x 2 3\n1 2 3\n", "input:1: the unit \"x\" of \"1.0x\" is not known"},
    {"x,z,vx,p\nabout 0.05,0.05,0.25,1250.5\n0.05,0.15,0.25,1250.5\n", "input:2: column 1 holds \"about 0.05\""},
    {"1 2 3\n1 2 1e31\n", "input:2: 1e+31 is too large"},
    {"1,2,3\n#N/A,2,3\n", "holds \"#N/A\""},
    {"1;2;3\n#NV;2;3\n", "holds \"#NV\""},
    {"1 2 3\n\n1 2", "input:3: there is no value in column 3"},
    {"1,2,3\n1,,3\n", "input:2: there is no value in column 2"},
    {"1 2\n1 2 3\n", "input:2: \"1 2 3\" has 3 cells, but other rows have 2"},
    {"3\n1 2 3\n4 5 6\n", "input:1: a number alone declares 3 rows, but the file ends after 2"},
    {"1.5;2;3\n1,234;2;3\n", "input:2: with \"1,234\", the numbers hold both points and commas"},
    {"x,y,z\n0,5,1,5,2,5\n", "input:2: the row has 6 cells, but the header on line 1 has 3"},
    {"id x y z mass\n 1 2 3 4\n", "the row has 4 cells, but the header on line 1 has 5"},
    {"1,000\t2\t3\n", "may mark decimals or thousands"},
    {",2,3\n1,2,3\n", "input:2: this row starts in an earlier column"},
    {"x y z u vx\n1 2 3 4 5\n", "names vx twice"},
    {",5\n", "input:1: this row has one coordinate"},
    {"x z v\n1 2 3\n", "names vy, but not y"},
    {"id,a,b,c\n1,2,3,4\n", "which columns are x, y and z"},
    {"x y z (mm)\n1 2 3\n", "column 3 is in mm, but column 1 states no unit"},
    {"# coordinates in mm\n1 2 3\n", "input:1: this line speaks of \"mm\""},
    {"x (deg),y (deg)\n1,2\n",
     "is not that of a length. Use m, cm, mm, km, ft or in; or give its size in the key scale"},
};

START_TEST(a_bad_file_is_refused) {
  EXPECT_REFUSED(particle_cloud_read(text_write(refusals[_i].text), false, NULL, &cloud), refusals[_i].message);
  ck_assert(cloud.count == 0 && !cloud.positions);
}

void add_tests(TCase *tests) {
  scratch_add(tests);
  tcase_add_loop_test(tests, every_spelling_gives_the_same_particles, 0, COUNT_OF(spellings));
  tcase_add_test(tests, velocity_and_pressure_go_by_name);
  tcase_add_loop_test(tests, two_coordinates_come_first, 0, 3);
  tcase_add_loop_test(tests, stated_units_are_converted_but_not_under_a_scale, 0, 2);
  tcase_add_loop_test(tests, a_bad_file_is_refused, 0, COUNT_OF(refusals));
}
