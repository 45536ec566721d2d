#include "base/heap.h"
#include "formats/fixture.h"
#include "formats/mesh/mesh_file.h"
#include "formats/text/scanner.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define FACET(corners) "facet normal 0 0 1\nouter loop\n" corners "endloop\nendfacet\n"
#define TRIANGLE FACET("vertex 0.1 0 0\nvertex 1500 0 0\nvertex 0 -2.5 3\n")
#define VERTICES "v 0.1 0 0\nv 1500 0 0\nv 0 -2.5 3\n"

static const float triangle[3][3] = {{0.1F, 0, 0}, {1500, 0, 0}, {0, -2.5F, 3}};
static triangle_mesh mesh;

static void expect_triangles(const char *path, size_t count) {
  EXPECT_READ(mesh_read(path, &mesh));
  ck_assert_uint_eq(mesh.count, count);
  for (size_t index = 0; index < count; index++) ck_assert_mem_eq(mesh.corners[index], triangle, sizeof triangle);
  mesh_release(&mesh);
}

static const char *const spellings[] = {
    "solid a name with facet in it\n" TRIANGLE "endsolid a name\n",
    "\xef\xbb\xbfsolid\n\n" TRIANGLE "end solid\n\x1a",
    "A title\n# and a comment\nsolid empty\nendsolid\nsolid\n" TRIANGLE "endsolid",
    "SOLID X\r\nFACET NORMAL NaN -1.#IND 0\r\nOUTER LOOP\r\nVERTEX\t1.D-1 0 0\r\nVERTEX +.15+004 0 0\r\n"
    "Vertex 0E0 -2,5 3.\r\nENDLOOP\r\nENDFACET\r\nENDSOLID X\r\n",
    "solid a facet normal 0 0 1 outer loop vertex .1 0 0 vertex 1.5e3 0 0 vertex 0 -2.5 3 endloop endfacet endsolid a",
    VERTICES "f 1 2 3",
    "mtllib absent.mtl\n# from C:\\models\\\n" VERTICES "vt 0 0\nvn 0 0 1\ng solid\nf 1/1/1 2//1 3/1# a comment\n",
    "v 9 9 9\r" VERTICES "l 1 \\\n2\nf -3 \\ \r\n -2\\\n-1\rv 8 8 8\r",
    "V 0,1 0 0 1\nV 1500 0 0 0.5 0.5 0.5\nV 0 -2,5 3\nF 1 2 3\n",
};

START_TEST(every_spelling_gives_the_same_triangle) { expect_triangles(text_write(spellings[_i]), 1); }

START_TEST(utf16_is_decoded) {
  const char text[] = "solid\n" TRIANGLE "endsolid\nsolid\n" TRIANGLE "endsolid\n";
  char wide[2 * sizeof text] = {0};
  wide[_i] = '\xff';
  wide[1 - _i] = '\xfe';
  for (size_t index = 0; text[index]; index++) wide[2 * index + 2 + _i] = text[index];
  expect_triangles(bytes_write(wide, sizeof wide), 2);
  EXPECT_REFUSED(mesh_read(bytes_write(wide, sizeof wide - 1), &mesh), "cannot decode");
}

START_TEST(a_file_may_end_with_its_page) {
  const size_t size = (size_t)sysconf(_SC_PAGESIZE);
  char *text = heap_format("%*s", (int)size, VERTICES "f 1 2 3");
  expect_triangles(text_write(text), 1);
  free(text);
}

START_TEST(map_coordinates_keep_their_digits) {
  EXPECT_READ(mesh_read(text_write("v 500000.001 4600000.002 1\nv 500010 4600000 1\nv 500000.5 4600007.123 1\nf 1 2 3"),
                        &mesh));
  ck_assert_double_eq_tol(mesh.origin[1] + mesh.corners[0][0][1], 4600000.002, 1e-6);
  ck_assert_double_eq_tol(mesh_measure(&mesh).low[0], 500000.001, 1e-6);
  ck_assert_double_eq_tol(mesh_measure(&mesh).high[1], 4600007.123, 1e-6);
  mesh_release(&mesh);
}

START_TEST(numbers_round_as_strtod_does) {
  uint64_t seed = 1;
  for (int trial = 0; trial < 20000; trial++) {
    char text[64];
    const double number = random_between(&seed, -1, 1) * pow(10, random_between(&seed, -30, 30));
    const int length = snprintf(text, sizeof text, trial % 2 ? "%.*e" : "%.*f", trial / 2 % 20, number);
    double value;
    ck_assert(word_to_number((text_span){text, text + length}, &value));
    ck_assert_double_eq(value, strtod(text, NULL));
  }
}

