#include "io/frames/lines.h"

#include "base/heap.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
  char *text;
  size_t length, capacity;
} growing_text;

static void append(growing_text *to, const char *text) {
  const size_t length = strlen(text);
  to->text = heap_reserve(to->text, &to->capacity, to->length + length + 1, 1);
  memcpy(to->text + to->length, text, length + 1);
  to->length += length;
}

/* Map coordinates need 12 digits. */
static void append_row(growing_text *to, const double *values, int count) {
  for (int k = 0; k < count; k++) {
    char number[32];
    snprintf(number, sizeof number, "%.12g%c", isfinite(values[k]) ? values[k] + 0.0 : 0, k + 1 < count ? ' ' : '\n');
    append(to, number);
  }
}

enum { POINTS, TENSIONS, CONNECTIVITY, OFFSETS, NUMBERS, ARRAYS };

typedef struct {
  growing_text arrays[ARRAYS];
  size_t points, lines;
} line_drawing;

static void add_point(line_drawing *drawing, const double anchor[3], const double offset[3], double tension) {
  append_row(&drawing->arrays[POINTS], (double[]){anchor[0] + offset[0], anchor[1] + offset[1], anchor[2] + offset[2]},
             3);
  append_row(&drawing->arrays[TENSIONS], &tension, 1);
  append_row(&drawing->arrays[CONNECTIVITY], &(double){(double)drawing->points++}, 1);
}

static void add_line(line_drawing *drawing, const simulation_case *setup, size_t number, const double *states,
                     const rigid_state *poses) {
  const mooring_spec *mooring = &setup->moorings[number];
  const double tension = mooring_pull(mooring, states, &poses[mooring->body], (double[3]){0}, (double[3]){0});
  double anchor[3], fairlead[3];
  for (int axis = 0; axis < 3; axis++)
    anchor[axis] = setup->bodies[mooring->body].reference[axis] + mooring->anchor[axis];
  if (mooring_has_mass(mooring)) {
    const line_node *nodes = mooring_line_state(mooring, states)->nodes;
    const int last = mooring->line.segments;
    for (int k = 0; k <= last; k++)
      add_point(drawing, anchor, nodes[k].position,
                k == last ? tension : (nodes[MAX(k, 1)].tension + nodes[k + 1].tension) / 2);
  } else {
    if (mooring_is_broken(mooring, states)) return;
    mooring_fairlead(mooring, &poses[mooring->body], fairlead);
    add_point(drawing, anchor, (double[3]){0}, tension);
    add_point(drawing, anchor, fairlead, tension);
  }
  append_row(&drawing->arrays[OFFSETS], &(double){(double)drawing->points}, 1);
  append_row(&drawing->arrays[NUMBERS], &(double){(double)number}, 1);
  drawing->lines++;
}

#define ARRAY(type, name) "<DataArray type=\"" type "\" format=\"ascii\" Name=\"" name "\""
#define VALUES ">\n%s</DataArray>\n"

char *lines_text(const simulation_case *setup, const double *states, const rigid_state *poses, double time) {
  line_drawing drawing = {0};
  growing_text *arrays = drawing.arrays;
  for (int k = 0; k < ARRAYS; k++) append(&arrays[k], "");
  for (size_t number = 0; number < setup->mooring_count; number++) add_line(&drawing, setup, number, states, poses);
  // clang-format off
  char *text = heap_format(
      "<?xml version=\"1.0\"?>\n<VTKFile type=\"PolyData\" version=\"1.0\" byte_order=\"LittleEndian\">\n<PolyData>\n"
      "<FieldData>\n" ARRAY("Float64", "Time") " NumberOfTuples=\"1\">%.17g</DataArray>\n</FieldData>\n"
      "<Piece NumberOfPoints=\"%zu\" NumberOfLines=\"%zu\">\n"
      "<Points>\n" ARRAY("Float64", "Points") " NumberOfComponents=\"3\"" VALUES "</Points>\n"
      "<PointData Scalars=\"Tension\">\n" ARRAY("Float64", "Tension") VALUES "</PointData>\n"
      "<Lines>\n" ARRAY("Int64", "connectivity") VALUES ARRAY("Int64", "offsets") VALUES "</Lines>\n"
      "<CellData>\n" ARRAY("Int32", "Line") VALUES "</CellData>\n"
      "</Piece>\n</PolyData>\n</VTKFile>\n",
      time, drawing.points, drawing.lines, arrays[POINTS].text, arrays[TENSIONS].text, arrays[CONNECTIVITY].text,
      arrays[OFFSETS].text, arrays[NUMBERS].text);
  // clang-format on
  for (int k = 0; k < ARRAYS; k++) free(arrays[k].text);
  return text;
}
