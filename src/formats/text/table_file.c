#include "formats/text/table_file.h"

#include "base/heap.h"

#include <math.h>
#include <stdlib.h>

#define REFUSE(...) delimited_fail(reader, &reader->line, __VA_ARGS__)

static bool names_time(const text_row *row) {
  for (size_t column = 0; column < row_kept(row); column++)
    if (heading_time_rank(row->fields[column]) >= TIME_IN_NAME) return true;
  return false;
}

/* The likeliest heading; among equals, and where none is likely, the first column. */
static spume_status find_time(table_file *file) {
  const delimited_reader *reader = &file->reader;
  const delimited_preamble *preamble = &reader->preamble;
  size_t tied = NO_COLUMN;
  file->time = preamble->first;
  int best = heading_time_rank(delimited_heading(reader, file->time));
  if (best == TIME_BY_UNIT) best = TIME_IN_NAME;
  for (size_t column = preamble->first + 1; column < preamble->width; column++) {
    const text_span heading = delimited_heading(reader, column);
    const int rank = heading_time_rank(heading);
    const bool is_duplicate = strcasecmp(heading.start, delimited_heading(reader, file->time).start) == 0;
    if (rank > best)
      best = rank, file->time = column, tied = NO_COLUMN;
    else if (rank == best && rank > TIME_NOT && (file->time != preamble->first || is_duplicate))
      tied = column;
  }
  if (tied == NO_COLUMN) return SPUME_OK;
  return delimited_fail(reader, &preamble->header,
                        "there are several columns of times, \"%.*s\" and \"%.*s\". Head one of them \"time\", and "
                        "save any values that go with another in a file of their own",
                        EXCERPT(delimited_heading(reader, file->time)), EXCERPT(delimited_heading(reader, tied)));
}

spume_status table_file_start(table_file *file, const delimited_layout *layout) {
  const delimited_reader *reader = &file->reader;
  TRY(delimited_open(&file->file, layout, names_time, &file->reader));
  if (reader->preamble.width > MAX_COLUMNS)
    return REFUSE("this row has %zu columns, and the limit is %d. Remove those that are not needed",
                  reader->preamble.width, MAX_COLUMNS);
  return find_time(file);
}

spume_status table_file_open(const char *path, const delimited_layout *layout, table_file *file) {
  *file = (table_file){0};
  TRY(input_file_open(path, MAX_TABLE_BYTES, &file->file));
  return table_file_start(file, layout);
}

void table_file_close(table_file *file) {
  delimited_close(&file->reader);
  input_file_close(&file->file);
}

bool table_file_has_values(const table_file *file, size_t column) {
  const delimited_reader *reader = &file->reader;
  const bool is_index = column < file->time && span_length(delimited_heading(reader, column)) == 0;
  return column != file->time && !is_index && delimited_is_numeric(reader, column);
}

/* 2 for the whole heading, and 1 for a heading that adds a unit. */
static int match_heading(text_span heading, const char *name, quantity wanted) {
  if (!span_starts(heading, name)) return 0;
  const text_span rest = span_skip((text_span){heading.start + strlen(name), heading.end}, " ");
  if (rest.start == rest.end) return 2;
  return char_is_in(*rest.start, "([/") || strcasecmp(heading_read(heading, wanted).name.text, name) == 0;
}

spume_status table_file_find(const table_file *file, const char *name, quantity wanted, size_t *column) {
  const delimited_reader *reader = &file->reader;
  const bool is_number = !name[strspn(name, "0123456789")];
  int best = 0, matches = 0;
  for (size_t each = reader->preamble.first; each < reader->preamble.width; each++) {
    const int match = is_number ? strtoull(name, NULL, 10) == each - reader->preamble.first + 1
                                : match_heading(delimited_heading(reader, each), name, wanted);
    if (match == 0 || match < best || each == file->time) continue;
    matches = match > best ? 1 : matches + 1;
    best = match;
    *column = each;
  }
  if (matches == 1) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT,
                     "%.1000s has %s column \"%s\" beside the time; %s. Give one by its heading or number",
                     reader->origin, matches ? "more than one" : "no", name, delimited_list_columns(reader).text);
}

typedef struct {
  delimited_column *column;
  bool is_timestamp;
  double last_part; /* as for csv_read_timestamp() */
  csv_timestamp first;
} time_reader;

