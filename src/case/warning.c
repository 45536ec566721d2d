#include "case/warning.h"

#include "base/heap.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void case_warn(const case_document *document, simulation_case *setup, const config_setting_t *group, const char *key,
               const char *format, ...) {
  char text[STATUS_MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  const config_setting_t *member = key ? config_setting_get_member(group, key) : NULL;
  setup->warnings = heap_resize((void *)setup->warnings, setup->warning_count + 1, sizeof *setup->warnings);
  setup->warnings[setup->warning_count++] = document_message(document, member ? member : group, text);
}

void case_warn_of_scale(const case_document *document, simulation_case *setup, const config_setting_t *group,
                        const char *key, double scale, const double *units, size_t count) {
  bool is_foreign = false;
  double other = 0;
  for (const double *unit = units; unit < units + count; unit++) {
    is_foreign |= *unit != 0 && *unit != 1;
    if (*unit != 0 && fabs(fabs(scale) / *unit - 1) > 1e-3) other = *unit;
  }
  if (is_foreign && other != 0)
    case_warn(document, setup, group, key,
              "this takes the place of the unit that the file states, so a 1 there counts as %.9g, not %.9g. Remove "
              "this key to go by the file, or give the product of the two to enlarge its values",
              scale, other);
}
