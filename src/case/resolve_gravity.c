#include "case/resolve.h"
#include "case/table_key.h"

#include <math.h>

/* The axis of a heading such as "gx", "a_z [m/s2]" or "Gravity X"; -1 if it names none. */
static int axis_of_heading(text_span heading) {
  static const char *const names[] = {"x gx ax xg accx accelx accelerationx gravityx",
                                      "y gy ay yg accy accely accelerationy gravityy",
                                      "z gz az zg accz accelz accelerationz gravityz vertical"};
  const heading_parts parts = heading_read(heading, QUANTITY_ACCELERATION);
  for (int axis = 0; axis < 3; axis++)
    if (heading_is(&parts, names[axis]) ||
        (parts.verdict != UNIT_UNSUITABLE && span_has_word(span_of(parts.name.text), names[axis])))
      return axis;
  return -1;
}

/* Columns that name no axis can only go by their places, and then each column must stand in its own. */
static bool is_in_order(const table_file *file, const char *axes, size_t found[3]) {
  const delimited_preamble *head = &file->reader.preamble;
  size_t placed[3] = {NO_COLUMN, NO_COLUMN, NO_COLUMN};
  for (size_t column = head->first; column < head->width; column++) {
    if (!table_file_has_values(file, column)) continue;
    if (!*axes) return false;
    placed[*axes++ - 'x'] = column;
  }
  for (int axis = 0; axis < 3; axis++)
    if (*axes || (found[axis] != NO_COLUMN && found[axis] != placed[axis])) return false;
  memcpy(found, placed, sizeof placed);
  return true;
}

static spume_status choose_axes(table_key *use, const table_file *file, const void *context) {
  const char *axes = context;
  const delimited_reader *reader = &file->reader;
  size_t found[3] = {NO_COLUMN, NO_COLUMN, NO_COLUMN};
  bool has_others = false;
  for (size_t column = reader->preamble.first; column < reader->preamble.width; column++) {
    const int axis = axis_of_heading(delimited_heading(reader, column));
    has_others |= axis < 0 && table_file_has_values(file, column);
    if (axis < 0) continue;
    if (column == file->time || found[axis] != NO_COLUMN)
      return REFUSE_TABLE("%s; %s. Head the columns time, %s" HEADER_ADVICE,
                          column == file->time ? "no column is the time" : "an axis has two columns",
                          delimited_list_columns(reader).text, axes[2] ? "gx, gy and gz" : "gx and gz");
    found[axis] = column;
  }
  /* Many 2D codes call the vertical y. */
  if (!axes[2] && found[2] == NO_COLUMN) found[2] = found[1], found[1] = NO_COLUMN;
  const bool is_whole = found[0] != NO_COLUMN && found[2] != NO_COLUMN && (!axes[2] || found[1] != NO_COLUMN);
  if (!is_whole && has_others && !is_in_order(file, axes, found))
    return REFUSE_TABLE("%s. A %zuD case needs time, %s, in that order or with those headings" HEADER_ADVICE,
                        delimited_list_columns(reader).text, strlen(axes), axes[2] ? "gx, gy, gz" : "gx, gz");
  if (found[2] == NO_COLUMN)
    return REFUSE_TABLE("no column is headed gz; %s. The table takes the place of all gravity, so add one, with -9.81 "
                        "for the Earth's",
                        delimited_list_columns(reader).text);
  for (use->count = 0; use->count < 3; use->count++)
    use->columns[use->count] = (delimited_column){.index = found[use->count], .quantity = QUANTITY_ACCELERATION};
  return SPUME_OK;
}

spume_status resolve_gravity(const case_document *document, case_draft *draft) {
  simulation_case *setup = &draft->setup;
  table_key *use = &(table_key){document,
                                setup,
                                document_root(document),
                                "gravity_table",
                                draft->gravity_table.path,
                                .time_shift = draft->gravity_time_shift,
                                .layout = &draft->gravity_layout};
  if (!use->path && layout_stated_key(use->layout))
    return document_fail(
        document, use->group, layout_stated_key(use->layout),
        "at the top level this describes gravity_table, and there is none. Move it beside the key that names the file");
  if (!use->path)
    return isnan(use->time_shift)
               ? SPUME_OK
               : document_fail(document, use->group, "time_shift",
                               "at the top level this shifts gravity_table, and there is none. Move it beside the key "
                               "that names the table");
  const numeric_table *table = &setup->gravity_table;
  const key_spec *gravity = schema_find(CASE_KEYS, "gravity");
  TRY(table_key_read(use, choose_axes, schema_axes(gravity, setup->model.dimensions), &setup->gravity_table));
  TRY(table_key_check_range(use, table, gravity));
  for (const double *row = table->values; row < table->values + table->rows * table->columns; row += table->columns)
    if (setup->model.dimensions == 2 && row[2] != 0)
      return REFUSE_TABLE("gy is %g at the time %g, but a 2D case has only x and z. Remove that column", row[2],
                          row[0]);
  case_gravity_at(setup, 0, setup->model.gravity);
  return SPUME_OK;
}
