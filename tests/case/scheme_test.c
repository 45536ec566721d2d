/* Which scheme a case gets, with which defaults, and what a resume takes from the earlier run. */
#include "case/fixture.h"
#include "case/sections/scheme.h"

#include <stdlib.h>
#include <string.h>

#define FLOOR "name = floor; role = wall; shape = box; min = [0, 0, -0.3]; max = [1, 1, 0];"
#define POOL WITH_SHAPE(FLOOR)
#define INVISCID "fluids = ({ kinematic_viscosity = 0; });"

START_TEST(the_default_is_the_standard_scheme_with_no_classic_term) {
  simulation_case setup = fixture_load(POOL, NULL);
  const physics_model *model = &setup.model;
  const scheme_defaults *usual = &SCHEME_DEFAULTS[SCHEME_STANDARD];
  ck_assert(model->scheme == SCHEME_STANDARD && !setup.scheme_warning);
  ck_assert(model->h_over_dp == usual->h_over_dp && model->cfl == usual->cfl && model->fluids[0].gamma == usual->gamma);
  ck_assert(model->fluids[0].kinematic_viscosity == 1e-6 && setup.geometry.shapes[1].slip == SLIP_NONE);
  ck_assert(model->kernel == KERNEL_WENDLAND && model->walls == WALLS_DUMMY && model->integrator == INTEGRATOR_VERLET);
  ck_assert(model->density_diffusion == DIFFUSION_NONE && model->filter == FILTER_NONE && !model->corrects_gradient);
  ck_assert(model->density_diffusion_coefficient + model->artificial_viscosity + model->xsph + model->shifting == 0);
  ck_assert_ptr_nonnull(strstr(setup.resolved_text, "scheme = \"standard\";"));
  fixture_expect_same(setup, fixture_load(setup.resolved_text, NULL)); /* which any classic key would prevent */
}
END_TEST

START_TEST(the_classic_scheme_keeps_the_defaults_of_the_first_release) {
  simulation_case setup = fixture_load(POOL CLASSIC, NULL);
  const physics_model *model = &setup.model;
  ck_assert(model->scheme == SCHEME_CLASSIC && !setup.scheme_warning);
  ck_assert(model->h_over_dp == 1.3 && model->cfl == 0.3 && model->integrator == INTEGRATOR_PREDICTOR_CORRECTOR);
  ck_assert(model->walls == WALLS_DUMMY && model->density_diffusion == DIFFUSION_FOURTAKAS);
  ck_assert(model->density_diffusion_coefficient == 0.1 && model->artificial_viscosity == 0.02);
  ck_assert(model->fluids[0].gamma == 7 && model->fluids[0].kinematic_viscosity == 0);
  ck_assert_int_eq(setup.geometry.shapes[1].slip, SLIP_PARTIAL);
  simulation_case standard = fixture_load(POOL, NULL);
  ck_assert_double_eq_tol(model->fluids[0].sound_speed, M_SQRT2 * standard.model.fluids[0].sound_speed, 1e-12);
  case_release(&standard);
  fixture_expect_same(setup, fixture_load(setup.resolved_text, NULL));
}
END_TEST

/* A flag, its value, and the key that it sets. Even a value that is the default, or that turns a term off, counts. */
static const char *const CLASSIC_SETTINGS[][3] = {
    {"set", "sph.walls=dummy", "sph.walls"},
    {"set", "sph.density_diffusion_coefficient=0.1", "sph.density_diffusion_coefficient"},
    {"set", "sph.filter=shepard", "sph.filter"},
    {"set", "sph.xsph=0", "sph.xsph"},
    {"set", "sph.shifting=1", "sph.shifting"},
    {"set", "sph.kernel=Cubic_Spline", "sph.kernel"},
    {"set", "time.integrator=verlet", "time.integrator"},
    {"set", "geometry.floor.slip=partial", "geometry.floor.slip"},
    {"density-diffusion", "none", "sph.density_diffusion"},
    {"artvisc", "0", "sph.artificial_viscosity"},
    {"use-ccsph", "0", "sph.gradient_correction"},
    {"mls", "0", "sph.filter"}};

