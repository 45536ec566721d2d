/* Keys that have no effect still load, with one warning each. */
#include "case/fixture.h"

#include <stdlib.h>
#include <string.h>

#define SLAB "shape = box; min = [0, 0, 0.5]; max = [1, 1, 0.8]; "
#define LID WITH_SHAPE("name = lid; role = wall; " SLAB "velocity = [1, 0, 0];")
#define RAFT(keys) WITH_SHAPE("name = raft; role = floating; density = 500; " SLAB keys)
#define BALL(role) WITH_SHAPE("role = " role "; shape = sphere; center = [0, 0, 0]; radius = 0.3; stepped = true;")
#define ROCKER(keys)                                                                                                   \
  WITH_SHAPE("role = wall; " SLAB                                                                                      \
             "motion = { type = sinusoidal; period = 9; angle = 1; axis = [0, 1, 0]; phase = 180;" keys "};")

/* A case, and the start of its one warning after the folder. */
static const char *const UNUSED[][2] = {
    {SMALL_CASE "sph = { density_diffusion = none;\ndensity_diffusion_coefficient = 0.1; };",
     "a.cfg:5: sph.density_diffusion_coefficient: this has no effect"},
    {SPACING "time = { end = 2; dt = 1e-3; cfl = 0.2; };\ngeometry = (" WATER ");", "a.cfg:2: time.cfl: "},
    {SMALL_CASE "sph = { walls = dynamic; };", "a.cfg:4: sph.walls: "},
    {SMALL_CASE "output = { walls = once; };", "a.cfg:4: output.walls: "},
    {SMALL_CASE "fluids = ({ name = oil; },\n{ name = mud; });", "a.cfg:5: fluids.mud: "},
    {SMALL_CASE "fluids = ({ name = oil; },\n{ density = 1; });", "a.cfg:5: fluids[1]: "},
    {WITH_SHAPE("role = wall; " SLAB "stepped = true;"), "a.cfg:4: geometry[1].stepped: "},
    {BALL("void"), "a.cfg:4: geometry[1].stepped: "},
    {LID "fluids = ({ kinematic_viscosity = 0; });", "a.cfg:4: geometry.lid.velocity: this wall drags nothing"},
    {LID CLASSIC, "a.cfg:4: geometry.lid.velocity: only the artificial viscosity"},
    {LID "sph = { artificial_viscosity = 0; };", "a.cfg:4: geometry.lid.velocity: this wall drags nothing"},
    {ROCKER("angle_phase = 0;"), "a.cfg:4: geometry[1].motion.phase: "},
    {RAFT("free = [z]; inertia = [10, 10, 10];"), "a.cfg:4: geometry.raft.inertia: "},
    {RAFT("free = [z]; angular_damping = 1;"), "a.cfg:4: geometry.raft.angular_damping: "},
    {RAFT("free = [pitch]; linear_damping = 1;"), "a.cfg:4: geometry.raft.linear_damping: "}};

static const char *const IN_EFFECT[] = {SMALL_CASE "sph = { density_diffusion = none; };",
                                        SMALL_CASE "sph = { density_diffusion_coefficient = 0.2; };",
                                        BALL("wall") "sph = { walls = dynamic; };",
                                        LID,
                                        LID CLASSIC "fluids = ({ kinematic_viscosity = 0.01; });",
                                        LID "sph = { turbulence = sps; }; fluids = ({ kinematic_viscosity = 0; });",
                                        WITH_SHAPE("role = wall; " SLAB "velocity = [0, 0, 1];"),
                                        ROCKER(""),
                                        ROCKER("angle_phase = 0; amplitude = [0.1, 0, 0];"),
                                        RAFT("inertia = [10, 10, 10]; angular_damping = 1; linear_damping = 1;")};

/* Of one warning with that part, or with NULL of none. Returns the resolved text. */
static char *expect_warning(const char *text, const char *const *flags, const char *part) {
  simulation_case setup = fixture_load(text, flags);
  const char *first = setup.warning_count ? setup.warnings[0] : "none";
  ck_assert_msg(setup.warning_count == (part != NULL) && (!part || strstr(first, part)), "%zu warnings, first %s",
                setup.warning_count, first);
  char *resolved = heap_copy_text(setup.resolved_text);
  case_release(&setup);
  return resolved;
}

START_TEST(an_unused_key_warns_once_but_not_from_the_resolved_case) {
  char *resolved = expect_warning(UNUSED[_i][0], NULL, UNUSED[_i][1]);
  free(expect_warning(resolved, NULL, NULL));
  fixture_write("case.cfg", resolved);
  free(expect_warning("@include \"case.cfg\"", NULL, NULL));
  free(resolved);
}
END_TEST

START_TEST(a_key_with_an_effect_does_not_warn) { free(expect_warning(IN_EFFECT[_i], NULL, NULL)); }
END_TEST

START_TEST(a_flag_warns_even_on_a_resolved_case) {
  char *resolved = expect_warning(SMALL_CASE, WORDS("dt", "1e-3"), NULL);
  free(expect_warning(resolved, WORDS("set", "time.cfl=0.1"), "--set time.cfl=0.1: time.cfl: this has no effect"));
  free(resolved);
}
END_TEST

void add_tests(TCase *tests) {
  fixture_attach(tests);
  tcase_add_loop_test(tests, an_unused_key_warns_once_but_not_from_the_resolved_case, 0, COUNT_OF(UNUSED));
  tcase_add_loop_test(tests, a_key_with_an_effect_does_not_warn, 0, COUNT_OF(IN_EFFECT));
  tcase_add_test(tests, a_flag_warns_even_on_a_resolved_case);
}
