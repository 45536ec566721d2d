#include "formats/text/delimited.h"

#include "base/heap.h"
#include "base/portable.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

spume_status delimited_fail(const delimited_reader *reader, const text_line *line, const char *format, ...) {
  char cause[STATUS_MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  for (char *at = cause; *at; at++)
    if ((unsigned char)*at < ' ') *at = ' ';
  status_fail(SPUME_BAD_INPUT, "%.1000s:%zu: %s", reader->origin, line->number, cause);
  const delimited_preamble *preamble = &reader->preamble;
  if (line == &preamble->count || (line == &reader->line && reader->rows == 1 && line->number < preamble->sample_line))
    return status_fail(SPUME_BAD_INPUT, "%s. To skip the line and keep the file as it is, set title_lines = %zu",
                       status_message(), line->number);
  const bool is_of_headings = line == &preamble->header || line->number < preamble->rows.number;
  if (!is_of_headings || reader->layout.header) return SPUME_BAD_INPUT;
  return status_fail(SPUME_BAD_INPUT, "%s" HEADER_ADVICE, status_message());
}

#define REFUSE(...) delimited_fail(reader, &reader->line, __VA_ARGS__)

static text_line top_of(const delimited_reader *reader) {
  text_line top = {.rest = reader->text, .next_number = 1};
  while ((double)top.next_number <= reader->layout.title_lines) line_skip(&top);
  return top;
}

static size_t number_of(const delimited_reader *reader, size_t column) { return column - reader->preamble.first + 1; }

text_span delimited_heading(const delimited_reader *reader, size_t column) {
  return span_of(column < MAX_COLUMNS && reader->preamble.headings[column] ? reader->preamble.headings[column] : "");
}

bool delimited_is_numeric(const delimited_reader *reader, size_t column) {
  return csv_kind_of(row_field(&reader->preamble.sample, column)) >= CSV_TIMESTAMP;
}

column_list delimited_list_columns(const delimited_reader *reader) {
  const delimited_preamble *preamble = &reader->preamble;
  column_list list = {""};
  if (!preamble->headings[0])
    snprintf(list.text, sizeof list.text, "it has %zu columns, with no headings", preamble->width - preamble->first);
  for (size_t column = preamble->first; column < MIN(preamble->width, MAX_COLUMNS) && preamble->headings[0]; column++) {
    const size_t used = strlen(list.text);
    snprintf(list.text + used, sizeof list.text - used, "%s%zu is \"%s\"", used ? ", " : "column ",
             number_of(reader, column), preamble->headings[column]);
  }
  return list;
}

/* A row with too many or too few fields may not have its numbers under their headings. */
static spume_status check_width(const delimited_reader *reader) {
  const delimited_preamble *preamble = &reader->preamble;
  const text_row *row = &reader->row;
  bool fits = !(preamble->separator == ' ' && preamble->header.number && row->count < preamble->width);
  /* A header from the case may leave out the last columns, unless commas could have split a number. */
  const bool may_be_wider = reader->layout.header && preamble->separator != ',';
  for (size_t column = preamble->width; column < row_kept(row) && !may_be_wider; column++)
    fits &= csv_kind_of(row->fields[column]) < CSV_MALFORMED;
  if (!fits && reader->layout.header)
    return REFUSE("the row has %zu cells, but the key header has %zu. Give it a heading for each column",
                  row->count - preamble->first, preamble->width - preamble->first);
  if (!fits && preamble->header.number)
    return REFUSE("the row has %zu cells, but the header on line %zu has %zu. Give each column a heading and a value, "
                  "with a decimal point; or start a line that is neither with #",
                  row->count - preamble->first, preamble->header.number, preamble->width - preamble->first);
  if (!fits)
    return REFUSE("\"%.*s\" has %zu cells, but other rows have %zu. Correct it, or start the line with #",
                  EXCERPT(reader->line.text), row->count - preamble->first, preamble->width - preamble->first);
  if (row->first >= preamble->first) return SPUME_OK;
  return REFUSE("this row starts in an earlier column than others do. Fill in the empty cells");
}

/* The "cm" of "0 5 cm" must not pass for a remark. */
static spume_status check_loose_units(const delimited_reader *reader) {
  static const quantity quantities[] = {QUANTITY_TIME,         QUANTITY_LENGTH,   QUANTITY_ANGLE,       QUANTITY_SPEED,
                                        QUANTITY_ACCELERATION, QUANTITY_PRESSURE, QUANTITY_DISCHARGE_2D};
  for (size_t column = 0; column < row_kept(&reader->row); column++) {
    const text_span field = reader->row.fields[column];
    if (!(reader->unit_columns >> column & 1) || field.start == field.end || char_is_in(*field.start, "0123456789+-."))
      continue;
    const bool is_headed = span_length(delimited_heading(reader, column)) > 0;
    if (!is_headed && (column == 0 || csv_kind_of(reader->row.fields[column - 1]) != CSV_NUMBER)) continue;
    unit_reading unit = {0};
    for (size_t index = 0; index < COUNT_OF(quantities) && unit.verdict != UNIT_FITS; index++)
      unit = unit_read(field, quantities[index]);
    if (unit.verdict == UNIT_FITS ? !unit_equal(unit.size, UNIT_SI) : is_headed)
      return REFUSE("the unit \"%.*s\" stands in a cell of its own. Move it to the heading of its column, in brackets",
                    EXCERPT(field));
  }
  return SPUME_OK;
}

static spume_status read_row(delimited_reader *reader) {
  const delimited_preamble *preamble = &reader->preamble;
  text_row *row = &reader->row;
  row_split(reader->line.text, preamble->separator, row);
  if (preamble->separator == '\t' && row->count != preamble->width) { /* some programs mix tabs and spaces */
    text_row words;
    row_split(reader->line.text, ' ', &words);
    if (words.count == preamble->width && row_count(&words, CSV_NUMBER, CSV_NUMBER) == words.count &&
        (!preamble->header.number || row->count == 1))
      *row = words;
  }
  reader->rows++;
  TRY(check_width(reader));
  return check_loose_units(reader);
}

spume_status delimited_open(input_file *file, const delimited_layout *layout, header_test *is_header,
                            delimited_reader *reader) {
  *reader = (delimited_reader){.origin = file->name, .layout = layout ? *layout : (delimited_layout){0}};
  if (reader->layout.decimal_mark)
    reader->marks = reader->layout.decimal_mark == DECIMALS_POINT ? MARK_POINT : MARK_COMMA;
  if (file->size >= 4 && (memcmp(file->bytes, "PK\3\4", 4) == 0 || memcmp(file->bytes, "\xD0\xCF\x11\xE0", 4) == 0))
    return REFUSE_FILE(file->name, "this is a workbook or an archive. Save it as CSV");
  TRY(input_file_text(file, &reader->text));
  TRY(preamble_read(file->name, top_of(reader), is_header, &reader->preamble));
  if (reader->layout.header) preamble_replace_header(&reader->preamble, reader->layout.header);
  for (size_t column = 0; column < MAX_COLUMNS; column++) {
    const text_span heading = delimited_heading(reader, column);
    const bool is_open = heading.start == heading.end && !delimited_is_numeric(reader, column);
    if (is_open || span_is_in(heading, "unit units uom")) reader->unit_columns |= UINT64_C(1) << column;
  }
  reader->line = reader->preamble.rows;
  return read_row(reader);
}

void delimited_close(delimited_reader *reader) { preamble_release(&reader->preamble); }

spume_status delimited_next(delimited_reader *reader) {
  while (line_next(&reader->line))
    if (!reader->line.is_comment) return read_row(reader);
  reader->has_ended = true;
  return SPUME_OK;
}

/* `place` is the heading or the field that states the unit. */
static spume_status check_unit(const delimited_reader *reader, const text_line *line, const delimited_column *column,
                               text_span place) {
  const heading_parts *stated = &column->stated;
  const quantity_words words = quantity_describe(column->quantity);
  if (column->is_scaled || stated->verdict == UNIT_UNSTATED || stated->verdict == UNIT_FITS) return SPUME_OK;
  if (stated->verdict == UNIT_DOUBTFUL)
    return delimited_fail(reader, line,
                          "it is not clear whether \"%s\" is the unit of \"%.*s\". State one unit, in brackets: %s",
                          stated->unit, EXCERPT(place), words.units);
  return delimited_fail(reader, line, "the unit \"%s\" of \"%.*s\" is not %s %s. Use %s%s%s", stated->unit,
                        EXCERPT(place), stated->verdict == UNIT_UNKNOWN ? "known for" : "that of", words.noun,
                        words.units, column->scale_key ? "; or give its size in the key " : "",
                        column->scale_key ? column->scale_key : "");
}

spume_status delimited_start_column(const delimited_reader *reader, delimited_column *column) {
  const delimited_preamble *preamble = &reader->preamble;
  const text_span heading = delimited_heading(reader, column->index);
  column->stated = heading_read(heading, column->quantity);
  /* A comment such as "# Second flume (repeat)" can have a word for each column by chance. */
  const bool may_be_remark = preamble->header.is_comment && !preamble->is_header_sure && !preamble->units.number &&
                             preamble->separator == ' ' && column->index + 1 == preamble->width;
  if (column->stated.verdict == UNIT_UNKNOWN && may_be_remark) column->stated.verdict = UNIT_UNSTATED;
  return check_unit(reader, preamble->units.number ? &preamble->units : &preamble->header, column, heading);
}

/* A column keeps to one unit, which a heading or else every field states. */
static spume_status read_field_unit(const delimited_reader *reader, delimited_column *column, text_span field,
                                    text_span unit) {
  heading_parts *stated = &column->stated;
  const plain_text plain = text_plain(unit);
  if (strcmp(plain.text, stated->unit) == 0) return SPUME_OK;
  const unit_reading found = unit_read(unit, column->quantity);
  const bool is_first =
      stated->verdict == UNIT_UNSTATED && (!column->has_bare_number || unit_equal(found.size, UNIT_SI));
  if (found.verdict == UNIT_UNKNOWN || (found.verdict == UNIT_UNSUITABLE && !(is_first && column->is_scaled))) {
    delimited_column refused = {.quantity = column->quantity, .stated.verdict = found.verdict};
    snprintf(refused.stated.unit, sizeof refused.stated.unit, "%.40s", plain.text);
    return check_unit(reader, &reader->line, &refused, field);
  }
  if (is_first) {
    column->has_unit_in_fields = true;
    *stated = (heading_parts){.verdict = found.verdict, .size = found.size};
    snprintf(stated->unit, sizeof stated->unit, "%.40s", plain.text);
  }
  if (is_first || (stated->verdict == UNIT_FITS && unit_equal(found.size, stated->size))) return SPUME_OK;
  return REFUSE("\"%.*s\" is not in the unit of the rest of its column. Use one unit, and state it in the heading",
                EXCERPT(field));
}

spume_status delimited_number(delimited_reader *reader, delimited_column *column, double *value) {
  *value = 0;
  if (column->index == NO_COLUMN) return SPUME_OK;
  const text_span field = row_field(&reader->row, column->index);
  const char *remedy = reader->rows == 1 ? "start the line with # if it is a title" : "remove the row";
  if (field.start == field.end)
    return REFUSE("there is no value in column %zu. Fill it in, or %s", number_of(reader, column->index), remedy);
  csv_number number;
  const bool is_number = csv_read_number(field, &number), has_unit = is_number && number.unit.start < number.unit.end;
  if (!is_number || (has_unit && !char_is_letter(*number.unit.start) && !unit_is_known(number.unit)))
    return REFUSE("column %zu holds \"%.*s\". Write a finite number with no thousands separator, or %s",
                  number_of(reader, column->index), EXCERPT(field), remedy);
  if (has_unit) TRY(read_field_unit(reader, column, field, number.unit));
  if (!has_unit && number.value != 0 && column->has_unit_in_fields && !unit_equal(column->stated.size, UNIT_SI))
    return REFUSE("\"%.*s\" has no unit, but others in its column are in %s. State the unit in the heading",
                  EXCERPT(field), column->stated.unit);
  column->has_bare_number |= !has_unit && number.value != 0;
  *value = column->is_scaled ? number.value : unit_convert(column->stated.size, number.value);
  if (!isfinite(*value)) return REFUSE("\"%.*s\" is too large. Correct it, or %s", EXCERPT(field), remedy);
  reader->marks |= number.mark;
  column->has_point |= number.mark == MARK_AMBIGUOUS_POINT;
  column->has_hundreds |= !number.mark && fabs(number.value) >= 100 && fabs(number.value) < 1000;
  const unsigned points = reader->marks & (MARK_POINT | MARK_AMBIGUOUS_POINT);
  if (!points || reader->marks == points) return SPUME_OK;
  if (reader->layout.decimal_mark)
    return REFUSE("\"%.*s\" goes against the key decimal_mark. Correct either, and use no thousands separator",
                  EXCERPT(field));
  return REFUSE(
      "with \"%.*s\", the numbers hold both points and commas. Use one for decimals, and no thousands separator",
      EXCERPT(field));
}

/* Any column may show, by a `sure` one, that the ambiguous marks are those of decimals. */
static spume_status check_marks(const delimited_reader *reader, unsigned sure) {
  text_line line = reader->preamble.rows, ambiguous = line;
  text_span example = {NULL, NULL};
  do {
    text_row row;
    row_split(line.text, reader->preamble.separator, &row);
    for (size_t column = 0; column < row_kept(&row) && !line.is_comment; column++) {
      csv_number number;
      if (!csv_read_number(row.fields[column], &number)) continue;
      if (number.mark == sure) return SPUME_OK;
      if (number.mark == reader->marks && !example.start) example = row.fields[column], ambiguous = line;
    }
  } while (line_next(&line));
  if (!example.start) example = ambiguous.text;
  const char *mark = sure == MARK_COMMA ? "comma" : "point";
  return delimited_fail(reader, &ambiguous,
                        "the %s in \"%.*s\" may mark decimals or thousands. Remove it, or set decimal_mark = \"%s\"",
                        mark, EXCERPT(example), mark);
}

/* A unit that is stated elsewhere may be meant for a column that states none. */
static spume_status check_unstated(const delimited_reader *reader, const delimited_column *column,
                                   const delimited_column *others, size_t count) {
  const delimited_preamble *preamble = &reader->preamble;
  const quantity_words words = quantity_describe(column->quantity);
  for (const delimited_column *other = others; other < others + count; other++)
    if (other->index != NO_COLUMN && other->quantity == column->quantity && !unit_equal(other->stated.size, UNIT_SI))
      return delimited_fail(reader, preamble->header.number ? &preamble->header : &preamble->rows,
                            "column %zu is in %s, but column %zu states no unit. Add (%s) or (%s) to its heading",
                            number_of(reader, other->index), other->stated.unit, number_of(reader, column->index),
                            other->stated.unit, words.unit);
  for (text_line line = top_of(reader); line_next(&line) && line.number < preamble->rows.number;) {
    if (line.number == preamble->header.number || line.number == preamble->units.number) continue;
    const plain_text unit = title_unit(line.text, column->quantity, line_is_all_units(&line));
    if (*unit.text)
      return delimited_fail(reader, &line,
                            "this line speaks of \"%s\", but column %zu states no unit. Give it a heading that ends in "
                            "(%s) or (%s)",
                            unit.text, number_of(reader, column->index), unit.text, words.unit);
  }
  return SPUME_OK;
}

spume_status delimited_finish(const delimited_reader *reader, const delimited_column *columns, size_t count) {
  if (reader->marks == MARK_AMBIGUOUS_COMMA) TRY(check_marks(reader, MARK_COMMA));
  /* Where semicolons are usual, so are points between thousands. With tabs, it takes a 950 beside a 1.250. */
  bool may_group = reader->preamble.separator == ';';
  for (const delimited_column *column = columns; column < columns + count; column++)
    may_group |= reader->preamble.separator == '\t' && column->has_point && column->has_hundreds;
  if (reader->marks == MARK_AMBIGUOUS_POINT && may_group) TRY(check_marks(reader, MARK_POINT));
  for (const delimited_column *column = columns; column < columns + count; column++)
    if (column->has_bare_number && !column->is_scaled && column->stated.verdict == UNIT_UNSTATED)
      TRY(check_unstated(reader, column, columns, count));
  return SPUME_OK;
}

spume_status delimited_check_count(const delimited_reader *reader) {
  const text_line *line = &reader->preamble.count;
  text_row row;
  csv_number count;
  if (!line->number) return SPUME_OK;
  row_split(line->text, reader->preamble.separator, &row);
  if (csv_read_number(row_field(&row, 0), &count) && count.value == (double)reader->rows) return SPUME_OK;
  return delimited_fail(reader, line,
                        "a number alone declares %.*s rows, but the file ends after %zu. Copy the file again, or "
                        "complete or remove this line",
                        EXCERPT(row_field(&row, 0)), reader->rows);
}
