/* An xyz file has a particle to a row of delimited text. */
#include "formats/particles/particle_file.h"

#include "base/heap.h"
#include "base/portable.h"
#include "base/text.h"
#include "formats/particles/h5sph.h"
#include "formats/text/delimited.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { X, Y, Z, VX, VY, VZ, PRESSURE, PROPERTY_COUNT };

/* The first of the names is the one for messages. */
static const struct {
  const char *names;
  quantity quantity;
} PROPERTIES[PROPERTY_COUNT] = {
    {"x points0 easting xcoord xcoordinate posx xpos positionx xposition", QUANTITY_LENGTH},
    {"y points1 northing ycoord ycoordinate posy ypos positiony yposition", QUANTITY_LENGTH},
    {"z points2 elevation zcoord zcoordinate posz zpos positionz zposition", QUANTITY_LENGTH},
    {"vx u velocity0 velx velocityx xvelocity", QUANTITY_SPEED},
    {"vy v velocity1 vely velocityy yvelocity", QUANTITY_SPEED},
    {"vz w velocity2 velz velocityz zvelocity", QUANTITY_SPEED},
    {"pressure p", QUANTITY_PRESSURE}};

#define NAME_OF(property) (int)strcspn(PROPERTIES[property].names, " "), PROPERTIES[property].names
#define REFUSE_HEADER(...) delimited_fail(reader, &reader->preamble.header, __VA_ARGS__)

/* PROPERTY_COUNT if the heading names none. */
static int property_named(text_span heading) {
  int property = 0;
  for (heading_parts parts; property < PROPERTY_COUNT; property++) {
    if (property == X || PROPERTIES[property].quantity != PROPERTIES[property - 1].quantity)
      parts = heading_read(heading, PROPERTIES[property].quantity);
    if (heading_is(&parts, PROPERTIES[property].names)) break;
  }
  return property;
}

static bool names_coordinates(const text_row *row) {
  int count = 0;
  for (size_t column = 0; column < row_kept(row); column++) count += property_named(row->fields[column]) <= Z;
  return count >= 2;
}

static spume_status find_by_heading(const delimited_reader *reader, size_t found[PROPERTY_COUNT]) {
  for (size_t column = 0; column < MAX_COLUMNS; column++) {
    const int property = property_named(delimited_heading(reader, column));
    if (property == PROPERTY_COUNT) continue;
    if (found[property] != NO_COLUMN) return REFUSE_HEADER("this header names %.*s twice. Keep one", NAME_OF(property));
    found[property] = column;
  }
  for (int axis = 0; axis < 3; axis++)
    if (found[X + axis] == NO_COLUMN && found[VX + axis] != NO_COLUMN)
      return REFUSE_HEADER("this header names %.*s, but not %.*s. Rename or remove a column", NAME_OF(VX + axis),
                           NAME_OF(X + axis));
  return SPUME_OK;
}

static spume_status find_by_place(const delimited_reader *reader, size_t found[PROPERTY_COUNT]) {
  const delimited_preamble *preamble = &reader->preamble;
  const size_t count = preamble->width - preamble->first;
  if (count > 3 && preamble->header.number && !preamble->header.is_comment && preamble->separator != ' ')
    return REFUSE_HEADER("this header does not say which columns are x, y and z. Name them so");
  for (size_t axis = 0; axis < MIN(count, 3); axis++) found[axis] = preamble->first + axis;
  return SPUME_OK;
}

/* Two coordinates come first, whichever they are. */
static spume_status choose_columns(const delimited_reader *reader, bool is_scaled, delimited_column *columns,
                                   int *dimensions) {
  size_t found[PROPERTY_COUNT];
  for (int property = 0; property < PROPERTY_COUNT; property++) {
    found[property] = NO_COLUMN;
    columns[property] = (delimited_column){.index = NO_COLUMN,
                                           .quantity = PROPERTIES[property].quantity,
                                           .is_scaled = is_scaled && property <= Z,
                                           .scale_key = property <= Z ? "scale" : NULL};
  }
  TRY(reader->preamble.is_header_sure ? find_by_heading(reader, found) : find_by_place(reader, found));
  for (int axis = 0; axis < 3; axis++) {
    if (found[X + axis] == NO_COLUMN) continue;
    columns[X + *dimensions].index = found[X + axis];
    columns[VX + (*dimensions)++].index = found[VX + axis];
  }
  if (*dimensions < 2)
    return delimited_fail(reader, &reader->line, "this row has one coordinate. Give x, y and z, or x and z in 2D");
  columns[PRESSURE].index = found[PRESSURE];
  for (int property = 0; property < PROPERTY_COUNT; property++) TRY(delimited_start_column(reader, &columns[property]));
  return SPUME_OK;
}

