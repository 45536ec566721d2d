/* A sample row settles the separator and the width. Each line above it is then a title, the header, a row of units or a
 * row of data. A line that could be a damaged row counts as one, so that it is refused and not lost. */
#include "formats/text/preamble.h"

#include "base/heap.h"
#include "base/portable.h"
#include "formats/input_file.h"
#include "formats/text/unit.h"

#include <stdlib.h>

enum { MAX_SAMPLES = 100 };

static const char SEPARATORS[] = ";|\t, ";

static size_t count_filled(const text_row *row) { return row_count(row, CSV_TEXT, CSV_NUMBER); }
static size_t count_values(const text_row *row) { return row_count(row, CSV_TIMESTAMP, CSV_NUMBER); }

typedef enum { SAMPLE_NONE, SAMPLE_ONE_VALUE, SAMPLE_SOME_VALUES, SAMPLE_ALL_VALUES } sample_grade;

static sample_grade grade_row(text_span line, char separator, text_row *row) {
  row_split(line, separator, row);
  if (row_count(row, CSV_NUMBER, CSV_NUMBER) == 0) return SAMPLE_NONE;
  const size_t values = count_values(row);
  if (values >= 2) return values == count_filled(row) ? SAMPLE_ALL_VALUES : SAMPLE_SOME_VALUES;
  return row->count > 1 ? SAMPLE_ONE_VALUE : SAMPLE_NONE;
}

/* Tabs that only line up the numbers leave empty fields, which the line above has no headings for. */
static bool has_aligning_tabs(const text_row *row, text_span above) {
  text_row headings;
  row_split(above, '\t', &headings);
  return count_filled(row) < row_kept(row) && count_filled(&headings) <= count_filled(row);
}

static sample_grade grade_line(text_span line, text_span above, char *separator) {
  sample_grade best = SAMPLE_NONE;
  text_row row;
  for (const char *each = SEPARATORS; *each; each++) {
    const sample_grade grade = grade_row(line, *each, &row);
    /* The commas of "0,5;a;1,5" could split it too. */
    if (grade <= best || (best == SAMPLE_SOME_VALUES && *each != ' ')) continue;
    best = grade;
    *separator = *each == '\t' && grade == SAMPLE_ALL_VALUES && has_aligning_tabs(&row, above) &&
                         !memchr(line.start, ' ', span_length(line))
                     ? ' '
                     : *each;
  }
  return best;
}

/* The first row of values alone. Where each row has some text, it is a late one, as titles can hold numbers too. */
static bool find_sample(text_line line, delimited_preamble *preamble) {
  sample_grade best = SAMPLE_NONE;
  text_span above = span_of("");
  for (int seen = 0; seen < MAX_SAMPLES && best < SAMPLE_ALL_VALUES && line_next(&line); above = line.text) {
    if (line.number > MAX_TITLE_LINES + 1) break;
    char separator = ' ';
    const sample_grade grade = line.is_comment ? SAMPLE_NONE : grade_line(line.text, above, &separator);
    seen += grade >= SAMPLE_SOME_VALUES;
    if (grade == SAMPLE_NONE || grade < best) continue;
    best = grade;
    preamble->separator = separator;
    preamble->rows = line;
    preamble->sample_line = line.number;
  }
  if (best > SAMPLE_NONE) row_split(preamble->rows.text, preamble->separator, &preamble->sample);
  return best > SAMPLE_NONE;
}

typedef struct {
  delimited_preamble *preamble;
  header_test *is_header;
  size_t min_width; /* 1 past the sample's last value */
  text_row names, units;
  text_line first_row;   /* above the sample; its number is 0 while there is none */
  bool is_row_certain;   /* or else a later header shows that it was a title, such as "Rate,100" */
  bool is_after_tecplot; /* its list of variables, under which come lines of settings */
} preamble_reader;

static bool is_unit_field(text_span field) {
  const bool is_bracketed = span_length(field) > 1 && char_is_in(*field.start, "([") && char_is_in(field.end[-1], ")]");
  return (is_bracketed && csv_kind_of(field) == CSV_TEXT) || span_is_in(field, "-") || unit_is_known(field);
}

