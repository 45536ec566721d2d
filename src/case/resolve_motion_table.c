#include "case/resolve_motion.h"
#include "case/sweep.h"
#include "case/table_key.h"
#include "case/warning.h"
#include "motion/spline.h"

static const char *const PART_KEYS[MOTION_DOFS] = {"x", "y", "z", "angle"};

/* m/s. Between two rows, it marks a jump or a wrong unit. */
static const double JUMP_SPEED = 100;

static const char *scale_key(int part) { return part == DOF_ANGLE ? "angle_scale" : "scale"; }

static double scale_of(const motion_entry *entry, int part) {
  return part == DOF_ANGLE ? entry->angle_scale : entry->scale;
}

static spume_status choose_parts(table_key *use, const table_file *file, const void *context) {
  const moving_wall *wall = context;
  const motion_entry *entry = wall->entry;
  for (int part = 0; part < MOTION_DOFS; part++) {
    if (!entry->columns[part]) continue;
    if (part == 1 && wall->setup->model.dimensions == 2)
      return REFUSE_MOTION("y", "a 2D case has no y axis. Its axes are x and z");
    delimited_column *column = &use->columns[use->count++];
    *column = (delimited_column){.quantity = part == DOF_ANGLE ? QUANTITY_ANGLE : QUANTITY_LENGTH,
                                 .is_scaled = !isnan(scale_of(entry, part)),
                                 .scale_key = scale_key(part)};
    if (table_file_find(file, entry->columns[part], column->quantity, &column->index) != SPUME_OK)
      return REFUSE_MOTION(PART_KEYS[part], "%s", status_message());
    wall->body->motion.columns[part] = use->count;
  }
  if (use->count > 0) return SPUME_OK;
  return REFUSE_MOTION(NULL, "no column of %.1000s is chosen; %s. Add x, y, z or angle, as in x = 2;", use->path,
                       delimited_list_columns(&file->reader).text);
}

/* Of the parts from `first` to `last`, which share a scale. */
static spume_status resolve_scale(const moving_wall *wall, const table_key *use, int first, int last) {
  motion_spec *motion = &wall->body->motion;
  const double scale = scale_of(wall->entry, first);
  double units[MOTION_DOFS];
  size_t count = 0;
  for (int part = first; part <= last; part++) {
    if (!wall->entry->columns[part]) continue;
    const heading_parts *stated = &use->columns[motion->columns[part] - 1].stated;
    units[count++] = stated->verdict == UNIT_FITS ? unit_convert(stated->size, 1) : 0;
    motion->sizes[part] = (isnan(scale) ? 1 : scale) * (part == DOF_ANGLE ? RADIANS_PER_DEGREE : 1);
  }
  if (isnan(scale)) return SPUME_OK;
  if (count == 0)
    return REFUSE_MOTION(scale_key(first), "this has no effect %s",
                         first == DOF_ANGLE ? "without an angle. Remove it" : "on an angle. Use angle_scale");
  if (scale == 0)
    return REFUSE_MOTION(scale_key(first), "a factor of 0 leaves no motion. Give the size of the table's unit");
  case_warn_of_scale(wall->document, wall->setup, wall->entry->setting, scale_key(first), scale, units, count);
  return SPUME_OK;
}

/* `metres` is how far the wall moves for a unit of the column. */
static spume_status check_steps(const moving_wall *wall, const char *path, int part, double metres) {
  const numeric_table *table = &wall->body->motion.table;
  const size_t column = wall->body->motion.columns[part];
  for (size_t index = 1; index < table->rows; index++) {
    const double *row = &table->values[index * table->columns], *above = row - table->columns;
    const double step = fabs(row[column] - above[column]) * metres;
    if (step > wall->setup->model.deltap && step > JUMP_SPEED * (row[0] - above[0]))
      return REFUSE_MOTION(
          PART_KEYS[part],
          "%.1000s: from %.10g to %.10g, between the times %.10g and %.10g, the wall would jump by %.3g m. %s", path,
          above[column], row[column], above[0], row[0], step,
          part == DOF_ANGLE ? "Spread the turn over more time, and let angles run on past 360"
                            : "Spread the move over more time, or state the unit in the heading if it is not metres");
  }
  return SPUME_OK;
}

/* Lowers `span` to that which the column allows. */
static spume_status resolve_part(const moving_wall *wall, const char *path, int part, double *span) {
  motion_spec *motion = &wall->body->motion;
  const double deltap = wall->setup->model.deltap;
  const double metres = fabs(motion->sizes[part]) *
                        (part == DOF_ANGLE ? sweep_lever(&wall->setup->geometry, wall->shape, wall->body) : 1);
  TRY(check_steps(wall, path, part, metres));
  const double first = table_at(&motion->table, motion->columns[part], 0);
  /* A record's noise leaves its first value a little off zero. */
  if (wall->entry->is_relative || fabs(first) * metres < 10 * NEGLIGIBLE_JUMP * deltap) motion->zeros[part] = first;
  *span = fmin(*span, spline_knot_spacing(&motion->table, motion->columns[part], deltap / 2 / metres));
  return SPUME_OK;
}

spume_status resolve_motion_table(const moving_wall *wall, const char *path) {
  motion_entry *entry = wall->entry;
  motion_spec *motion = &wall->body->motion;
  table_key use = {wall->document, wall->setup,       entry->setting,        "file",
                   path,           entry->time_shift, .start = entry->start, .layout = &entry->layout};
  const numeric_table *table = &motion->table;
  TRY(table_key_read(&use, choose_parts, wall, &motion->table));
  TRY(resolve_scale(wall, &use, 0, 2));
  TRY(resolve_scale(wall, &use, DOF_ANGLE, DOF_ANGLE));
  if (table->rows > 1 && table->values[(table->rows - 1) * table->columns] <= 0)
    return REFUSE_MOTION("file",
                         "%.1000s: this record ends before the motion starts, so the wall would not move. Set "
                         "time_shift = %.15g; beside this key to move its first row to the start",
                         path, table_key_shift_to_start(&use, table));
  double span = INFINITY;
  for (int part = 0; part < MOTION_DOFS; part++)
    if (entry->columns[part]) TRY(resolve_part(wall, path, part, &span));
  if (isinf(span))
    return REFUSE_MOTION(
        "file", "%.1000s: the chosen columns do not change after time 0, so the wall would not move. Choose others",
        path);
  if (isnan(entry->smoothing)) entry->smoothing = span;
  motion->smoothing = entry->smoothing;
  return SPUME_OK;
}