/* Triangles that overlapped, or left the outline, would add up to more than its area. */
START_TEST(a_star_is_covered_exactly) {
  uint64_t seed = (uint64_t)_i;
  const int count = 5 + 9 * _i, x = _i % 3, y = (_i + 1 + _i / 3 % 2) % 3;
  const double step = 2 * M_PI / count;
  double radii[100], area = 0;
  FILE *file = fopen("input", "w");
  for (int corner = 0; corner < count; corner++) {
    double vertex[3] = {1, 1, 1};
    radii[corner] = random_between(&seed, 0.1, 2);
    vertex[x] = radii[corner] * cos(corner * step);
    vertex[y] = radii[corner] * sin(corner * step);
    fprintf(file, "v %.17g %.17g %.17g\n", vertex[0], vertex[1], vertex[2]);
  }
  for (int corner = 0; corner < count; corner++) {
    fprintf(file, "%s %d", corner == 0 ? "f" : "", corner + 1);
    area += radii[corner] * radii[(corner + 1) % count] * sin(step) / 2;
  }
  fclose(file);
  EXPECT_READ(mesh_read("input", &mesh));
  ck_assert_uint_eq(mesh.count, count - 2);
  ck_assert_double_eq_tol(mesh_measure(&mesh).area, area, 1e-5);
  ck_assert_double_eq_tol(mesh_measure(&mesh).volume, (y == (x + 1) % 3 ? area : -area) / 3, 1e-5);
  mesh_release(&mesh);
}

START_TEST(a_bridged_hole_stays_open) {
  const char text[] = "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 0 3 0\nv 1 1 0\nv 1 2 0\nv 2 2 0\nv 2 1 0\nv 1.5 0 0\n"
                      "f 1 9 2 3 4 1 5 6 7 8 5\nf 1 9 2 9\n";
  EXPECT_READ(mesh_read(text_write(text), &mesh));
  ck_assert_uint_eq(mesh.count, 11);
  ck_assert_double_eq(mesh_measure(&mesh).area, 8);
  mesh_release(&mesh);
}

enum { SOLID_BYTES = 84 + 2 * 50 };

/* Two triangles, whatever it declares. */
static void solid_make(char *bytes, const char *header, uint32_t declared) {
  snprintf(bytes, 80, "%s", header);
  memcpy(bytes + 80, &declared, sizeof declared);
  for (size_t index = 0; index < 2; index++) memcpy(bytes + 96 + 50 * index, triangle, sizeof triangle);
}

START_TEST(binary_is_told_from_its_content) {
  const char *const headers[] = {"", "solid part\nfacet normal 0 0 1\n", "\xff\xfe"};
  char bytes[2 * SOLID_BYTES] = {0};
  solid_make(bytes, headers[_i], 2);
  expect_triangles(bytes_write(bytes, SOLID_BYTES), 2);
}

START_TEST(binary_may_be_followed_by_more) {
  char bytes[2 * SOLID_BYTES] = {0};
  solid_make(bytes, "solid", 2);
  expect_triangles(bytes_write(bytes, SOLID_BYTES + 100), 2);
  solid_make(bytes + SOLID_BYTES, "endsolid", 2);
  expect_triangles(bytes_write(bytes, SOLID_BYTES + 8), 2);
  expect_triangles(bytes_write(bytes, sizeof bytes), 4);
}

START_TEST(damaged_binary_is_refused) {
  char bytes[SOLID_BYTES] = {0};
  solid_make(bytes, "solid", 2);
  for (size_t size = 0; size < sizeof bytes; size++)
    EXPECT_REFUSED(mesh_read(bytes_write(bytes, size), &mesh), "input:");
  solid_make(bytes, "solid", UINT32_MAX);
  EXPECT_REFUSED(mesh_read(bytes_write(bytes, sizeof bytes), &mesh), "4,294,967,295 triangles, but has room for 2");
  solid_make(bytes, "solid", 1);
  EXPECT_REFUSED(mesh_read(bytes_write(bytes, sizeof bytes), &mesh), "room for 1 more");
  solid_make(bytes, "solid", 2);
  memcpy(bytes + 150, &(float){NAN}, sizeof(float));
  EXPECT_REFUSED(mesh_read(bytes_write(bytes, sizeof bytes), &mesh), "input: triangle 2 has a coordinate of nan");
  solid_make(bytes, "solid", MAX_TRIANGLES + 1);
  ck_assert_int_eq(truncate(bytes_write(bytes, sizeof bytes), 84 + 50 * (MAX_TRIANGLES + 1L)), 0);
  EXPECT_REFUSED(mesh_read("input", &mesh), "at most 100,000,000");
}

