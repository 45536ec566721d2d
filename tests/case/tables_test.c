/* What the keys that name a table make of its headings, units and clock. */
#include "case/fixture.h"

#include <math.h>
#include <stdlib.h>

#define FLAT "dimensions = 2; deltap = 0.04; time = { end = 2; };\n"
#define TANK "{ role = wall; shape = tank; min = [-0.2, 0]; max = [2, 0.6]; open = [\"z+\"]; }"
#define POOL "{ role = fluid; shape = box; min = [0, 0]; max = [2, 0.32]; }"
#define INLET(keys)                                                                                                    \
  FLAT "geometry = (" TANK ", { name = in; role = inlet; shape = box; min = [0, 0]; max = [0.16, 0.2]; direction = "   \
       "\"x+\"; " keys " });\n"
#define DISCHARGE(keys) INLET("discharge_table = \"t.csv\"; " keys)
#define OUTLET(keys)                                                                                                   \
  FLAT "geometry = (" TANK ", " POOL                                                                                   \
       ");\noutlets = ({ name = o; min = [1.8, 0]; max = [2, 0.6]; direction = \"x+\"; " keys " });\n"
#define LEVEL(keys) OUTLET("level_table = \"t.csv\"; " keys)
#define GRAVITY FLAT "geometry = (" TANK ", " POOL "); gravity_table = \"t.csv\";\n"
#define GRAVITY_3D SMALL_CASE "gravity_table = \"t.csv\";\n"
#define PADDLE(keys)                                                                                                   \
  FLAT "geometry = (" TANK ", " POOL ", { name = piston; role = wall; shape = box; min = [-0.12, 0]; max = [0, 0.6]; " \
       "motion = { type = table; file = \"t.csv\"; " keys " }; });\n"
#define DROPS(keys) FLAT "geometry = ({ role = fluid; shape = particles; file = \"t.csv\"; " keys " });\n"

static const char LATE[] = "22.0 0\n22.5 0.05\n23.0 0.15\n23.5 0.2\n";

/* Checks that the run's own case gives the same again. */
static simulation_case load(const char *table, const char *text) {
  fixture_write("t.csv", table);
  simulation_case first = fixture_load(text, NULL);
  fixture_expect_same(first, fixture_load(first.resolved_text, NULL));
  return fixture_load(text, NULL);
}

typedef struct {
  const char *table, *text;
  double time, values[3];
} reading;

static const reading ZONES[] = {
    {"time (h),Q (m3/s)\n0,0\n0.5,0.1\n1,0\n", DISCHARGE(""), 900, {0.05}},
    {"time (minutes),Q\n0,0\n0.5,0.1\n1,0\n", DISCHARGE(""), 30, {0.1}},
    {"time (s),Q (l/s)\n0,0.5\n1,0.5\n", DISCHARGE(""), 1, {0.0005}},
    {"Q (m3/s),time (s)\n0,0\n0.05,0.5\n0.1,1\n", DISCHARGE(""), 0.5, {0.05}},
    {"row,level (m),Inflow,t,note\n1,2,0.1,0,a\n2,2,0.3,1,b\n", DISCHARGE(""), 0.5, {0.2}},
    {"t,weir (m),weir (l/s/m)\n0,2,100\n", DISCHARGE(""), 0, {0.1}},
    {"t,Q1 (cfs),Q2 (cfs)\n0,1,2\n", DISCHARGE("column = Q2;"), 0, {0.056633693184}},
    {"0,0.1,0.2\n", DISCHARGE("column = 3;"), 0, {0.2}},
    {"time_h,Q\n10,0\n11,0.2\n", DISCHARGE("time_shift = -36000;"), 900, {0.05}},
    {"t,u (cm/s)\n0,25\n", INLET("velocity_table = \"t.csv\";"), 0, {0.25}},
    {"time (s),level (cm)\n0,20\n1,5\n", LEVEL(""), 1, {0.05}},
    {"1709287200 0.2\n1709287202 0.3\n", LEVEL("time_shift = -1709287200;"), 1, {0.25}},
    {"t,p (kPa)\n0,1.5\n", OUTLET("pressure_table = \"t.csv\";"), 0, {1500}},
    {"t (h),level (north)\n0,20\n1,40\n", LEVEL("header = \"t (h), level (cm)\";"), 1800, {0.3}},
    {"Depth 0.4\r\n\r\nin cm\r\n0 0.2\r\n2 0.4\r\n", LEVEL("title_lines = 3;"), 1, {0.3}},
    {";20;0;7\n;40;2\n", DISCHARGE("header = \"Q (l/s) time\";"), 1, {0.03}},
    {"0;1.250\n", DISCHARGE("decimal_mark = point;"), 0, {1.25}},
    {"0\t1,250\n", DISCHARGE("decimal_mark = comma;"), 0, {1.25}}};

