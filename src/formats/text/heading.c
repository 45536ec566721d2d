#include "formats/text/heading.h"

#include <stdio.h>

static const char PUNCTUATION[] = " _/,.:-";

/* Units that are also words of a sentence, as in "Rainy day" and "level at dam foot". */
static const char EVERYDAY_WORDS[] = "day second minute hour foot yard g";

/* What brackets often hold in place of a unit. */
static const char REMARKS[] = "t unit units upstream downstream inlet outlet inflow outflow measured observed recorded "
                              "predicted computed simulated filtered smoothed mean gauge lab";

static text_span trim(text_span text, const char *set) {
  text = span_skip(text, set);
  while (text.end > text.start && char_is_in(text.end[-1], set)) text.end--;
  return text;
}

static void set_name(heading_parts *parts, text_span name) {
  name = trim(name, PUNCTUATION);
  if (span_length(name) > 3 && char_is_in(name.end[-3], " _") && span_is_in((text_span){name.end - 2, name.end}, "in"))
    name.end -= 3;
  if (name.start < name.end)
    snprintf(parts->name.text, sizeof parts->name.text, "%.*s", (int)span_length(name), name.start);
}

static void set_unit(heading_parts *parts, text_span unit, unit_reading found) {
  snprintf(parts->unit, sizeof parts->unit, "%.*s", (int)span_length(unit), unit.start);
  parts->verdict = found.verdict;
  parts->size = found.verdict == UNIT_FITS ? found.size : UNIT_SI;
}

/* One of the remarks, or a place such as "x = 2 m". */
static bool is_remark(text_span text) {
  if (span_skip(text, "-").start == text.end || span_is_in(text, REMARKS)) return true;
  return char_is_in(*text.start, "xyzXYZ") && span_at(span_skip((text_span){text.start + 1, text.end}, " "), 0) == '=';
}

/* Takes the likeliest unit among the brackets. Returns where the name ends: "(t)" is no part of it, but "(2)" is. */
static const char *read_brackets(const char *text, quantity wanted, heading_parts *parts) {
  const char *name_end = NULL;
  for (const char *open = text, *close; (open = strpbrk(open, "([{<")); open = close) {
    close = open + 1;
    for (int depth = 1; *close && (depth += char_is_in(*close, "([{<") - char_is_in(*close, ")]}>")) > 0;) close++;
    text_span unit = trim((text_span){open + 1, close}, " ");
    if (unit.start < unit.end && span_skip(unit, "0123456789").start == unit.end) continue;
    if (!name_end) name_end = open;
    if (is_remark(unit)) continue;
    if (span_starts(unit, "in ")) unit.start += 3;
    unit_reading found = unit_read(unit, wanted);
    if (found.verdict == UNIT_FITS && parts->verdict == UNIT_FITS && !unit_equal(found.size, parts->size))
      found.verdict = UNIT_DOUBTFUL;
    if (found.verdict >= parts->verdict) set_unit(parts, unit, found);
  }
  return name_end ? name_end : text + strlen(text);
}

static bool starts_word(text_span text, const char *at) {
  if (!char_is_letter(*at)) return false;
  if (at == text.start || char_is_in(at[-1], PUNCTUATION)) return true;
  bool follows_lower_case = *at <= 'Z' && at - text.start >= 4; /* as in "TimeHours" */
  for (int back = 1; back <= 3 && follows_lower_case; back++) follows_lower_case = at[-back] >= 'a' && at[-back] <= 'z';
  return follows_lower_case;
}

/* What is before the number that `at` follows; NULL if it follows none. "G1" is no number. */
static const char *before_number(text_span text, const char *at) {
  while (at > text.start && char_is_in(at[-1], " _")) at--;
  if (at == text.start || !char_is_digit(at[-1])) return NULL;
  while (at > text.start && char_is_in(at[-1], "0123456789.,:-")) at--;
  return at > text.start && char_is_letter(at[-1]) ? NULL : at;
}

/* As "at 50 cm", "x = 50 cm" and "50 cm from the gate" are. */
static bool is_place(text_span text, const char *at) {
  const char *end = before_number(text, at);
  if (!end) return false;
  if (span_has_word((text_span){at, text.end}, "from after")) return true;
  const text_span before = trim((text_span){text.start, end}, " _");
  if (span_length(before) > 0 && char_is_in(before.end[-1], "=@")) return true;
  return span_length(before) > 2 && starts_word(text, before.end - 2) &&
         span_is_in((text_span){before.end - 2, before.end}, "at");
}

