/* Case files as people type and save them. */
#include "case/fixture.h"
#include "case/syntax/source.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define CLEAN SMALL_CASE "gravity = [0.0, 0.5, -10.0];\n"

static const char *const SPELLINGS[] = {
    "\uFEFF" CLEAN,
    CLEAN "\x1a",
    CLEAN "# a last line with no newline",
    SMALL_CASE "gravity = [0, 0.5, -10]",
    SMALL_CASE "gravity: (0, .5, -1e1,),",
    SMALL_CASE "gravity = [0L, 5E-1, -010];;",
    SMALL_CASE "gravity = [-0, +0.5, -0xA];",
    SMALL_CASE "gravity\u00A0=\u00A0[0,\u00A00.5, \u221210];",
    SMALL_CASE "/* \" @include \"x\" \xe9 **/ gravity = [0, // don't\n 0.5/**/, -10]; # /*",
    SMALL_CASE "GRAVITY = [0, 0.5, -10]; Sph = { Scheme = \"STANDARD\"; Neighbor-SKIN = 0.05; kernel = Wendland };",
    "# CRLF\r\ndeltap = 0.1\r\n\r\ntime = { end = 2 }\r\ngeometry = [ " WATER ", ]\r\ngravity = [0, 0.5, -10]\r\n",
    "# CR\rdeltap = 0.1\rtime = { end = 2 }\rgeometry = ( " WATER " )\rgravity = [0, 0.5, -10]\r",
};

START_TEST(spellings_give_the_clean_case) {
  const simulation_case clean = fixture_load(CLEAN, NULL);
  ck_assert_double_eq(clean.model.gravity[2], -10);
  fixture_expect_same(clean, fixture_load(SPELLINGS[_i], NULL));
}
END_TEST

START_TEST(utf16_gives_the_clean_case) {
  static const uint16_t wide[] = u"\uFEFF" CLEAN;
  FILE *file = fopen(fixture_path("a.cfg"), "wb");
  ck_assert_ptr_nonnull(file);
  fwrite(wide, sizeof *wide, COUNT_OF(wide) - 1, file);
  fclose(file);
  simulation_case loaded;
  ck_assert_int_eq(fixture_try_file(fixture_path("a.cfg"), NULL, &loaded), SPUME_OK);
  fixture_expect_same(loaded, fixture_load(CLEAN, NULL));
}
END_TEST

/* Some version of libconfig reads or writes each of these as another number. */
static const struct {
  const char *text;
  double value;
} NUMBERS[] = {{"1", 1},    {"5000000000", 5e9}, {"3000000000", 3e9}, {"5000000000L", 5e9},
               {"010", 10}, {"09", 9},           {"1.25e-9", 1.25e-9}};

START_TEST(numbers_keep_their_value_and_so_does_the_resolved_case) {
  char *text = heap_format(SMALL_CASE "fluids = ({ flow_index = 0.5; consistency = %s; })", NUMBERS[_i].text);
  const simulation_case setup = fixture_load(text, NULL);
  ck_assert_double_eq(setup.model.fluids[0].consistency, NUMBERS[_i].value);
  fixture_expect_same(setup, fixture_load(setup.resolved_text, NULL));
  free(text);
}
END_TEST