START_TEST(a_zone_gets_its_value_in_si) {
  simulation_case setup = load(ZONES[_i].table, ZONES[_i].text);
  ck_assert_double_eq_tol(zone_setting_at(&setup.zones->setting, ZONES[_i].time), ZONES[_i].values[0], 1e-14);
  ck_assert_uint_eq(setup.warning_count, 0);
  case_release(&setup);
}
END_TEST

static const reading GRAVITIES[] = {
    {"time (s),gx (g),gz (g)\n0,0,-1\n1,0.1,-1\n", GRAVITY, 1, {0.980665, 0, -9.80665}},
    {"gz,gx,t\n-9,1,0\n", GRAVITY, 0, {1, 0, -9}},
    {"t,gx,gy\n0,1,-9\n", GRAVITY, 0, {1, 0, -9}},
    {"t,gx,gy,gz\n0,1,0,-9\n", GRAVITY, 0, {1, 0, -9}},
    {"t,sway,gz\n0,1,-9\n", GRAVITY, 0, {1, 0, -9}},
    {"5 1 -9\n6 2 -9\n", GRAVITY "time_shift = -5;", 0.5, {1.5, 0, -9}},
    {"t,Acc Z (cm/s2),a_y [ft/s^2],id,g_x (m/s2)\n0,-900,10,7,1\n", GRAVITY_3D, 0, {1, 3.048, -9}},
    {"t,gz,gy,note\n0,-9,2,calm\n", GRAVITY_3D, 0, {0, 2, -9}}};

START_TEST(gravity_goes_by_its_headings) {
  simulation_case setup = load(GRAVITIES[_i].table, GRAVITIES[_i].text);
  double gravity[3];
  case_gravity_at(&setup, GRAVITIES[_i].time, gravity);
  for (int axis = 0; axis < 3; axis++) ck_assert_double_eq_tol(gravity[axis], GRAVITIES[_i].values[axis], 1e-14);
  ck_assert_uint_eq(setup.warning_count, 0);
  case_release(&setup);
}
END_TEST

/* Where the paddle is at that time, to 1% of its stroke; how it has turned, in radians; and the warnings. */
static const reading PADDLES[] = {
    {"time,stroke,Remarks\n0,0,checked\n0.05,0.015,checked\n1.5,0.025,checked\n", PADDLE("x = stroke;"), 2, {0.025}},
    {"variables=t,stroke\nzone\n0 0\n1 0.05\n2 0.1\n", PADDLE("x = stroke; relative = true;"), 1, {0.05}},
    {"stroke_mm,t\n0,0\n100,2\n", PADDLE("x = stroke;"), 1, {0.05}},
    {"stroke_mm,t\n0,0\n100,2\n", PADDLE("x = 1; scale = 0.001;"), 1, {0.05}},
    {"t,x (cm)\n0,0\n2,10\n", PADDLE("x = x; scale = -0.01;"), 1, {-0.05}},
    {"t,x (cm)\n0,0\n2,10\n", PADDLE("x = x; scale = 0.005;"), 1, {0.025, 0, 1}},
    {"t,x (m)\n0,0\n2,0.1\n", PADDLE("x = x; scale = 2;"), 1, {0.1}},
    {"t,x (V)\n0,0\n2,10\n", PADDLE("x = x; scale = 0.01;"), 1, {0.05}},
    {"t,roll (rad)\n0,0\n2,0.1\n", PADDLE("angle = roll;"), 1, {0, 0.05}},
    {"t,roll (rad)\n0,0\n2,0.1\n", PADDLE("angle = roll; angle_scale = 57.2958;"), 1, {0, 0.05}},
    {LATE, PADDLE("x = 2; relative = true; time_shift = -22;"), 0.75, {0.1}},
    {LATE, PADDLE("x = 2; time_shift = -22; start = 0.5;"), 1.25, {0.1}},
    {"1 0\n1.5 0.1\n", PADDLE("x = 2;"), 1.25, {0.05}}};