static size_t count_units(const text_row *row) {
  size_t count = 0;
  for (size_t column = 0; column < row_kept(row); column++) count += is_unit_field(row->fields[column]);
  return count;
}

bool line_is_all_units(const text_line *line) {
  text_row row;
  row_split_headings(line->text, BREAK_EVERY_WORD, &row);
  return count_units(&row) == row.count;
}

/* Less a label such as "VARIABLES =" or "Columns:". */
static text_span without_label(text_span line) {
  const text_span bare = span_skip(line, " \t");
  text_span label = {bare.start, bare.start};
  while (label.end < line.end && char_is_letter(*label.end)) label.end++;
  const text_span rest = span_skip((text_span){label.end, line.end}, " \t");
  const bool has_label = span_is_in(label, "variables columns fields") && char_is_in(span_at(rest, 0), "=:");
  return has_label ? (text_span){rest.start + 1, line.end} : line;
}

/* Whether the line reads as a sentence or a caption, and so not as a heading for each word. */
static bool is_sentence(text_span line) {
  const plain_text plain = text_plain(line);
  if (strpbrk(plain.text, "([_")) return false;
  const char *time = strcasestr(plain.text, " time");
  return span_has_word(line, "against and for from history of over record series the versus vs with") ||
         strstr(plain.text, " = ") || strstr(plain.text, ": ") ||
         (time && !time[strlen(" time")] &&
          span_has_word((text_span){plain.text, time}, "elapsed lab local model real run simulation test"));
}

static bool fits_sample(const preamble_reader *reader, const text_row *row) {
  const delimited_preamble *preamble = reader->preamble;
  return row->count >= MAX(reader->min_width, 2) && row->count <= preamble->sample.count &&
         (preamble->separator != ' ' || row->first == 0);
}

/* Rows with blanks between their numbers may have a header with commas. */
static bool split_at_separator(const preamble_reader *reader, text_span text, text_row *row) {
  const char own = reader->preamble->separator;
  for (const char *separator = SEPARATORS; *separator != ' '; separator++) {
    row_split(text, *separator, row);
    if (*separator == own ? row->count >= 2 && (row->count >= reader->min_width || reader->is_header(row))
                          : fits_sample(reader, row) && (own == ' ' || reader->is_header(row)))
      return true;
  }
  return false;
}

static bool split_at_blanks(const preamble_reader *reader, text_span text, bool is_prose, text_row *row) {
  for (heading_break rule = 0; rule < BREAK_COUNT; rule++) {
    row_split_headings(text, rule, row);
    if (!fits_sample(reader, row) || (is_prose && rule != BREAK_AT_WIDE_GAPS)) continue;
    if (rule == BREAK_EVERY_WORD) {
      if (count_units(row) == row->count) return true;
    } else if (rule == BREAK_AFTER_FIRST) {
      return !span_starts(row->fields[1], "in ") &&
             reader->is_header(&(text_row){.count = 1, .fields = {row->fields[0]}});
    } else if (reader->preamble->separator == ' ' || reader->is_header(row)) {
      return true;
    }
  }
  return false;
}

/* In some way that gives a field to each column. A header that fits in no way still counts if it is surely one, so that
 * the rows under it are refused. */
static bool split_headings(const preamble_reader *reader, const text_line *line, text_row *row) {
  const text_span text = without_label(line->text);
  const bool is_prose = is_sentence(text);
  if (split_at_separator(reader, text, row))
    return !line->is_comment || (row->count >= reader->min_width && (!is_prose || reader->is_header(row)));
  if (split_at_blanks(reader, text, is_prose, row)) return true;
  if (is_prose || line->is_comment || reader->preamble->separator != ' ') return false;
  row_split_headings(text, BREAK_BEFORE_NAMES, row);
  return row->count >= 2 && count_values(row) == 0 && reader->is_header(row);
}