static spume_status start_times(const delimited_reader *reader, time_reader *times) {
  const text_span heading = delimited_heading(reader, times->column->index);
  times->is_timestamp = csv_kind_of(row_field(&reader->preamble.sample, times->column->index)) == CSV_TIMESTAMP;
  times->last_part = strcasestr(heading.start, "h:mm") ? 60 : strcasestr(heading.start, "m:ss") ? 1 : 0;
  if (times->is_timestamp) return SPUME_OK;
  TRY(delimited_start_column(reader, times->column));
  if (times->column->stated.verdict == UNIT_FITS || !span_has_word(heading, "date datetime")) return SPUME_OK;
  return delimited_fail(reader, &reader->preamble.header,
                        "\"%.*s\" holds no dates. Write them as 2024-03-01 10:30:00, or head the column with its unit, "
                        "as in \"time (d)\"",
                        EXCERPT(heading));
}

/* Dates count from the first row, and times of day from 0:00:00. */
static spume_status read_timestamp(const delimited_reader *reader, time_reader *times, double *time) {
  const text_span field = row_field(&reader->row, times->column->index);
  csv_timestamp timestamp;
  if (!csv_read_timestamp(field, times->last_part, &timestamp) ||
      (reader->rows > 1 && timestamp.has_date != times->first.has_date))
    return REFUSE("\"%.*s\" is not a date or time that can be read in one way only. Write all times as seconds, as "
                  "10:30:00 or as 2024-03-01 10:30:00",
                  EXCERPT(field));
  if (reader->rows == 1) times->first = timestamp.has_date ? timestamp : (csv_timestamp){0};
  *time = (timestamp.whole - times->first.whole) + (timestamp.fraction - times->first.fraction);
  const bool is_whole = timestamp.has_date && memchr(field.start, ':', span_length(field));
  if (reader->rows == 1 && !is_whole && row_count(&reader->row, CSV_TIMESTAMP, CSV_TIMESTAMP) > 1)
    return REFUSE("the date and the time of day are in two columns. Join them in one, as 2024-03-01T10:30:00");
  return SPUME_OK;
}

static spume_status read_row(delimited_reader *reader, time_reader *times, double shift, numeric_table *table) {
  const delimited_preamble *preamble = &reader->preamble;
  if (table->rows == MAX_TABLE_ROWS) return REFUSE("a table may have at most %d rows. Thin it out", MAX_TABLE_ROWS);
  if ((table->rows & (table->rows - 1)) == 0)
    table->values = heap_resize(table->values, (2 * table->rows + 1) * table->columns, sizeof(double));
  double *values = &table->values[table->rows * table->columns];
  TRY(times->is_timestamp ? read_timestamp(reader, times, values) : delimited_number(reader, times->column, values));
  for (size_t column = 1; column < table->columns; column++)
    TRY(delimited_number(reader, times->column + column, &values[column]));
  if (!preamble->header.number && reader->row.count < preamble->width &&
      delimited_is_numeric(reader, reader->row.count))
    return REFUSE("\"%.*s\" has %zu cells, but other rows have %zu. Correct it, or start the line with #",
                  EXCERPT(reader->line.text), reader->row.count - preamble->first, preamble->width - preamble->first);
  *values += shift;
  if (table->rows++ == 0 || *values > *(values - table->columns)) return SPUME_OK;
  return REFUSE("the time %.*s is not after that of the row above. Make the times rise%s",
                EXCERPT(row_field(&reader->row, times->column->index)),
                preamble->is_header_sure ? "" : ", and head their column \"time\" if it is not the first");
}

/* The first of the columns is the time. */
static spume_status read_rows(table_file *file, double shift, delimited_column *columns, numeric_table *table) {
  delimited_reader *reader = &file->reader;
  time_reader times = {.column = columns};
  TRY(start_times(reader, &times));
  for (size_t column = 1; column < table->columns; column++) TRY(delimited_start_column(reader, &columns[column]));
  while (!reader->has_ended) {
    TRY(read_row(reader, &times, shift, table));
    TRY(delimited_next(reader));
  }
  file->first_date = times.first.has_date ? times.first.whole + times.first.fraction : NAN;
  /* Above a header, a number alone can only be a title. */
  if (reader->preamble.count.number > reader->preamble.header.number) TRY(delimited_check_count(reader));
  return delimited_finish(reader, columns, table->columns);
}

spume_status table_file_take(table_file *file, double shift, delimited_column *columns, size_t count,
                             numeric_table *table) {
  delimited_column all[1 + MAX_TAKEN_COLUMNS] = {{.index = file->time, .quantity = QUANTITY_TIME}};
  memcpy(all + 1, columns, count * sizeof *columns);
  *table = (numeric_table){.columns = 1 + count};
  const spume_status status = read_rows(file, shift, all, table);
  memcpy(columns, all + 1, count * sizeof *columns);
  if (status == SPUME_OK)
    table_integrate(table);
  else
    table_release(table);
  return status;
}
