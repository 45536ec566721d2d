#include "case/rewriter.h"

#include "base/heap.h"
#include "case/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void start_line(case_rewriter *rewriter, source_place place) {
  case_source *source = rewriter->source;
  source->places = heap_reserve(source->places, &rewriter->place_capacity, source->line_count + 1, sizeof place);
  if (source->line_count > 0) fputc('\n', rewriter->output);
  source->places[source->line_count++] = place;
}

static bool is_in_list(const case_rewriter *rewriter) { return rewriter->brackets[rewriter->depth].opener != '{'; }
static int closer_of(int opener) { return opener == '{' ? '}' : opener == '[' ? ']' : ')'; }

static spume_status refuse_token(const case_rewriter *rewriter, const source_token *token) {
  const open_bracket *inside = &rewriter->brackets[rewriter->depth];
  if (is_in_list(rewriter))
    return source_fail(token->place, "expected %s or %c, but found %.*s. %s",
                       rewriter->state == WANTS_VALUE ? "a value" : "a comma", closer_of(inside->opener),
                       TOKEN_EXCERPT(token), "Items of a list are separated by commas, and decimals take a point");
  const int last = inside->key_count - 1;
  if (rewriter->state == WANTS_EQUALS)
    return source_fail(inside->key_places[last],
                       "\"%s\" is not followed by =. Write key = value; with text in quotes, "
                       "numbers without units, and # before a comment",
                       inside->keys[last]);
  const bool took_next_key = token->kind == '=' && rewriter->previous_kind == TOKEN_WORD && last >= 0;
  if (rewriter->state == WANTS_VALUE || took_next_key)
    return source_fail(inside->key_places[last], "%s has no value. Give it one, or remove it", inside->keys[last]);
  if (token->kind == TOKEN_NUMBER && last >= 0)
    return source_fail(token->place,
                       "a stray %.*s follows the value of %s. Write decimals with a point, not a comma (0.5), "
                       "thousands with no separator (1000), and vectors in brackets ([0, 1])",
                       TOKEN_EXCERPT(token), inside->keys[last]);
  return source_fail(token->place, "expected a key, but found %.*s. Write key = value; with no quotes on the key",
                     TOKEN_EXCERPT(token));
}

static spume_status take_key(case_rewriter *rewriter, const source_token *token) {
  open_bracket *group = &rewriter->brackets[rewriter->depth];
  if (group->key_count == MAX_GROUP_KEYS)
    return source_fail(token->place, "more than %d keys in one group. Is this a case file?", MAX_GROUP_KEYS);
  if (memchr(token->text, '.', (size_t)token->length))
    return source_fail(token->place, "%.*s: a key has no dots here. Write group = { key = value; };",
                       TOKEN_EXCERPT(token));
  if (token->length > LONGEST_KEY || !isalpha((unsigned char)*token->text) ||
      memchr(token->text, '+', (size_t)token->length))
    return source_fail(token->place, "%.*s is not a key. Keys are short words of letters, digits and _",
                       TOKEN_EXCERPT(token));
  char *key = group->keys[group->key_count];
  for (int index = 0; index < token->length; index++)
    key[index] = (char)(token->text[index] == '-' ? '_' : tolower((unsigned char)token->text[index]));
  key[token->length] = '\0';
  if (word_find(WORDS("true", "false"), key) >= 0) /* to libconfig these are never names */
    return source_fail(token->place, "%s is a value, not a key. Write key = %s;", key, key);
  for (int other = 0; other < group->key_count; other++)
    if (strcmp(group->keys[other], key) == 0)
      return source_fail(token->place, "%s is set twice, first on line %u of %s. Keep one", key,
                         group->key_places[other].line, group->key_places[other].origin);
  group->key_places[group->key_count++] = token->place;
  start_line(rewriter, token->place);
  fprintf(rewriter->output, "%s =", key);
  rewriter->state = WANTS_EQUALS;
  return SPUME_OK;
}

static spume_status enter_bracket(case_rewriter *rewriter, const source_token *token) {
  if (rewriter->depth == MAX_DEPTH)
    return source_fail(token->place, "brackets are nested more than %d deep", MAX_DEPTH);
  if (token->kind == '{' && is_in_list(rewriter)) start_line(rewriter, token->place);
  open_bracket *opened = &rewriter->brackets[++rewriter->depth];
  opened->opener = token->kind;
  opened->place = token->place;
  opened->key_count = 0;
  fputc(token->kind == '{' ? '{' : '(', rewriter->output);
  rewriter->state = token->kind == '{' ? WANTS_KEY : WANTS_VALUE;
  return SPUME_OK;
}