START_TEST(a_classic_setting_selects_that_scheme_and_is_refused_in_the_other) {
  const char *const *row = CLASSIC_SETTINGS[_i], *const *flags = WORDS(row[0], row[1]);
  char *start = heap_format("--%s %s: %s: only the classic scheme has this", row[0], row[1], row[2]);
  simulation_case inferred = fixture_load(POOL, flags), stated = fixture_load(POOL CLASSIC, flags);
  ck_assert_ptr_eq(strstr(inferred.scheme_warning, start), inferred.scheme_warning);
  ck_assert(inferred.warning_count == 0 && !stated.scheme_warning);
  fixture_expect_same(inferred, stated);
  fixture_expect_refusal(POOL "sph = { scheme = standard; };", flags, start);
  fixture_expect_message("the case has sph.scheme = \"standard\"");
  free(start);
}
END_TEST

START_TEST(the_warning_names_the_first_setting_and_the_faults) {
  simulation_case setup = fixture_load(POOL "sph = { h_over_dp = 1.5;\nxsph = 0.1;\nwalls = dynamic; };", NULL);
  for (const char *const *part = WORDS("a.cfg:6: sph.xsph: ", "waves", "slopes", "bodies", "impact"); *part; part++)
    ck_assert_ptr_nonnull(strstr(setup.scheme_warning, *part));
  case_release(&setup);
}
END_TEST

START_TEST(the_other_keys_serve_both_schemes) {
  simulation_case setup = fixture_load(
      POOL "sph = { kernel = wendland; h_over_dp = 1.3; turbulence = sps; smagorinsky = 0.1; sps_isotropic = 0;"
           "neighbor_skin = 0.1; }; fluids = ({ gamma = 7; });",
      WORDS("set", "time.cfl=0.3", "set", "geometry.floor.slip=free-slip"));
  ck_assert(setup.model.scheme == SCHEME_STANDARD && !setup.scheme_warning);
  ck_assert(setup.model.h_over_dp == 1.3 && setup.model.cfl == 0.3 && setup.model.fluids[0].gamma == 7);
  case_release(&setup);
}
END_TEST

static const char *const MALFORMED[][2] = {
    {POOL "sph = { scheme = clasic; xsph = 1; };", "a.cfg:5: sph.scheme: \"clasic\" is not known. Did you mean"},
    {POOL "sph = { scheme = 1; };", "sph.scheme: expected a word in quotes"},
    {POOL "sph = { kernel = wendlund; };", "Did you mean \"wendland\""},
    {POOL "sph = classic;", "sph: expected a group"},
    {POOL "scheme = classic;", "It belongs in sph"}};

START_TEST(an_unstable_cfl_is_refused) {
  fixture_expect_refusal(POOL, WORDS("set", "time.cfl=0.95"),
                         "time.cfl: 0.95 is more than the standard scheme is stable with");
}
END_TEST

START_TEST(a_malformed_scheme_is_named) { fixture_expect_refusal(MALFORMED[_i][0], NULL, MALFORMED[_i][1]); }
END_TEST

static const struct {
  const char *text;
  double kinematic_viscosity, consistency;
  wall_slip slip;
} FLUIDS[] = {{POOL INVISCID, 0, 0, SLIP_FREE},
              {POOL INVISCID "sph = { turbulence = sps; };", 0, 0, SLIP_NONE},
              {POOL "fluids = ({ consistency = 0; });", 0, 0, SLIP_FREE},
              {POOL "fluids = ({ consistency = 250; });", 0.25, 250, SLIP_NONE},
              {POOL "fluids = ({ yield_stress = 3; });", 0, 0, SLIP_NONE}};

START_TEST(only_a_plain_fluid_gets_the_viscosity_of_water) {
  simulation_case setup = fixture_load(FLUIDS[_i].text, NULL);
  ck_assert_double_eq(setup.model.fluids[0].kinematic_viscosity, FLUIDS[_i].kinematic_viscosity);
  ck_assert_double_eq(setup.model.fluids[0].consistency, FLUIDS[_i].consistency);
  ck_assert_int_eq(setup.geometry.shapes[1].slip, FLUIDS[_i].slip);
  fixture_expect_same(setup, fixture_load(setup.resolved_text, NULL));
}
END_TEST

/* ---- Resuming ---- */

/* A NULL `text` stands for the run's own case. */
static spume_status resume(const char *stored, const char *text, const char *setting, simulation_case *loaded) {
  spume_options *options = spume_options_create();
  options->earlier = (earlier_run){heap_copy_text(stored), heap_copy_text("run/case.cfg"), .file_end = -1};
  if (setting) ck_assert_int_eq(spume_options_set(options, "set", setting), SPUME_OK);
  const spume_status status = case_load(text ? fixture_write("a.cfg", text) : NULL, options, loaded);
  spume_options_destroy(options);
  return status == SPUME_OK ? case_check_resume(loaded, stored, "run/case.cfg") : status;
}