/* Such as "Run 7" and "Rate: 100". */
static bool is_caption(const text_row *row, char separator) {
  const text_span label = row_field(row, row->first), last = row_field(row, row->count - 1);
  if (label.start == label.end || csv_kind_of(label) != CSV_TEXT) return false;
  if (char_is_in(label.end[-1], ":=")) return true;
  const bool ends_in_count = span_skip(last, "0123456789").start == last.end && span_at(last, 0) != '0';
  return separator == ' ' && span_length(label) >= 3 && (row->count > 2 || ends_in_count);
}

static bool is_data(const preamble_reader *reader, text_span line, const text_row *row) {
  const delimited_preamble *preamble = reader->preamble;
  const text_row *sample = &preamble->sample;
  size_t numbers = 0, shared = 0;
  for (size_t column = 0; column < row_kept(row); column++) {
    const csv_kind kind = csv_kind_of(row->fields[column]), usual = csv_kind_of(row_field(sample, column));
    numbers += kind >= CSV_MALFORMED && (kind != CSV_TIMESTAMP || usual == CSV_TIMESTAMP);
    shared += kind >= CSV_MALFORMED && usual >= CSV_TIMESTAMP;
  }
  if (numbers == 0) return false;
  if (preamble->is_header_sure && !preamble->header.is_comment) return true;
  if (row->count < 2) /* a number with no separator after it may be a count */
    return shared > 0 && (csv_kind_of(row->fields[0]) == CSV_TIMESTAMP ||
                          (preamble->separator != ' ' && memchr(line.start, preamble->separator, span_length(line))));
  if (shared == count_values(sample) || 2 * numbers > count_filled(row)) return true;
  if (preamble->separator != ' ' && csv_kind_of(row_field(row, row->first)) == CSV_NUMBER) return true;
  return row->count == sample->count && !is_caption(row, preamble->separator);
}

static void set_header(preamble_reader *reader, const text_line *line, const text_row *row, bool is_sure) {
  delimited_preamble *preamble = reader->preamble;
  preamble->header = *line;
  preamble->is_header_sure = is_sure;
  reader->names = *row;
  preamble->units.number = reader->first_row.number = reader->units.count = 0;
}

/* Whether the line is the header or the row of units. */
static bool read_headings(preamble_reader *reader, const text_line *line) {
  delimited_preamble *preamble = reader->preamble;
  text_row row;
  if (!split_headings(reader, line, &row)) return false;
  const bool is_under_header = preamble->header.number && !reader->first_row.number;
  const bool gives_way =
      line->is_comment && (reader->first_row.number || (is_under_header && !preamble->header.is_comment));
  /* Gauges may be called 1, 2 and 3. */
  if (reader->is_header(&row) && row_count(&row, CSV_TIMESTAMP, CSV_TIMESTAMP) == 0 &&
      csv_kind_of(row_field(&row, row.first)) == CSV_TEXT && !(line->is_comment && count_values(&row))) {
    if (!gives_way || !(preamble->is_header_sure || reader->first_row.number)) set_header(reader, line, &row, true);
    return true;
  }
  const size_t units = count_units(&row), filled = count_filled(&row);
  if (count_values(&row) > 0 || (units == 0 && 2 * row_count(&row, CSV_MALFORMED, CSV_MALFORMED) >= filled))
    return false;
  /* Whatever stands right under a sure header is taken for units, so that unknown ones are refused. */
  const bool must_be_units =
      preamble->is_header_sure && !preamble->header.is_comment && !line->is_comment && row.count <= reader->names.count;
  const bool is_units = is_under_header ? 2 * units >= filled || must_be_units : units == filled;
  if (is_units && !reader->first_row.number) {
    if (!preamble->units.number) preamble->units = *line, reader->units = row;
  } else if (!gives_way && !(is_under_header && preamble->is_header_sure && line->is_comment)) {
    set_header(reader, line, &row, false);
  }
  return true;
}