START_TEST(a_unit_is_applied_once) {
  const reading *wanted = &PADDLES[_i];
  simulation_case setup = load(wanted->table, wanted->text);
  const motion_spec *motion = &setup.bodies->motion;
  ck_assert_double_eq_tol(prescribed_dof(motion, 0, wanted->time).value, wanted->values[0], 5e-4);
  ck_assert_double_eq_tol(prescribed_dof(motion, DOF_ANGLE, wanted->time).value, wanted->values[1], 5e-4);
  ck_assert_double_eq((double)setup.warning_count, wanted->values[2]);
  case_release(&setup);
}
END_TEST

START_TEST(particles_in_millimetres_need_no_scale_and_may_keep_one) {
  const char *const texts[] = {DROPS(""), DROPS("scale = 0.001;"), DROPS("scale = 0.0011;")};
  simulation_case setup = load("x (mm),z (mm)\n20,20\n60,20\n100,20\n", texts[_i]);
  ck_assert_double_eq_tol(setup.geometry.shapes->max[0], _i < 2 ? 0.12 : 0.13, 1e-12);
  ck_assert_uint_eq(setup.warning_count, _i == 2);
  case_release(&setup);
}
END_TEST

static const char *const WARNINGS[][3] = {
    {LATE, PADDLE("x = 2; relative = true;"),
     "runs from 22 to 23.5 s, outside the run's 0 to 2 s, so only its first row counts. Set time_shift = -22;"},
    {"1 0\n2 0.1\n", PADDLE("x = 2; start = 1;"), "runs from 2 to 3 s"},
    {"t (h),Q\n1,0.1\n2,0.2\n", DISCHARGE("time_shift = 60;"), "Set time_shift = -3600;"},
    {"45352.5 0.2\n45353 0.3\n", LEVEL(""), "a spreadsheet's dates, first head them \"time (d)\""},
    {"-5 0.2\n-1 0.3\n", LEVEL(""), "only its last row counts. Set time_shift = 5;"},
    {"t,gz\n10:00:00,-9\n10:00:01,-8\n", GRAVITY, "Set time_shift = -36000;"},
    {"t,x (mm)\n0,0\n2,0.05\n", PADDLE("x = 2; scale = 2;"),
     "scale: this takes the place of the unit that the file states"},
    {"t,x (mm),z (m)\n0,0,0\n2,50,0.1\n", PADDLE("x = 2; z = 3; scale = 0.001;"), "counts as 0.001, not 1."}};

START_TEST(a_record_outside_the_run_or_a_scale_at_odds_is_reported) {
  simulation_case setup = load(WARNINGS[_i][0], WARNINGS[_i][1]);
  ck_assert_uint_eq(setup.warning_count, 1);
  ck_assert_msg(strstr(setup.warnings[0], WARNINGS[_i][2]), "%s", setup.warnings[0]);
  case_release(&setup);
}
END_TEST

START_TEST(two_tables_keep_their_dates_in_step) {
  fixture_write("g.csv", "t,gz\n2024-03-01 10:00:00,-9.81\n");
  fixture_write("t.csv", "t,level\n2024-03-01 09:59:59,0.1\n2024-03-01 10:00:01,0.3\n");
  fixture_expect_refusal(LEVEL("") "gravity_table = \"g.csv\";", NULL, "Add time_shift = -1; beside this key");
  simulation_case setup = fixture_load(LEVEL("time_shift = -1;") "gravity_table = \"g.csv\";", NULL);
  ck_assert_double_eq_tol(zone_setting_at(&setup.zones->setting, 0), 0.2, 1e-14);
  case_release(&setup);
}
END_TEST