static const char *const FAULTS[][2] = {
    {SMALL_CASE "/* open\nname = \"x\";\n", "a.cfg:4: this comment is never closed"},
    {SMALL_CASE "/*/", "a.cfg:4: this comment is never closed"},
    {SMALL_CASE "name = \"x;\nsph = { walls = \"dummy\"; };", "a.cfg:4: a string is not closed"},
    {SMALL_CASE "name = \"x\\", "a.cfg:4: a string is not closed"},
    {SMALL_CASE "name = \"a\\x00b\";", "a.cfg:4: a string must not hold"},
    {SMALL_CASE "name = 'x';", "a.cfg:4: 'x' has the wrong quotes"},
    {SMALL_CASE "name = \u201Cx\u201D;", "has the wrong quotes"},
    {SMALL_CASE "name = \"caf\xe9\";", "a.cfg:4: name: a name must be UTF-8"},
    {SMALL_CASE "name = my case;", "a.cfg:4: \"case\" is not followed by ="},
    {SMALL_CASE "\"name\" = \"x\";", "a.cfg:4: expected a key"},
    {SMALL_CASE "name = ;", "a.cfg:4: name has no value"},
    {SMALL_CASE "name =\ndimensions = 3;", "a.cfg:4: name has no value"},
    {SMALL_CASE "name =", "a.cfg:4: name has no value"},
    {SMALL_CASE "reference_height = 0,5;", "a.cfg:4: a stray 5 follows the value of reference_height. Write decimals"},
    {SMALL_CASE "gravity = [0, 0, -9,81];",
     "a.cfg:4: gravity: expected [x, y, z] in a 3D case, but found 4 values. Decimals"},
    {SMALL_CASE "gauges = ({ name = g; position = [0,5, 1,5]; });",
     "a.cfg:4: gauges.g.position: expected [x, y] in a 3D case, but found 4 values. Decimals"},
    {SMALL_CASE "time = { end = 1; };", "a.cfg:4: time is set twice, first on line 2"},
    {SMALL_CASE "dimensions = 5000000000L;", "a.cfg:4: dimensions: 5000000000.0 is out of range"},
    {SMALL_CASE "gravity = [0; 0; -9];", "a.cfg:4: expected a comma or ]"},
    {SMALL_CASE "gravity = [0,, -9];", "a.cfg:4: expected a value or ]"},
    {SMALL_CASE "reference_height = 1e999;", "a.cfg:4: 1e999 is beyond the range"},
    {SMALL_CASE "reference_height = -inf;", "a.cfg:4: -inf is beyond the range"},
    {SMALL_CASE "reference_height = nan;", "a.cfg:4: reference_height: expected a finite number"},
    {SMALL_CASE "reference_height = yes;", "but found the text \"yes\""},
    {SMALL_CASE "reference_height = .;", "a.cfg:4: . is not a number"},
    {SMALL_CASE "reference_height = 1.0f;", "a.cfg:4: 1.0f is not a number"},
    {SMALL_CASE "reference_height = 1/3;", "a.cfg:4: 1/3 is not a number"},
    {SMALL_CASE "reference_height = 1 m;", "numbers without units"},
    {SMALL_CASE "reference_height = 5000000000;", "5000000000.0 is out of range"},
    {SMALL_CASE "dimensions = 4294967299;", "4294967299.0 is out of range"},
    {SMALL_CASE "dimensions = 2.7;", "a.cfg:4: dimensions: expected a whole number"},
    {SMALL_CASE "DeltaP = 0.2;", "a.cfg:4: deltap is set twice, first on line 1"},
    {SMALL_CASE "sph.walls = \"dummy\";", "a.cfg:4: sph.walls: a key has no dots"},
    {SMALL_CASE "sph = {\nwalls = \"dummy\";\n", "a.cfg:4: this { is never closed"},
    {SMALL_CASE "gravity = [0, 0, 1);", "found ), but the [ of line 4 is still open"},
    {SMALL_CASE "};", "a.cfg:4: this } closes nothing"},
    {SMALL_CASE "% a comment", "a.cfg:4: unexpected character %"},
    {SMALL_CASE "gravity = ((((((((((((((((((((", "nested more than 16 deep"},
    {WITH_SHAPE("open = [\"x+\" \"z+\"];"), "a.cfg:4: expected a comma or ]"},
    {"\r\n\r\n\rdeltap = 1x;", "a.cfg:4:"},
    {SMALL_CASE "sph = { True = 1; };", "a.cfg:4: true is a value, not a key"},
    {"= 1", "a.cfg:1: expected a key"},
    {"# nothing\n", "holds no settings"},
    {SMALL_CASE "@include \"a.cfg\"", "includes itself"},
    {SMALL_CASE "@include \".\"", "this is a directory"},
    {SMALL_CASE "@include \"absent.cfg\"",
     "absent.cfg: cannot read this file: No such file or directory (included from"},
};

START_TEST(faults_are_named) { fixture_expect_refusal(FAULTS[_i][0], NULL, FAULTS[_i][1]); }
END_TEST