static void cloud_grow(const delimited_column *columns, size_t capacity, particle_cloud *cloud) {
  cloud->positions = heap_resize(cloud->positions, capacity, sizeof *cloud->positions);
  if (columns[VX].index != NO_COLUMN || columns[VY].index != NO_COLUMN || columns[VZ].index != NO_COLUMN)
    cloud->velocities = heap_resize(cloud->velocities, capacity, sizeof *cloud->velocities);
  if (columns[PRESSURE].index != NO_COLUMN)
    cloud->pressures = heap_resize(cloud->pressures, capacity, sizeof *cloud->pressures);
}

static spume_status read_particle(delimited_reader *reader, delimited_column *columns, particle_cloud *cloud) {
  if (cloud->count == MAX_CLOUD_PARTICLES)
    return delimited_fail(reader, &reader->line, "a file may have at most %s particles",
                          text_count(MAX_CLOUD_PARTICLES).text);
  double values[PROPERTY_COUNT];
  for (int property = 0; property < PROPERTY_COUNT; property++) {
    TRY(delimited_number(reader, &columns[property], &values[property]));
    if (fabs(values[property]) > MAX_COORDINATE)
      return delimited_fail(reader, &reader->line, "%g is too large. Correct it, or remove the row", values[property]);
  }
  memcpy(cloud->positions[cloud->count], &values[X], sizeof *cloud->positions);
  if (cloud->velocities) memcpy(cloud->velocities[cloud->count], &values[VX], sizeof *cloud->velocities);
  if (cloud->pressures) cloud->pressures[cloud->count] = values[PRESSURE];
  cloud->count++;
  return SPUME_OK;
}

static spume_status read_particles(delimited_reader *reader, bool is_scaled, particle_cloud *cloud) {
  delimited_column columns[PROPERTY_COUNT];
  TRY(choose_columns(reader, is_scaled, columns, &cloud->dimensions));
  for (size_t capacity = 0; !reader->has_ended;) {
    if (cloud->count == capacity) cloud_grow(columns, capacity += capacity / 2 + 64, cloud);
    TRY(read_particle(reader, columns, cloud));
    TRY(delimited_next(reader));
  }
  for (int axis = 0; axis < 3; axis++)
    if (columns[axis].stated.verdict == UNIT_FITS) cloud->units[axis] = unit_convert(columns[axis].stated.size, 1);
  TRY(delimited_check_count(reader));
  return delimited_finish(reader, columns, PROPERTY_COUNT);
}

spume_status particle_cloud_parse(input_file *file, bool is_scaled, const delimited_layout *layout,
                                  particle_cloud *cloud) {
  *cloud = (particle_cloud){0};
  TRY(input_file_check_whole(file));
  delimited_reader reader;
  spume_status status = delimited_open(file, layout, names_coordinates, &reader);
  if (status == SPUME_OK) status = read_particles(&reader, is_scaled, cloud);
  delimited_close(&reader);
  if (status != SPUME_OK) particle_cloud_release(cloud);
  return status;
}

spume_status particle_cloud_read(const char *path, bool is_scaled, const delimited_layout *layout,
                                 particle_cloud *cloud) {
  *cloud = (particle_cloud){0};
  input_preview preview;
  TRY(input_file_peek(path, UINT64_MAX, &preview));
  if (strncmp(preview.bytes, "\x89HDF", 4) == 0) {
    const spume_status status = h5sph_read(path, preview.size - preview.hole_bytes, cloud);
    if (status != SPUME_OK) particle_cloud_release(cloud);
    return status;
  }
  input_file file;
  spume_status status = input_file_open(path, UINT64_MAX, &file);
  if (status == SPUME_OK) status = particle_cloud_parse(&file, is_scaled, layout, cloud);
  input_file_close(&file);
  return status == SPUME_OK ? status : foreign_file_explain(path, &preview, WANTED_PARTICLES);
}

void particle_cloud_release(particle_cloud *cloud) {
  free(cloud->positions);
  free(cloud->velocities);
  free(cloud->pressures);
  free(cloud->types);
  free(cloud->normals);
  free(cloud->patches);
  mesh_release(&cloud->segments);
  *cloud = (particle_cloud){0};
}
