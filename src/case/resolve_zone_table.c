/* The table of an inlet or an outlet. */
#include "base/heap.h"
#include "case/resolve.h"
#include "case/table_key.h"

/* What a heading may call each number, and the words that can mean nothing else. */
static const struct drive {
  const char *name;
  quantity quantity;
  const char *words, *own_names;
} DRIVES[] = {{"velocity", QUANTITY_SPEED, "velocity speed vel u v", "velocity speed"},
              {"discharge", QUANTITY_DISCHARGE, "discharge q flow inflow flowrate", "discharge q"},
              {"level", QUANTITY_LENGTH, "level stage elevation tide tailwater wl wse eta z h", "level waterlevel"},
              {"pressure", QUANTITY_PRESSURE, "pressure p", "pressure p"}};

typedef struct {
  const struct drive *drive;
  quantity quantity;
  const char *column; /* as the case gives it; NULL if it does not */
} wanted_column;

/* A fitting name counts for more than a fitting unit, and that for more than holding numbers. */
static int rank_column(const table_file *file, size_t column, const wanted_column *wanted) {
  const heading_parts parts = heading_read(delimited_heading(&file->reader, column), wanted->quantity);
  const bool is_named = span_has_word(span_of(parts.name.text), wanted->drive->words);
  if (column == file->time) return 0;
  if (parts.verdict == UNIT_UNSUITABLE) return table_file_has_values(file, column);
  if (table_file_has_values(file, column)) return is_named ? 5 : parts.verdict == UNIT_FITS ? 4 : 2;
  return heading_is(&parts, wanted->drive->words) || parts.verdict == UNIT_FITS ? 3 : 0;
}

static spume_status find_column(const table_key *use, const table_file *file, const wanted_column *wanted,
                                size_t *found) {
  const delimited_reader *reader = &file->reader;
  const char *name = wanted->drive->name;
  int best = 0, equals = 0;
  for (size_t column = reader->preamble.first; column < reader->preamble.width; column++) {
    const int rank = rank_column(file, column, wanted);
    if (rank > best) best = rank, equals = 0, *found = column;
    equals += rank == best;
  }
  const heading_parts time = heading_read(delimited_heading(reader, file->time), wanted->quantity);
  if (heading_is(&time, wanted->drive->own_names))
    return REFUSE_TABLE("no column is the time; %s. Head one \"time\"" HEADER_ADVICE,
                        delimited_list_columns(reader).text);
  if (best == 0)
    return REFUSE_TABLE("no column beside the time holds numbers; %s. Add one for the %s",
                        delimited_list_columns(reader).text, name);
  if (equals > 1)
    return REFUSE_TABLE("more than one column could be the %s; %s. Choose one by its heading or number, as in column = "
                        "%zu;",
                        name, delimited_list_columns(reader).text, *found - reader->preamble.first + 1);
  const text_span heading = delimited_heading(reader, *found);
  const heading_parts parts = heading_read(heading, wanted->quantity);
  const struct drive *other = &DRIVES[(wanted->drive - DRIVES) ^ 1];
  if (parts.verdict != UNIT_UNSTATED || !heading_is(&parts, other->own_names)) return SPUME_OK;
  return REFUSE_TABLE("its column is headed \"%.*s\". Use %s_table, or head it \"%s\"" HEADER_ADVICE, EXCERPT(heading),
                      other->name, name);
}

static spume_status choose_column(table_key *use, const table_file *file, const void *context) {
  const wanted_column *wanted = context;
  use->count = 1;
  use->columns[0] = (delimited_column){.quantity = wanted->quantity};
  if (!wanted->column) return find_column(use, file, wanted, &use->columns[0].index);
  if (table_file_find(file, wanted->column, wanted->quantity, &use->columns[0].index) == SPUME_OK) return SPUME_OK;
  return document_fail(use->document, use->group, "column", "%s", status_message());
}

spume_status resolve_zone_table(const case_document *document, simulation_case *setup, zone_entry *entry,
                                const key_spec *number, const char *key, const char *path) {
  wanted_column wanted = {.drive = DRIVES, .column = entry->column};
  while (wanted.drive < DRIVES + COUNT_OF(DRIVES) - 1 && strcmp(wanted.drive->name, number->name) != 0) wanted.drive++;
  const bool is_per_width = wanted.drive->quantity == QUANTITY_DISCHARGE && setup->model.dimensions == 2;
  wanted.quantity = is_per_width ? QUANTITY_DISCHARGE_2D : wanted.drive->quantity;
  table_key use = {
      document, setup, entry->head.setting, key, path, .time_shift = entry->time_shift, .layout = &entry->layout};
  TRY(table_key_read(&use, choose_column, &wanted, &entry->zone.setting.table));
  return table_key_check_range(&use, &entry->zone.setting.table, number);
}