START_TEST(includes_are_relative_to_their_file_and_keep_their_lines) {
  ck_assert_int_eq(mkdir(fixture_path("parts"), 0700), 0);
  fixture_write("parts/outer.cfg", "@include \"inner.cfg\"\n");
  char *absolute = heap_format(SMALL_CASE "@include \"%s\"",
                               fixture_write("parts/inner.cfg", "\uFEFFgravity = [0, 0.5, -10] # end"));
  fixture_expect_same(fixture_load(SMALL_CASE "@include \"parts/outer.cfg\"", NULL), fixture_load(CLEAN, NULL));
  fixture_expect_same(fixture_load(absolute, NULL), fixture_load(CLEAN, NULL));
  free(absolute);
  fixture_expect_refusal("@include \"parts/outer.cfg\"\n" SMALL_CASE "gravty = 1;", NULL, "a.cfg:5: gravty");
  fixture_expect_refusal("@include \"parts/outer.cfg\"\n" CLEAN, NULL,
                         "a.cfg:5: gravity is set twice, first on line 1 of ");
  fixture_write("parts/inner.cfg", "\n\ngravty = 1;");
  fixture_expect_refusal(SMALL_CASE "@include \"parts/outer.cfg\"", NULL, "parts/inner.cfg:3: gravty");
  fixture_write("parts/inner.cfg", "@include \"../parts/outer.cfg\"");
  fixture_expect_refusal(SMALL_CASE "@include \"parts/outer.cfg\"", NULL, "includes itself");
}
END_TEST

static void expect_file_refusal(const char *name, const char *part) {
  simulation_case loaded;
  ck_assert_int_eq(fixture_try_file(fixture_path(name), NULL, &loaded), SPUME_BAD_INPUT);
  fixture_expect_message(part);
}

START_TEST(what_is_not_a_case_file_is_refused) {
  expect_file_refusal("absent.cfg", "No such file");
  expect_file_refusal("", "this is a directory");
  ck_assert_int_eq(mkfifo(fixture_path("pipe"), 0600), 0);
  expect_file_refusal("pipe", "this is a pipe");
  fixture_write("wide.cfg", "\xff\xfe#");
  expect_file_refusal("wide.cfg", "cannot decode this UTF-16");
  char *long_comment = heap_format("#%5000d", 0);
  ck_assert_int_eq(truncate(fixture_write("wide.cfg", long_comment), 5002), 0);
  free(long_comment);
  expect_file_refusal("wide.cfg", "holds zero bytes");
  ck_assert_int_eq(truncate(fixture_path("wide.cfg"), MAX_TEXT_BYTES + 1), 0);
  expect_file_refusal("wide.cfg", "at most 16 MiB");
}
END_TEST

static char *repeated(const char *start, const char *format, int count, const char *end) {
  char *text;
  size_t size;
  FILE *stream = open_memstream(&text, &size);
  fputs(start, stream);
  for (int index = 0; index < count; index++) fprintf(stream, format, index);
  fputs(end, stream);
  fclose(stream);
  return text;
}

START_TEST(limits_hold_to_the_last_entry) {
  static const char gauge[] = "{ name = \"g%d\"; position = [0, 0]; },\n";
  char *texts[] = {repeated(SMALL_CASE "gauges = (", gauge, MAX_SENSORS, ")"),
                   repeated(SMALL_CASE "gauges = (", gauge, MAX_SENSORS + 1, ")"),
                   repeated("", "key%d = 1;", MAX_GROUP_KEYS + 1, ""),
                   repeated("gravity = (", "%d,", MAX_VALUES, ")"),
                   repeated("", "@include \"empty.cfg\" # %d\n", MAX_FILES, ""),
                   repeated("name = a", "%d", 2000, "")};
  simulation_case loaded = fixture_load(texts[0], NULL);
  ck_assert_uint_eq(loaded.gauge_count, MAX_SENSORS);
  case_release(&loaded);
  fixture_expect_refusal(texts[1], NULL, "has 20001 entries. Give it from 0 to 20000");
  fixture_expect_refusal(texts[2], NULL, "more than 64 keys");
  fixture_expect_refusal(texts[3], NULL, "at most 350,000 values");
  fixture_write("empty.cfg", "");
  fixture_expect_refusal(texts[4], NULL, "at most 256 files");
  fixture_expect_refusal(texts[5], NULL, "at most 4096 bytes");
  for (size_t index = 0; index < COUNT_OF(texts); index++) free(texts[index]);
}
END_TEST

static char *in_full(const char *start, const char *format, int count, char *end) {
  char *text = repeated(start, format, count, end);
  free(end);
  return text;
}