START_TEST(a_run_with_no_scheme_on_record_is_classic) {
  simulation_case first = fixture_load(POOL CLASSIC, NULL), again;
  const char *line = strstr(first.resolved_text, "  scheme = ");
  char *stored = heap_format("%.*s%s", (int)(line - first.resolved_text), first.resolved_text, strchr(line, '\n') + 1);
  ck_assert_int_eq(resume(stored, _i ? POOL : NULL, NULL, &again), SPUME_OK);
  ck_assert(!again.scheme_warning && !again.keeps_earlier_values);
  fixture_expect_same(first, again);
  free(stored);
}
END_TEST

/* The case of a run, and one that leaves some of it to defaults. */
static const char *const LEFT_OUT[][2] = {
    {POOL "sph = { h_over_dp = 1.25; turbulence = sps; smagorinsky = 0.2; }; fluids = ({ gamma = 3; });", POOL},
    {POOL "sph = { walls = dynamic; filter = mls; filter_every = 7; gradient_correction = true; };", POOL},
    {POOL "gravity = [1, 0, -9]; output = { series_every = 0.5; };", POOL},
    {POOL INVISCID, POOL},
    {POOL "fluids = ({ consistency = 2; sound_speed = 9; });", POOL "fluids = ({ consistency = 2; });"},
    /* By itself the second would be refused. */
    {POOL "gravity = [0, 0, 0]; fluids = ({ sound_speed = 9; });", POOL "gravity = [0, 0, 0];"},
    {SMALL_CASE, SPACING "time = { end = 3; }; geometry = (" WATER ");"}};

START_TEST(what_a_resumed_case_leaves_to_a_default_is_the_run_s) {
  simulation_case first = fixture_load(LEFT_OUT[_i][0], NULL), again;
  ck_assert_msg(resume(first.resolved_text, LEFT_OUT[_i][1], NULL, &again) == SPUME_OK, "%s", status_message());
  ck_assert(again.keeps_earlier_values && !again.scheme_warning);
  case_release(&first);
  case_release(&again);
}
END_TEST

/* The case of a run, a setting for its resumption, and a part of the refusal. */
static const char *const CHANGES[][3] = {
    {POOL, "sph.scheme=classic", "sph.scheme: cannot resume: this asks for the classic scheme, but the run in run/"},
    {POOL, "sph.xsph=0", "sph.xsph: cannot resume: this asks for the classic scheme"},
    {POOL CLASSIC, "sph.scheme=standard", "cannot resume: this asks for the standard scheme"},
    {POOL CLASSIC, "sph.h_over_dp=1.4", "cannot resume: sph.h_over_dp is 1.4 here, but 1.3 in"}};

START_TEST(a_resume_cannot_change_the_scheme) {
  simulation_case first = fixture_load(CHANGES[_i / 2][0], NULL), again;
  ck_assert_int_eq(resume(first.resolved_text, _i % 2 ? POOL : NULL, CHANGES[_i / 2][1], &again), SPUME_BAD_INPUT);
  fixture_expect_message(CHANGES[_i / 2][2]);
  case_release(&first);
  case_release(&again);
}
END_TEST

void add_tests(TCase *tests) {
  fixture_attach(tests);
  tcase_add_test(tests, the_default_is_the_standard_scheme_with_no_classic_term);
  tcase_add_test(tests, the_classic_scheme_keeps_the_defaults_of_the_first_release);
  tcase_add_loop_test(tests, a_classic_setting_selects_that_scheme_and_is_refused_in_the_other, 0,
                      COUNT_OF(CLASSIC_SETTINGS));
  tcase_add_test(tests, the_warning_names_the_first_setting_and_the_faults);
  tcase_add_test(tests, the_other_keys_serve_both_schemes);
  tcase_add_test(tests, an_unstable_cfl_is_refused);
  tcase_add_loop_test(tests, a_malformed_scheme_is_named, 0, COUNT_OF(MALFORMED));
  tcase_add_loop_test(tests, only_a_plain_fluid_gets_the_viscosity_of_water, 0, COUNT_OF(FLUIDS));
  tcase_add_loop_test(tests, a_run_with_no_scheme_on_record_is_classic, 0, 2);
  tcase_add_loop_test(tests, what_a_resumed_case_leaves_to_a_default_is_the_run_s, 0, COUNT_OF(LEFT_OUT));
  tcase_add_loop_test(tests, a_resume_cannot_change_the_scheme, 0, 2 * COUNT_OF(CHANGES));
}