static const char *const FAULTS[][3] = {
    {"time,stroke\n,0\n0.01,0.002\n", PADDLE("x = stroke;"), "t.csv:2: there is no value in column 1"},
    {"t,x (V)\n0,0\n2,10\n", PADDLE("x = x;"), "or give its size in the key scale"},
    {"t,roll (mm)\n0,0\n2,10\n", PADDLE("angle = roll;"), "\"mm\" of \"roll (mm)\" is not that of an angle"},
    {"-3 0\n-1 0.1\n", PADDLE("x = 2;"),
     "ends before the motion starts, so the wall would not move. Set time_shift = 3;"},
    {"t,Q (cm)\n0,1\n", DISCHARGE(""), "t.csv:1: the unit \"cm\" of \"Q (cm)\" is not that of a discharge"},
    {"t,Q (buckets)\n0,1\n", DISCHARGE(""), "the unit \"buckets\" of \"Q (buckets)\" is not known"},
    {"t,Q (buckets),n\n0,1,2\n", DISCHARGE(""), "\"buckets\""},
    {"t,Q,n\n0,,2\n1,,3\n", DISCHARGE(""), "there is no value in column 2"},
    {"t,Q1,Q2\n0,1,2\n", DISCHARGE(""),
     "2 is \"Q1\", 3 is \"Q2\". Choose one by its heading or number, as in column = 2;"},
    {"t,Q1,Q2\n0,1,2\n", DISCHARGE("column = Q3;"), "t.csv has no column \"Q3\""},
    {"t,velocity\n0,1\n", DISCHARGE(""), "Use velocity_table, or head it \"discharge\""},
    {"Q,Zeitpunkt\n0,0\n0.1,1\n", DISCHARGE(""), "no column is the time"},
    {"", INLET("discharge = 0.1; time_shift = 1;"), "time_shift: this has no effect without a table"},
    {"", OUTLET("level = 0.1; column = 2;"), "column: this has no effect without a table"},
    {"", SMALL_CASE "time_shift = 1;", "this shifts gravity_table, and there is none"},
    {"", OUTLET("level = 0.1; title_lines = 2;"), "title_lines: this has no effect without a table"},
    {"", SMALL_CASE "header = \"t, gz\";", "this describes gravity_table, and there is none"},
    {"t,level (north)\n0,1\n", LEVEL(""), "give the columns' headings in the key header"},
    {"# tide\nDepth 0.4\n0 1\n", LEVEL(""), "set title_lines = 2"},
    {"0;1.250\n", LEVEL(""), "set decimal_mark = \"point\""},
    {"0;1.250\n", LEVEL("decimal_mark = comma;"), "goes against the key decimal_mark"},
    {"0,1,5\n", LEVEL("header = \"t, level\";"), "the row has 3 cells, but the key header has 2"},
    {"t (h),level (north)\n0,1\n1,2\n", LEVEL("header = \"t, level\";"), "t.csv:1: this line speaks of \"h\""},
    {"0,1\n", LEVEL("title_lines = 5;"), "found no row"},
    {"t,gx\n0,1\n", GRAVITY, "no column is headed gz"},
    {"t,gx,gy,gz\n0,0,1,-9\n", GRAVITY, "gy is 1 at the time 0, but a 2D case has only x and z"},
    {"t,gz,sway\n0,-9,1\n", GRAVITY, "needs time, gx, gz, in that order or with those headings"},
    {"gx,gy,gz\n0,0,-9\n", GRAVITY, "no column is the time"},
    {"t,gx,ax,gz\n0,0,0,-9\n", GRAVITY, "an axis has two columns"},
    {"t gx gz (g)\n0 0.1 -1\n", GRAVITY, "column 3 is in g, but column 2 states no unit"}};

START_TEST(faults_are_named) {
  fixture_write("t.csv", FAULTS[_i][0]);
  fixture_expect_refusal(FAULTS[_i][1], NULL, FAULTS[_i][2]);
}
END_TEST

