#include "case/syntax/words.h"

#include "base/portable.h"
#include "formats/text/span.h"

#include <ctype.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int fold(char letter) { return letter == '-' ? '_' : tolower((unsigned char)letter); }

bool word_equal(const char *one, const char *other) {
  for (; fold(*one) == fold(*other); one++, other++)
    if (!*one) return true;
  return false;
}

int word_find(const char *const *words, const char *word) {
  for (int index = 0; words && words[index]; index++)
    if (word_equal(words[index], word)) return index;
  return -1;
}

typedef struct {
  int missing, swapped, wrong; /* the last also for a letter too many */
} edit_costs;

static int distance_between(const char *typed, const char *name, size_t name_length, edit_costs costs) {
  enum { LONGEST = 48 };
  const size_t rows = strnlen(typed, LONGEST), columns = MIN(name_length, LONGEST);
  int cost[LONGEST + 1][LONGEST + 1];
  for (size_t i = 0; i <= rows; i++)
    for (size_t j = 0; j <= columns; j++) {
      int lowest = (int)i * costs.wrong + (int)j * costs.missing;
      if (i > 0 && j > 0) {
        lowest = MIN(cost[i - 1][j] + costs.wrong, cost[i][j - 1] + costs.missing);
        lowest = MIN(lowest, cost[i - 1][j - 1] + (fold(typed[i - 1]) == fold(name[j - 1]) ? 0 : costs.wrong));
      }
      if (i > 1 && j > 1 && fold(typed[i - 1]) == fold(name[j - 2]) && fold(typed[i - 2]) == fold(name[j - 1]))
        lowest = MIN(lowest, cost[i - 2][j - 2] + costs.swapped);
      cost[i][j] = lowest;
    }
  return cost[rows][columns];
}

/* One slip, or one in every four letters of the longer word. */
static bool is_typo(const char *typed, const char *name, size_t name_length) {
  const int slips = distance_between(typed, name, name_length, (edit_costs){1, 1, 1});
  const size_t longer = MAX(strlen(typed), name_length);
  return (size_t)slips <= MAX(longer / 4, longer > 1);
}

/* A typo of the name or of one of its words, a word that starts as the name does, or the name with a word more. */
static bool is_near(const char *typed, const char *name) {
  const size_t length = strlen(typed), name_length = strlen(name);
  if (is_typo(typed, name, name_length) || (length >= 3 && strncasecmp(typed, name, MIN(length, 5)) == 0)) return true;
  for (const char *word = name; *word && length >= 3; word += strspn(word, "_-. ")) {
    const size_t letters = strcspn(word, "_-. ");
    if (is_typo(typed, word, letters)) return true;
    word += letters;
  }
  return name_length >= 3 && span_has_word(span_of(typed), name);
}

void word_offer(word_search *search, const char *name) {
  /* Letters left out cost lowest, so that "viscosity" finds "kinematic_viscosity". */
  const int distance = distance_between(search->typed, name, strlen(name), (edit_costs){1, 2, 3});
  const bool near = is_near(search->typed, name);
  if (search->nearest && (near == search->is_near ? distance >= search->distance : !near)) return;
  *search = (word_search){search->typed, name, distance, near};
}

word_list word_guess(const word_search *search, const char *otherwise) {
  word_list guess;
  snprintf(guess.text, sizeof guess.text, search->is_near ? "Did you mean \"%s\"?" : "%s",
           search->is_near ? search->nearest : otherwise);
  return guess;
}

spume_status word_choose(const char *const *words, const char *typed, int *choice) {
  const int found = word_find(words, typed);
  if (found >= 0) {
    *choice = found;
    return SPUME_OK;
  }
  word_search search = {.typed = typed};
  for (size_t index = 0; words[index]; index++) word_offer(&search, words[index]);
  status_fail(SPUME_BAD_INPUT, "\"%.60s\" is not known. %s%sThe choices are:", typed, word_guess(&search, "").text,
              search.is_near ? " " : "");
  for (size_t index = 0; words[index]; index++)
    status_fail(SPUME_BAD_INPUT, "%s%s %s", status_message(), index ? "," : "", words[index]);
  return SPUME_BAD_INPUT;
}

/* Those of ASCII, the closing zero among them, and U+0080 to U+009F in UTF-8. */
static bool is_control(const unsigned char *at) {
  return at[0] < 0x20 || at[0] == 0x7f || (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0);
}

const char *word_name_fault(const char *name) {
  if (!name[strspn(name, " ")]) return "must not be empty";
  if (strlen(name) > 100) return "must not be longer than 100 bytes";
  size_t length = 0;
  while (!is_control((const unsigned char *)name + length)) length++;
  json_t *text = json_stringn(name, length); /* which takes only UTF-8 */
  if (!text) return "must be UTF-8 text";
  json_decref(text);
  return name[length] ? "must not hold a tab, newline or other control character" : NULL;
}

size_t number_length(const char *text) {
  char *end;
  const double value = strtod(text, &end);
  const size_t length = (size_t)(end - text);
  return isfinite(value) && length <= strspn(text, "0123456789+-.eE") ? length : 0;
}