/* Whether a unit could as well be part of a name, as in "Q_in", "x_min", "u_bar" and "level_h". */
static bool is_wordlike(text_span unit) {
  return (span_length(unit) == 1 && !span_is_in(unit, "m")) || span_is_in(unit, "in bar") ||
         unit_read(unit, QUANTITY_TIME).verdict == UNIT_FITS;
}

/* Whether the unit at the end of a heading may belong to a phrase, as in "depth 40 cm" and "time of day". */
static bool may_end_phrase(text_span text, text_span unit) {
  if (unit.start == text.start) return false;
  if (unit.start[-1] == ' ' && before_number(text, unit.start)) return true;
  if (!span_is_in(unit, EVERYDAY_WORDS)) return false;
  text_span word = {unit.start - 1, unit.start - 1};
  while (word.start > text.start && char_is_letter(word.start[-1])) word.start--;
  return span_is_in(word, "of") || (*word.end == ' ' && word.start < word.end && !span_is_in(word, "in t time"));
}

/* The longest end of the text that is a unit. */
static void read_ending(text_span text, quantity wanted, heading_parts *parts) {
  for (text_span unit = text; unit.start < unit.end; unit.start++) {
    if (!starts_word(text, unit.start) || is_place(text, unit.start)) continue;
    unit_reading found = unit_read(unit, wanted);
    const bool is_preposition = (span_starts(unit, "in ") || span_starts(unit, "in_")) &&
                                !(found.verdict == UNIT_FITS && wanted == QUANTITY_SPEED);
    const bool is_phrase = may_end_phrase(text, unit);
    if (found.verdict == UNIT_UNKNOWN || is_preposition || (found.verdict == UNIT_UNSUITABLE && is_wordlike(unit)))
      continue;
    if (is_phrase && span_is_in(unit, "second yr year years")) continue;
    const bool is_letter_alone = span_length(text) == 1,
               follows_in = unit.start - text.start > 3 && span_starts((text_span){unit.start - 3, unit.end}, "in ");
    if (is_letter_alone && found.verdict == UNIT_UNSUITABLE) return;
    if (((is_letter_alone || is_phrase) && !unit_equal(found.size, UNIT_SI)) || (span_is_in(unit, "in") && !follows_in))
      found.verdict = UNIT_DOUBTFUL;
    set_name(parts, (text_span){text.start, unit.start});
    set_unit(parts, unit, found);
    return;
  }
}

/* As in "level_cm_gauge" and "hours since start". */
static void read_middle(text_span text, quantity wanted, heading_parts *parts) {
  for (const char *start = text.start; start < text.end; start++) {
    if (!starts_word(text, start) || before_number(text, start)) continue;
    for (text_span unit = {start, text.end - 1}; unit.end > start; unit.end--) {
      if (!char_is_in(*unit.end, " _,") || span_has_word(unit, "in") || (span_length(unit) == 1 && start == text.start))
        continue;
      unit_reading found = unit_read(unit, wanted);
      const bool is_chainage = span_is_in(unit, "km") && char_is_digit(span_at((text_span){unit.end, text.end}, 1));
      if (found.verdict != UNIT_FITS || is_chainage || span_is_in(unit, "second")) continue;
      const bool is_word = span_length(unit) == 1 || span_is_in(unit, "bar us") || span_is_in(unit, EVERYDAY_WORDS) ||
                           (start == text.start && span_is_in(unit, "ft min"));
      if (is_word && !unit_equal(found.size, UNIT_SI)) found.verdict = UNIT_DOUBTFUL;
      set_unit(parts, unit, found);
      return;
    }
  }
}

/* What follows a slash is a unit, known or not, and so is a plural after "in": "in fathoms", but not "in tank". */
static void read_unknown(text_span text, quantity wanted, heading_parts *parts) {
  if (span_has_word(text, "date") || strcasestr(text.start, "u/s") || strcasestr(text.start, "d/s")) return;
  const char *slash = memchr(text.start, '/', span_length(text)), *word = memrchr(text.start, ' ', span_length(text));
  const bool is_plural =
      word && word - text.start > 3 && span_starts((text_span){word - 3, word}, " in") && (text.end[-1] | ' ') == 's';
  if (!slash && !is_plural) return;
  const text_span unit = trim((text_span){slash ? slash + 1 : word, text.end}, " ");
  const bool is_unsuitable = unit_read(unit, wanted).verdict == UNIT_UNSUITABLE;
  set_name(parts, (text_span){text.start, unit.start});
  set_unit(parts, unit, (unit_reading){is_unsuitable ? UNIT_UNSUITABLE : UNIT_UNKNOWN, UNIT_SI});
}