START_TEST(a_resume_minds_the_shift_and_an_older_case_needs_none) {
  simulation_case plain = load(LATE, LEVEL("")), shifted = load(LATE, LEVEL("time_shift = -22;"));
  ck_assert(!strstr(plain.resolved_text, "time_shift") && !strstr(plain.resolved_text, "column"));
  ck_assert_int_eq(case_check_resume(&shifted, plain.resolved_text, "old.h5"), SPUME_BAD_INPUT);
  fixture_expect_message("outlets.o.time_shift is -22 here, but absent");
  case_release(&plain);
  case_release(&shifted);
}
END_TEST

START_TEST(a_file_that_loads_cannot_be_described_anew_on_a_resume) {
  simulation_case plain = load(LATE, LEVEL("")), other = load(LATE, LEVEL("header = \"t, level (cm)\";"));
  ck_assert_int_eq(case_check_resume(&other, plain.resolved_text, "old.h5"), SPUME_BAD_INPUT);
  fixture_expect_message("outlets.o.header is");
  ck_assert_int_eq(case_check_resume(&plain, other.resolved_text, "old.h5"), SPUME_BAD_INPUT);
  case_release(&plain);
  case_release(&other);
}
END_TEST

/* The older version read these litres as cubic metres, as a file with no unit is read. */
START_TEST(a_resumed_run_gets_the_unit_and_keeps_its_defaults) {
  simulation_case older = load("t,Q\n0,0.5\n", DISCHARGE("")), fresh = load("t,Q (l/s)\n0,0.5\n", DISCHARGE("")),
                  resumed;
  memcpy(strstr(older.resolved_text, "t.csv"), strstr(fresh.resolved_text, "t.csv"), strlen("t.csv\", \"") + 16);
  ck_assert_int_eq(case_check_resume(&fresh, older.resolved_text, "old.h5"), SPUME_BAD_INPUT);
  const spume_options options = {.earlier = {older.resolved_text, "old.h5", .file_end = -1}};
  ck_assert_int_eq(case_load(fixture_write("b.cfg", DISCHARGE("")), &options, &resumed), SPUME_OK);
  ck_assert_int_eq(case_check_resume(&resumed, older.resolved_text, "old.h5"), SPUME_OK);
  ck_assert_double_eq(zone_setting_at(&resumed.zones->setting, 0), 0.0005);
  case_release(&resumed);

  ck_assert_int_eq(case_load(fixture_write("b.cfg", DISCHARGE("ramp = 1;")), &options, &resumed), SPUME_OK);
  ck_assert_int_eq(case_check_resume(&resumed, older.resolved_text, "old.h5"), SPUME_BAD_INPUT);
  fixture_expect_message("geometry.in.ramp is 1 here");
  case_release(&resumed);
  case_release(&older);
  case_release(&fresh);
}
END_TEST

void add_tests(TCase *tests) {
  fixture_attach(tests);
  tcase_add_loop_test(tests, a_zone_gets_its_value_in_si, 0, COUNT_OF(ZONES));
  tcase_add_loop_test(tests, gravity_goes_by_its_headings, 0, COUNT_OF(GRAVITIES));
  tcase_add_loop_test(tests, a_unit_is_applied_once, 0, COUNT_OF(PADDLES));
  tcase_add_loop_test(tests, particles_in_millimetres_need_no_scale_and_may_keep_one, 0, 3);
  tcase_add_loop_test(tests, a_record_outside_the_run_or_a_scale_at_odds_is_reported, 0, COUNT_OF(WARNINGS));
  tcase_add_test(tests, two_tables_keep_their_dates_in_step);
  tcase_add_loop_test(tests, faults_are_named, 0, COUNT_OF(FAULTS));
  tcase_add_test(tests, a_file_that_loads_cannot_be_described_anew_on_a_resume);
  tcase_add_test(tests, a_resumed_run_gets_the_unit_and_keeps_its_defaults);
  tcase_add_test(tests, a_resume_minds_the_shift_and_an_older_case_needs_none);
}