static spume_status read_line(preamble_reader *reader, const char *origin, const text_line *line) {
  delimited_preamble *preamble = reader->preamble;
  const text_span bare = span_skip(line->text, " \t");
  if (reader->is_after_tecplot && (span_starts(bare, "zone") || memchr(bare.start, '=', span_length(bare)))) {
    if (!span_has_word(bare, "block")) return SPUME_OK;
    return input_fail(origin, line->number,
                      "this zone is packed in blocks. Save it with a row to each point, as DATAPACKING=POINT");
  }
  reader->is_after_tecplot |= span_starts(bare, "variables");
  if (read_headings(reader, line) || line->is_comment) return SPUME_OK;
  text_row row;
  row_split(line->text, preamble->separator, &row);
  if (is_data(reader, line->text, &row)) {
    if (!reader->first_row.number) reader->first_row = *line;
    reader->is_row_certain =
        row.count > 1 && count_values(&row) > 1 && csv_kind_of(row_field(&row, row.first)) == CSV_NUMBER;
  } else if (row.count == 1 && csv_kind_of(row.fields[0]) == CSV_NUMBER && !reader->first_row.number) {
    preamble->count = *line;
  }
  return SPUME_OK;
}

static void join_headings(const preamble_reader *reader) {
  delimited_preamble *preamble = reader->preamble;
  for (size_t column = 0; column < MAX_COLUMNS; column++) {
    const text_span name = row_field(&reader->names, column), unit = row_field(&reader->units, column);
    const bool is_bare = unit.start < unit.end && !char_is_in(*unit.start, "([");
    const int name_length = (int)MIN(span_length(name), 1000), unit_length = (int)MIN(span_length(unit), 100);
    preamble->headings[column] =
        heap_format("%.*s%s%s%.*s%s", name_length, name.start, name_length && unit_length ? " " : "",
                    is_bare ? "[" : "", unit_length, unit.start, is_bare ? "]" : "");
    for (char *at = preamble->headings[column]; (at = strpbrk(at, "\t\r\n"));) *at = ' ';
  }
}

spume_status preamble_read(const char *origin, text_line top, header_test *is_header, delimited_preamble *preamble) {
  *preamble = (delimited_preamble){0};
  if (!find_sample(top, preamble))
    return REFUSE_FILE(origin,
                       "found no row of two or more numbers in the first %d lines. Write a row to a line, with commas, "
                       "semicolons, tabs or spaces between its numbers",
                       MAX_TITLE_LINES);
  preamble_reader reader = {.preamble = preamble, .is_header = is_header};
  for (size_t column = 0; column < row_kept(&preamble->sample); column++)
    if (csv_kind_of(preamble->sample.fields[column]) >= CSV_TIMESTAMP) reader.min_width = column + 1;
  for (text_line line = top; !reader.is_row_certain && line_next(&line) && line.number < preamble->rows.number;)
    TRY(read_line(&reader, origin, &line));
  if (reader.first_row.number) preamble->rows = reader.first_row;
  preamble->first = preamble->header.number ? MIN(preamble->sample.first, reader.names.first) : preamble->sample.first;
  preamble->width =
      preamble->header.number && reader.names.count <= MAX_COLUMNS ? reader.names.count : preamble->sample.count;
  if (preamble->header.number || preamble->units.number) join_headings(&reader);
  return SPUME_OK;
}

void preamble_replace_header(delimited_preamble *preamble, const char *header) {
  text_row row;
  const char *separator = strpbrk(header, ",;");
  if (separator)
    row_split(span_of(header), *separator, &row);
  else
    row_split_headings(span_of(header), BREAK_BEFORE_NAMES, &row);
  preamble_reader reader = {.preamble = preamble};
  preamble->width = reader.names.count = MIN(preamble->first + row.count, MAX_COLUMNS);
  for (size_t column = 0; column < preamble->width; column++)
    reader.names.fields[column] = column < preamble->first ? span_of("") : row.fields[column - preamble->first];
  preamble_release(preamble);
  join_headings(&reader);
  preamble->header = preamble->rows;
  preamble->is_header_sure = true;
  preamble->units.number = 0;
}

void preamble_release(delimited_preamble *preamble) {
  for (size_t column = 0; column < MAX_COLUMNS; column++) free(preamble->headings[column]);
}