heading_parts heading_read(text_span heading, quantity wanted) {
  const plain_text plain = text_plain(heading);
  heading_parts parts = {.size = UNIT_SI};
  const text_span words = trim((text_span){plain.text, read_brackets(plain.text, wanted, &parts)}, PUNCTUATION);
  set_name(&parts, words);
  heading_parts unbracketed = {.name = parts.name, .size = UNIT_SI};
  read_ending(words, wanted, &unbracketed);
  if (parts.verdict == UNIT_UNSTATED) {
    if (unbracketed.verdict == UNIT_UNSTATED) read_middle(words, wanted, &unbracketed);
    if (unbracketed.verdict == UNIT_UNSTATED) read_unknown(words, wanted, &unbracketed);
    return unbracketed;
  }
  /* Brackets settle any doubt, but for a plain contradiction such as "x_mm" over a row of units that says "m". */
  const size_t length = strlen(unbracketed.unit);
  if (unbracketed.verdict != UNIT_FITS || length >= span_length(words) || *(words.end - length - 1) != '_')
    return parts;
  if (parts.verdict == UNIT_FITS && !unit_equal(parts.size, unbracketed.size))
    set_unit(&parts, span_of(unbracketed.unit), (unit_reading){UNIT_DOUBTFUL, UNIT_SI});
  parts.name = unbracketed.name;
  return parts;
}

bool heading_is(const heading_parts *parts, const char *names) {
  char key[PLAIN_TEXT_SIZE], *end = key;
  for (const char *at = parts->name.text; *at; at++)
    if (!char_is_in(*at, PUNCTUATION)) *end++ = *at;
  return span_is_in((text_span){key, end}, names);
}

int heading_time_rank(text_span heading) {
  const heading_parts parts = heading_read(heading, QUANTITY_TIME);
  const text_span name = span_of(parts.name.text);
  if (heading_is(&parts, "time times elapsedtime zeit temps tiempo tempo tijd tid")) return TIME_NAMED;
  if (span_is_in(name, "t")) { /* or else a temperature */
    if (parts.verdict == UNIT_FITS || *name.start == 't') return TIME_AS_T;
    return parts.verdict == UNIT_UNSTATED ? TIME_IN_NAME : TIME_NOT;
  }
  if (span_has_word(name, "time elapsed") && !span_has_word(name, "against history index over series step versus vs"))
    return TIME_IN_NAME;
  if (parts.verdict == UNIT_FITS) return TIME_BY_UNIT;
  return span_has_word(name, "date datetime timestamp") ? TIME_HINTED : TIME_NOT;
}

plain_text title_unit(text_span title, quantity wanted, bool is_all_units) {
  const plain_text plain = text_plain(title);
  const text_span text = span_of(plain.text);
  const bool lists_units = is_all_units || span_has_word(text, "unit units");
  if (wanted == QUANTITY_TIME && !lists_units && !span_has_word(text, "t time times")) return (plain_text){""};
  for (const char *at = text.start; at < text.end; at++) {
    const text_span before = {text.start, at};
    if (!char_is_letter(*at) || (at > text.start && !char_is_in(at[-1], " ([_/:=,;\"")) || before_number(text, at))
      continue;
    const text_span unit = trim((text_span){at, at + strcspn(at, " ,;:=)]\"")}, ".");
    const bool is_bracketed = at > text.start && char_is_in(at[-1], "([");
    const bool is_marked = span_is_in(unit, "cm mm hours hrs minutes") ||
                           (at > text.start && char_is_in(at[-1], "_/")) ||
                           (span_length(before) > 3 && span_starts((text_span){at - 4, at}, " in "));
    const bool has_own_value = char_is_digit(span_at(span_skip((text_span){unit.end, text.end}, ".)]:=,; \"-"), 0));
    if (!(is_bracketed || ((is_marked || lists_units) && !span_is_in(unit, "in"))) || has_own_value) continue;
    const unit_reading found = unit_read(unit, wanted);
    if (found.verdict != UNIT_FITS) continue;
    if (!unit_equal(found.size, UNIT_SI)) return text_plain(unit);
    at = unit.end - 1;
  }
  return (plain_text){""};
}