/* The longest names and numbers, in the most entries: a checkpoint's text must never be past the limits. */
START_TEST(the_largest_case_can_be_resumed) {
#define QUOTES "\\\"\\\"\\\"\\\"\\\""
#define NAME                                                                                                           \
  "{ name = \"%05d" QUOTES QUOTES QUOTES QUOTES QUOTES QUOTES QUOTES QUOTES QUOTES QUOTES QUOTES QUOTES QUOTES QUOTES  \
      QUOTES QUOTES QUOTES QUOTES QUOTES "\"; "
#define TINY "-1.2345678901234567e-100"
#define POINT "[" TINY "," TINY "," TINY "]"
  char *text = repeated("); probes = (", NAME "position = " POINT "},", MAX_SENSORS, ")");
  text = in_full("); gauges = (", NAME "position = [" TINY "," TINY "]},", MAX_SENSORS, text);
  text =
      in_full(SPACING TIME "geometry = (" WATER,
              "," NAME "role = wall; shape = tank; min = " POINT "; max = [1, 1, 1]; open = [x-, x+, y-, y+, z-, z+]}",
              MAX_SHAPES - 1, text);
  simulation_case first = fixture_load(text, NULL), second = fixture_load(text, WORDS("tend", "3"));
  ck_assert_msg(case_check_resume(&second, first.resolved_text, "old.h5") == SPUME_OK, "%s", status_message());
  case_release(&first);
  case_release(&second);
  free(text);
}
END_TEST

/* Each takes all the values and nearly all the text that a case may have. */
static const struct {
  const char *format;
  int values;
} JUNK[] = {{"((((((((((((((\"%0600d\")))))))))))))),", 15},
            {"{a={a={a={a={a={a={a={a={a={a={a={a={a={a=\"%0600d\"}}}}}}}}}}}}}},", 15},
            {"{k%038d={k00000000000000000000000000000000000000=1}},", 3},
            {"\"%044d\",", 1}};

START_TEST(junk_at_the_limits_is_refused_within_200_mb) {
  char *text = repeated("gravity = (", JUNK[_i].format, (MAX_VALUES - 1) / JUNK[_i].values, ")");
  fixture_write("junk.cfg", text);
  free(text);
  expect_file_refusal("junk.cfg", "expected [x, y, z]");
#ifndef __SANITIZE_ADDRESS__
  struct rusage usage;
  ck_assert_int_eq(getrusage(RUSAGE_SELF, &usage), 0);
  ck_assert_int_lt(usage.ru_maxrss * 1024, 200000000);
#endif
}
END_TEST

/* A damaged file is refused with its name, or is a case that survives a round trip. */
START_TEST(damaged_files_load_or_are_refused) {
  static const char marks[] = "=:;,{}[]()\"\\#/*@.-+e019 \nxL\xe2";
  uint64_t seed = 7;
  simulation_case whole, loaded;
  ck_assert_int_eq(fixture_try_file(SPUME_SOURCE_DIR "/problems/dam_break.cfg", NULL, &whole), SPUME_OK);
  int accepted = 0;
  for (int trial = 0; trial < SWEEP(3000); trial++) {
    char *text = heap_format("%s", whole.resolved_text);
    const size_t length = strlen(text);
    for (int hit = 0; hit <= trial % 3; hit++) {
      const size_t at = random_bits(&seed) % length;
      text[at] = marks[random_bits(&seed) % sizeof marks];
    }
    if (fixture_try_file(fixture_write("a.cfg", text), NULL, &loaded) == SPUME_OK) {
      fixture_expect_same(loaded, fixture_load(loaded.resolved_text, NULL));
      accepted++;
    } else {
      fixture_expect_message("a.cfg");
      ck_assert_ptr_null(strstr(status_message(), "syntax error"));
    }
    free(text);
  }
  ck_assert_int_gt(accepted, 0);
  case_release(&whole);
}
END_TEST

void add_tests(TCase *tests) {
  fixture_attach(tests);
  tcase_add_loop_test(tests, spellings_give_the_clean_case, 0, COUNT_OF(SPELLINGS));
  tcase_add_test(tests, utf16_gives_the_clean_case);
  tcase_add_loop_test(tests, numbers_keep_their_value_and_so_does_the_resolved_case, 0, COUNT_OF(NUMBERS));
  tcase_add_loop_test(tests, faults_are_named, 0, COUNT_OF(FAULTS));
  tcase_add_test(tests, includes_are_relative_to_their_file_and_keep_their_lines);
  tcase_add_test(tests, what_is_not_a_case_file_is_refused);
  tcase_add_test(tests, limits_hold_to_the_last_entry);
  tcase_add_loop_test(tests, junk_at_the_limits_is_refused_within_200_mb, 0, SWEEP(COUNT_OF(JUNK)));
  add_slow_test(tests, the_largest_case_can_be_resumed);
  tcase_add_test(tests, damaged_files_load_or_are_refused);
}
