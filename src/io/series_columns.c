#include "io/series_columns.h"

#include "base/heap.h"

#include <stdio.h>
#include <string.h>

enum { LONG_DIGITS = 12 /* as times and UTM coordinates need */, VALUE_DIGITS = 9 };

static const double DEGREES = 180 / M_PI;

static const char *const FLOW_SUFFIXES[ZONE_KINDS] = {
    [ZONE_INLET] = ".in", [ZONE_OUTLET] = ".out", [ZONE_VOLUME] = ".volume", [ZONE_SECTION] = ".discharge"};

bool series_exists(const simulation_case *setup, int file) {
  if (file == SERIES_BODIES) return setup->body_count > 0;
  if (file == SERIES_JOINTS) return setup->joint_count > 0;
  if (file != SERIES_FLOWS) return true;
  for (size_t k = 0; k < setup->zone_count; k++)
    if (FLOW_SUFFIXES[setup->zones[k].kind]) return true;
  return false;
}

/* ---- Cells ---- */

static void append(csv_row *row, const char *text, size_t length) {
  row->text = heap_reserve(row->text, &row->capacity, row->length + length, 1);
  memcpy(row->text + row->length, text, length);
  row->length += length;
}

static bool looks_like_formula(const char *name) {
  const char first = name[strspn(name, " \t\r\n")];
  return first && strchr("=+-@", first);
}

/* Adds the cell NAME followed by SUFFIX, quoted where needed, in a form that a spreadsheet will not run. */
static void add_heading(csv_row *row, const char *name, const char *suffix) {
  const bool quoted = strpbrk(name, ",;\"\t\r\n");
  if (quoted) append(row, "\"", 1);
  if (looks_like_formula(name)) append(row, "'", 1);
  for (const char *letter = name; *letter; letter++) {
    if (*letter == '"') append(row, letter, 1);
    append(row, letter, 1);
  }
  append(row, suffix, strlen(suffix));
  if (quoted) append(row, "\"", 1);
  append(row, ",", 1);
}

typedef struct {
  const simulation_case *setup;
  const series_sample *sample; /* NULL for the headings */
  csv_row *row;
  size_t cells;
} row_writer;

static void add_cell(row_writer *writer, const char *name, const char *suffix, double value, int digits) {
  char cell[40];
  if (writer->row->columns && writer->cells++ >= writer->row->columns) return;
  if (writer->sample)
    append(writer->row, cell, snprintf(cell, sizeof cell, "%.*g,", digits, value + 0.0)); /* the sum turns -0 into 0 */
  else
    add_heading(writer->row, name, suffix);
}

/* `suffixes` ends with NULL. `values` is not read for headings. */
static void add_cells(row_writer *writer, const char *name, const char *const *suffixes, const double *values) {
  for (size_t k = 0; suffixes[k]; k++)
    add_cell(writer, name, suffixes[k], writer->sample ? values[k] : 0, VALUE_DIGITS);
}

#define SUFFIXES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* ---- Files. A new column goes after all that a file has had ---- */

static void add_gauges(row_writer *writer, const series_sample *sample) {
  for (size_t k = 0; k < writer->setup->gauge_count; k++)
    add_cell(writer, writer->setup->gauges[k].name, "", sample ? sample->gauges[k] : 0, VALUE_DIGITS);
}

static void add_probes(row_writer *writer, const series_sample *sample) {
  const simulation_case *setup = writer->setup;
  for (size_t k = 0; k < setup->probe_count; k++)
    add_cells(writer, setup->probes[k].name, SUFFIXES(".p", ".vx", ".vy", ".vz"), sample ? sample->probes[k] : NULL);
  for (size_t k = 0; k < setup->probe_count; k++)
    add_cell(writer, setup->probes[k].name, ".p_raw", sample ? sample->raw_pressures[k] : 0, VALUE_DIGITS);
}

static void add_forces(row_writer *writer, const series_sample *sample) {
  const scene_geometry *geometry = &writer->setup->geometry;
  for (size_t k = 0; k < geometry->shape_count; k++)
    if (series_has_load(&geometry->shapes[k]))
      add_cells(writer, geometry->shapes[k].name, SUFFIXES(".fx", ".fy", ".fz", ".mx", ".my", ".mz"),
                sample ? sample->loads[k] : NULL);
}

static void add_energy(row_writer *writer, const series_sample *sample) {
  const series_sample all = sample ? *sample : (series_sample){0};
  const structure_energy *bodies = &all.body_energy;
  add_cells(writer, "", SUFFIXES("kinetic", "potential", "internal", "total", "mass"),
            (double[]){all.kinetic, all.potential, all.internal, all.kinetic + all.potential + all.internal, all.mass});
  if (case_has_floating(writer->setup))
    add_cells(writer, "body_", SUFFIXES("kinetic", "potential", "springs", "absorbed", "lost"),
              (double[]){bodies->kinetic, bodies->potential, bodies->springs, bodies->absorbed, bodies->lost});
  if (writer->setup->sums_dissipation)
    add_cells(writer, "", SUFFIXES("dissipation", "damping"), (double[]){all.dissipation, all.damping});
}