static const refusal refusals[] = {
    {"", "input: this file is empty"},
    {"solid\nendsolid\n", "input: there are no triangles"},
    {"ply\nformat ascii 1.0\nend_header\n0 0 0\n", "input: this is a PLY file"},
    {"OFF\n3 1 0\n0 0 0\n", "input: there are no triangles"},
    {"solid\n" TRIANGLE, "input:8: expected facet or endsolid, but the file ends"},
    {"solid\r\nfacet normal 0 0 1\router loop\nvertex 1 2", "input:4: expected a finite coordinate, but the file ends"},
    {"solid\n" FACET("vertex 0 nan 0\n"), "input:4: expected a finite coordinate, but found \"nan\""},
    {"solid\n" FACET("vertex 0 1e999 0\n"), "found \"1e999\""},
    {"solid\n" FACET("vertex 0 1.0-2.0 0\n"), "found \"1.0-2.0\""},
    {"solid\n" FACET("vertex 0 0 0\nvertex 1 0 0\n"), "input:6: expected vertex"},
    {"v 1 2\nv 1 2 3\n", "input:1: expected a finite coordinate, but the line ends"},
    {VERTICES "v1 2 3\n", "input:4: expected a keyword"},
    {VERTICES "f 1 2 4\n", "input:4: this face names vertex 4, but 3 come before it"},
    {VERTICES "f 0 1 2\n", "names vertex 0"},
    {VERTICES "f 1 2 -4\n", "names vertex -4"},
    {VERTICES "f 1 2 2.5\n", "expected the number of a vertex"},
    {VERTICES "f 1 2\n", "at least three corners"},
    {VERTICES "surf 0 1 0 1 1 2 3\n", "free-form"},
};

START_TEST(bad_text_is_refused) {
  EXPECT_REFUSED(mesh_read(text_write(refusals[_i].text), &mesh), refusals[_i].message);
  ck_assert(mesh.count == 0 && !mesh.corners);
}

START_TEST(a_face_past_the_limit_is_refused) {
  FILE *file = fopen(text_write(VERTICES "f"), "a");
  for (int corner = 0; corner <= MAX_FACE_CORNERS; corner++) fputs(" 1", file);
  fclose(file);
  EXPECT_REFUSED(mesh_read("input", &mesh), "input:4: a face may have at most 10,000 corners");
}

START_TEST(only_files_are_read) {
  EXPECT_REFUSED(mesh_read("input", &mesh), "input: cannot read this file");
  EXPECT_REFUSED(mesh_read(".", &mesh), "this is a directory");
  ck_assert_int_eq(mkfifo("input", 0600), 0);
  EXPECT_REFUSED(mesh_read("input", &mesh), "this is a pipe");
}

/* Only the facets at its start are in memory, and the rest would fault. */
START_TEST(a_text_stl_is_refused_by_its_size_before_it_is_read) {
  const size_t size = (size_t)60e9, length = strlen(TRIANGLE), facets = 70000;
  char *text = mmap(NULL, size + 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ck_assert(text != MAP_FAILED && mprotect(text, facets * length + 1, PROT_READ | PROT_WRITE) == 0);
  const size_t page = (size_t)getpagesize();
  ck_assert_int_eq(mprotect(text + (size - 1) / page * page, 1, PROT_READ), 0);
  for (size_t facet = 0; facet < facets; facet++) memcpy(text + facet * length, TRIANGLE, length + 1);
  triangle_mesh huge;
  input_file file = {.name = "huge", .bytes = text, .size = size};
  EXPECT_REFUSED(mesh_parse(&file, &huge), "million triangles, and a mesh may have at most 100,000,000");
  munmap(text, size + 1);
}
END_TEST

void add_tests(TCase *tests) {
  scratch_add(tests);
  tcase_add_test(tests, a_text_stl_is_refused_by_its_size_before_it_is_read);
  tcase_add_loop_test(tests, every_spelling_gives_the_same_triangle, 0, COUNT_OF(spellings));
  tcase_add_loop_test(tests, utf16_is_decoded, 0, 2);
  tcase_add_test(tests, a_file_may_end_with_its_page);
  tcase_add_test(tests, map_coordinates_keep_their_digits);
  tcase_add_test(tests, numbers_round_as_strtod_does);
  tcase_add_loop_test(tests, a_star_is_covered_exactly, 0, 6);
  tcase_add_test(tests, a_bridged_hole_stays_open);
  tcase_add_loop_test(tests, binary_is_told_from_its_content, 0, 3);
  tcase_add_test(tests, binary_may_be_followed_by_more);
  tcase_add_test(tests, damaged_binary_is_refused);
  tcase_add_loop_test(tests, bad_text_is_refused, 0, COUNT_OF(refusals));
  tcase_add_test(tests, a_face_past_the_limit_is_refused);
  tcase_add_test(tests, only_files_are_read);
}