short_text number_text(double value) {
  short_text result;
  for (int digits = 15; digits <= 17; digits++) {
    snprintf(result.text, sizeof result.text, "%.*g", digits, value);
    if (strtod(result.text, NULL) == value) break;
  }
  /* Other readers of the format wrap whole numbers past 32 bits. */
  if (fabs(value) > INT32_MAX && !strpbrk(result.text, ".en")) snprintf(result.text, sizeof result.text, "%.1f", value);
  return result;
}

/* ---- Quantities on the command line ---- */

spume_status quantity_number(const char *text, double *value) {
  const size_t length = number_length(text);
  if (length == 0 || text[length])
    return status_fail(SPUME_BAD_INPUT,
                       "expected a plain number such as 0.25 or 1e-3, with a decimal point and no unit");
  *value = strtod(text, NULL);
  return SPUME_OK;
}

/* The number times base^i, where units[i] follows it; NAN if none does. Long double keeps 64-bit counts exact. */
static long double scaled(const char *text, const char *const *units, long double base) {
  const size_t length = number_length(text);
  const int power = word_find(units, text + length + strspn(text + length, " "));
  return length > 0 && power >= 0 ? strtold(text, NULL) * powl(base, power) : NAN;
}

spume_status quantity_count(const char *text, uint64_t min, uint64_t max, uint64_t *count) {
  const long double value = scaled(text, WORDS("", "k", "M", "G"), 1000), whole = roundl(value);
  if (!(fabsl(value - whole) <= 1e-18L * fabsl(whole)))
    return status_fail(SPUME_BAD_INPUT, "expected a whole number such as 8, 3e7 or 30M");
  if (whole < (long double)min || whole > (long double)max)
    return status_fail(SPUME_BAD_INPUT, "this is out of range. Give a count from %s to %s", text_count(min).text,
                       text_count(max).text);
  *count = (uint64_t)whole;
  return SPUME_OK;
}

spume_status quantity_size(const char *text, uint64_t min, uint64_t *bytes) {
  long double value = scaled(text, WORDS("B", "kB", "MB", "GB", "TB", "PB"), 1000);
  if (isnan(value)) value = scaled(text, WORDS("", "KiB", "MiB", "GiB", "TiB", "PiB"), 1024);
  const bool is_part_of_a_byte = !text[number_length(text)] && value != roundl(value);
  if (isnan(value) || is_part_of_a_byte)
    return status_fail(SPUME_BAD_INPUT, "expected a size such as 11GB (powers of 1000), 10.75GiB or 512MiB (powers of "
                                        "1024), or a whole number of bytes");
  if (value < (long double)min || value > 1e18L)
    return status_fail(SPUME_BAD_INPUT, "this is out of range. Give a size from %s to 1000 PB", text_bytes(min).text);
  *bytes = (uint64_t)roundl(value);
  return SPUME_OK;
}

/* The digits at `*text`, which it steps over; NAN if there are none. */
static double take_digits(const char **text) {
  double value = 0;
  const char *start = *text;
  for (; **text >= '0' && **text <= '9'; ++*text) value = 10 * value + (**text - '0');
  return *text > start ? value : NAN;
}

/* Slurm's forms; NAN for anything else. `parts` counts the numbers after any days. */
static double slurm_seconds(const char *text, bool has_days, int *parts) {
  double seconds = has_days ? 86400 * take_digits(&text) : 0;
  if (has_days && *text++ != '-') return NAN;
  static const double part_seconds[] = {3600, 60, 1};
  do {
    const double part = take_digits(&text);
    seconds += *parts > 0 && part >= 60 ? NAN : part * part_seconds[*parts];
  } while (++*parts < 3 && *text == ':' && text++);
  return *text || (!has_days && *parts < 3) ? NAN : seconds;
}

spume_status quantity_duration(const char *text, double *seconds) {
  static const double unit_seconds[] = {1, 1, 60, 3600, 86400};
  const size_t length = number_length(text);
  const int unit = word_find(WORDS("", "s", "min", "h", "d"), text + length + strspn(text + length, " "));
  const bool has_days = strchr(text, '-');
  int parts = 0;
  const double value =
      length > 0 && unit >= 0 ? strtod(text, NULL) * unit_seconds[unit] : slurm_seconds(text, has_days, &parts);
  if (parts == 2 && !has_days)
    return status_fail(SPUME_BAD_INPUT, "this could be hours and minutes, or minutes and seconds. Write H:MM:SS, or "
                                        "give a unit, as in 90min");
  if (isnan(value))
    return status_fail(SPUME_BAD_INPUT, "expected a time such as 90s, 30min, 1.5h, 2d, 1:30:00 or 2-12:00:00");
  if (value != 0 && (value < 1e-15 || value > 1e9))
    return status_fail(SPUME_BAD_INPUT, "this is out of range. Give a time from 1e-15 to 1e9 seconds");
  *seconds = value;
  return SPUME_OK;
}