static void add_body(row_writer *writer, const series_sample *sample, size_t number) {
  const simulation_case *setup = writer->setup;
  const body_spec *body = &setup->bodies[number];
  const rigid_state rest = RIGID_AT_REST, *state = sample ? &sample->bodies[number].rigid : &rest;
  for (int axis = 0; axis < 3; axis++)
    add_cell(writer, body->name, SUFFIXES(".x", ".y", ".z")[axis], body->reference[axis] + state->displacement[axis],
             LONG_DIGITS);
  add_cells(writer, body->name, SUFFIXES(".qw", ".qx", ".qy", ".qz"), state->orientation);
  for (size_t k = 0; k < setup->mooring_count; k++) {
    const mooring_spec *line = &setup->moorings[k];
    if (line->body != number || !line->name) continue;
    const double tension = sample ? mooring_pull(line, sample->moorings, state, (double[3]){0}, (double[3]){0}) : 0;
    add_cell(writer, line->name, ".tension", tension, VALUE_DIGITS);
  }
}

static void add_bodies(row_writer *writer, const series_sample *sample) {
  const simulation_case *setup = writer->setup;
  for (size_t k = 0; k < setup->body_count; k++) add_body(writer, sample, k);
  for (size_t k = 0; k < setup->body_count; k++) {
    double angles[3] = {0};
    if (sample) rigid_angles(sample->bodies[k].rigid.orientation, angles);
    add_cells(writer, setup->bodies[k].name, SUFFIXES(".roll", ".pitch", ".yaw"),
              (double[]){DEGREES * angles[0], DEGREES * angles[1], DEGREES * angles[2]});
  }
  for (size_t k = 0; k < setup->body_count; k++)
    if (setup->bodies[k].is_floating)
      add_cells(writer, setup->bodies[k].name, SUFFIXES(".contact_fx", ".contact_fy", ".contact_fz"),
                sample ? sample->held->reactions[k].contact_force : NULL);
}

static void add_flows(row_writer *writer, const series_sample *sample) {
  const simulation_case *setup = writer->setup;
  for (size_t k = 0; k < setup->zone_count; k++)
    if (FLOW_SUFFIXES[setup->zones[k].kind])
      add_cell(writer, setup->zones[k].name, FLOW_SUFFIXES[setup->zones[k].kind], sample ? sample->flows[k] : 0,
               LONG_DIGITS);
  for (size_t k = 0; k < setup->zone_count && setup->sums_dissipation; k++)
    if (setup->zones[k].kind == ZONE_VOLUME)
      add_cell(writer, setup->zones[k].name, ".dissipation", sample ? sample->zone_dissipations[k] : 0, VALUE_DIGITS);
}

static void add_joints(row_writer *writer, const series_sample *sample) {
  const simulation_case *setup = writer->setup;
  for (size_t k = 0; k < setup->joint_count; k++) {
    const joint_spec *joint = &setup->joints[k];
    const double unit = joint->type == JOINT_SLIDER ? 1 : DEGREES;
    const joint_reading now =
        sample ? joint_read(joint, &sample->held->joints[k], joint_pose_in(joint, sample->bodies)) : (joint_reading){0};
    add_cells(writer, joint->name, SUFFIXES(".position", ".velocity", ".power"),
              (double[]){unit * now.position, unit * now.velocity, now.power});
    add_cells(writer, joint->name, SUFFIXES(".fx", ".fy", ".fz"), sample ? sample->held->joints[k].load : NULL);
  }
  for (size_t k = 0; k < setup->joint_count; k++)
    add_cells(writer, setup->joints[k].name, SUFFIXES(".mx", ".my", ".mz"),
              sample ? sample->held->joints[k].load + 3 : NULL);
}

void series_row(const simulation_case *setup, int file, const series_sample *sample, csv_row *row) {
  static void (*const add_columns[SERIES_COUNT])(row_writer *, const series_sample *) = {
      [SERIES_GAUGES] = add_gauges, [SERIES_PROBES] = add_probes, [SERIES_FORCES] = add_forces,
      [SERIES_ENERGY] = add_energy, [SERIES_BODIES] = add_bodies, [SERIES_FLOWS] = add_flows,
      [SERIES_JOINTS] = add_joints};
  row_writer writer = {setup, sample, row, 0};
  row->length = 0;
  add_cell(&writer, "time", "", sample ? sample->time : 0, LONG_DIGITS);
  add_columns[file](&writer, sample);
  row->text[row->length - 1] = '\n'; /* in place of the last comma */
}