static bool is_mid_setting(const case_rewriter *rewriter) {
  return !is_in_list(rewriter) && (rewriter->state == WANTS_EQUALS || rewriter->state == WANTS_VALUE);
}

static spume_status leave_bracket(case_rewriter *rewriter, const source_token *token) {
  const open_bracket *opened = &rewriter->brackets[rewriter->depth];
  if (is_mid_setting(rewriter)) return refuse_token(rewriter, token);
  if (rewriter->depth == 0) return source_fail(token->place, "this %c closes nothing. Remove it", token->kind);
  if (token->kind != closer_of(opened->opener))
    return source_fail(token->place, "found %c, but the %c of line %u is still open. Close it with %c", token->kind,
                       opened->opener, opened->place.line, closer_of(opened->opener));
  fputc(token->kind == '}' ? '}' : ')', rewriter->output);
  rewriter->depth--;
  rewriter->owes_comma = false;
  rewriter->state = WANTS_SEPARATOR;
  return SPUME_OK;
}

static spume_status take_value(case_rewriter *rewriter, const source_token *token) {
  if (rewriter->state != WANTS_VALUE) return refuse_token(rewriter, token);
  if (++rewriter->values > MAX_VALUES)
    return source_fail(token->place, "a case may hold at most %s values", text_count(MAX_VALUES).text);
  if (rewriter->owes_comma) fputc(',', rewriter->output);
  rewriter->owes_comma = false;
  rewriter->state = WANTS_SEPARATOR;
  switch (token->kind) {
  case TOKEN_NUMBER: fprintf(rewriter->output, "%.16e", token->number); return SPUME_OK;
  case TOKEN_STRING: fprintf(rewriter->output, "%.*s", token->length, token->text); return SPUME_OK;
  case TOKEN_WORD: fprintf(rewriter->output, "\"%.*s\"", token->length, token->text); return SPUME_OK;
  default: return enter_bracket(rewriter, token);
  }
}

static spume_status take_token(case_rewriter *rewriter, const source_token *token) {
  const bool is_between_settings = !is_in_list(rewriter) && !is_mid_setting(rewriter);
  switch (token->kind) {
  case '}':
  case ']':
  case ')': return leave_bracket(rewriter, token);
  case '=':
  case ':':
    if (rewriter->state != WANTS_EQUALS) return refuse_token(rewriter, token);
    rewriter->state = WANTS_VALUE;
    return SPUME_OK;
  case ',':
  case ';':
    if (is_between_settings) return SPUME_OK;
    if (token->kind == ';' || rewriter->state != WANTS_SEPARATOR) return refuse_token(rewriter, token);
    rewriter->owes_comma = true;
    rewriter->state = WANTS_VALUE;
    return SPUME_OK;
  default:
    return token->kind == TOKEN_WORD && is_between_settings ? take_key(rewriter, token) : take_value(rewriter, token);
  }
}

spume_status rewriter_take(case_rewriter *rewriter, const source_token *token) {
  TRY(take_token(rewriter, token));
  rewriter->previous_kind = token->kind;
  return SPUME_OK;
}

spume_status rewriter_check_end(const case_rewriter *rewriter, int depth, const source_token *end) {
  const open_bracket *opened = &rewriter->brackets[rewriter->depth];
  if (rewriter->depth > depth)
    return source_fail(opened->place, "this %c is never closed. End it with %c", opened->opener,
                       closer_of(opened->opener));
  return is_mid_setting(rewriter) ? refuse_token(rewriter, end) : SPUME_OK;
}

case_rewriter *rewriter_open(const char *origin, case_source *source) {
  case_rewriter *rewriter = heap_allocate(1, sizeof *rewriter);
  rewriter->output = open_memstream(&source->text, &rewriter->size);
  if (!rewriter->output) {
    free(rewriter);
    return NULL;
  }
  rewriter->source = source;
  rewriter->brackets[0].opener = '{';
  start_line(rewriter, (source_place){origin, 0});
  return rewriter;
}

void rewriter_close(case_rewriter *rewriter) {
  fclose(rewriter->output);
  free(rewriter);
}
