#include "case/syntax/source.h"

#include "base/heap.h"
#include "case/syntax/words.h"
#include "formats/input_file.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

char *source_message(source_place place, const char *text) {
  return place.line ? heap_format("%.1000s:%u: %s", place.origin, place.line, text)
                    : heap_format("%.1000s: %s", place.origin, text);
}

spume_status source_fail(source_place place, const char *format, ...) {
  char text[STATUS_MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  char *message = source_message(place, text);
  status_fail(SPUME_BAD_INPUT, "%s", message);
  free(message);
  return SPUME_BAD_INPUT;
}

/* ---- Tokens ---- */

/* A punctuation mark's kind is its character. */
enum { TOKEN_END = 0, TOKEN_WORD = 256, TOKEN_NUMBER, TOKEN_STRING, TOKEN_INCLUDE };

typedef struct {
  int kind;
  const char *text; /* as typed; a string's includes its quotes */
  int length;
  double number;
  source_place place;
} source_token;

typedef struct {
  const char *at;
  source_place place;
} token_reader;

/* The arguments of "%.*s" that quote the start of a token. */
#define TOKEN_EXCERPT(token) ((token)->length < 60 ? (token)->length : 60), (token)->text

enum { MAX_TOKEN_LENGTH = 4096 };

/* What word processors and web pages leave in pasted text: the byte-order mark, and no-break, thin and zero-width
 * spaces. */
static const char *const *const WIDE_BLANKS = WORDS("\uFEFF", "\u00A0", "\u2009", "\u202F", "\u200B");
static const char *const *const WIDE_MINUSES = WORDS("\u2212", "\u2013");
static const char *const *const WRONG_QUOTES = WORDS("'", "`", "\u2018", "\u2019", "\u201C", "\u201D", "\u201E");

static size_t prefix_length(const char *text, const char *const *prefixes) {
  for (; *prefixes; prefixes++)
    if (*text == **prefixes && strncmp(text, *prefixes, strlen(*prefixes)) == 0) return strlen(*prefixes);
  return 0;
}

static bool starts_line_comment(const char *text) { return text[0] == '#' || (text[0] == '/' && text[1] == '/'); }
static bool starts_block_comment(const char *text) { return text[0] == '/' && text[1] == '*'; }

static size_t blank_length(const char *text) {
  return isspace((unsigned char)*text) ? 1 : prefix_length(text, WIDE_BLANKS);
}

static void advance(token_reader *reader, size_t length) {
  for (; length > 0; length--, reader->at++) {
    const bool ends_line = reader->at[0] == '\n' || (reader->at[0] == '\r' && reader->at[1] != '\n');
    if (ends_line && reader->place.line > 0) reader->place.line++;
  }
}

static spume_status skip_blanks(token_reader *reader) {
  for (;;) {
    const char *at = reader->at;
    size_t length = blank_length(at);
    if (starts_line_comment(at)) {
      while (at[length] && at[length] != '\n' && at[length] != '\r') length++;
    } else if (starts_block_comment(at)) {
      for (length = 4; at[length - 2] != '*' || at[length - 1] != '/'; length++)
        if (!at[length - 2]) return source_fail(reader->place, "this comment is never closed. End it with */");
    }
    if (length == 0) return SPUME_OK;
    advance(reader, length);
  }
}

static spume_status read_string(source_token *token) {
  const char *at = token->text + 1;
  for (; *at != '"'; at++) {
    if (!*at || *at == '\n' || *at == '\r')
      return source_fail(token->place, "a string is not closed on this line. End it with a straight quote (\")");
    if (*at != '\\') continue;
    if (strncasecmp(at, "\\x00", 4) == 0) return source_fail(token->place, "a string must not hold \\x00. Remove it");
    if (at[1] == '"' || at[1] == '\\') at++;
  }
  token->kind = TOKEN_STRING;
  token->length = (int)(at + 1 - token->text);
  return SPUME_OK;
}

static spume_status read_number(source_token *token) {
  const size_t minus = prefix_length(token->text, WIDE_MINUSES);
  const char *digits = token->text + minus;
  char *end;
  errno = 0;
  const double value = strtod(digits, &end);
  const bool is_out_of_range = errno == ERANGE;
  const bool has_digits = end > digits && !(minus && (*digits == '-' || *digits == '+'));
  if (*end == 'L') end += end[1] == 'L' ? 2 : 1; /* the format's mark of a 64-bit integer */
  if (!has_digits || end != token->text + token->length)
    return source_fail(token->place,
                       "%.*s is not a number. Write a plain one such as 0.25 or 1e-3, in SI units and with no unit, "
                       "suffix or arithmetic; put text in quotes",
                       TOKEN_EXCERPT(token));
  if (is_out_of_range || !isfinite(value))
    return source_fail(token->place, "%.*s is beyond the range of a finite number", TOKEN_EXCERPT(token));
  token->kind = TOKEN_NUMBER;
  token->number = minus ? -value : value;
  return SPUME_OK;
}

static bool ends_run(const char *text) {
  return strchr("=:;,{}[]()\"", *text) || blank_length(text) || starts_line_comment(text) || starts_block_comment(text);
}

/* A run of characters up to the next blank or punctuation mark. */
static spume_status read_run(source_token *token) {
  const char *text = token->text;
  while (!ends_run(text + token->length)) token->length++;
  if (isdigit((unsigned char)*text) || strchr("+-.", *text) || prefix_length(text, WIDE_MINUSES))
    return read_number(token);
  if (token->length == 8 && strncasecmp(text, "@include", 8) == 0) {
    token->kind = TOKEN_INCLUDE;
    return SPUME_OK;
  }
  if (prefix_length(text, WRONG_QUOTES))
    return source_fail(token->place, "%.*s has the wrong quotes. Put text in straight double quotes (\")",
                       TOKEN_EXCERPT(token));
  for (int index = 0; index < token->length; index++) {
    const unsigned char letter = (unsigned char)text[index];
    if (isalnum(letter) || strchr("_-+.", letter)) continue;
    if (isprint(letter))
      return source_fail(token->place, "unexpected character %c. Put text in quotes, and start a comment with #",
                         letter);
    return source_fail(token->place, "unexpected byte 0x%02X. Outside quotes and comments, use plain ASCII", letter);
  }
  token->kind = TOKEN_WORD;
  return SPUME_OK;
}

static spume_status token_next(token_reader *reader, source_token *token) {
  TRY(skip_blanks(reader));
  const char first = *reader->at;
  *token = (source_token){.kind = first, .text = reader->at, .length = first != '\0', .place = reader->place};
  if (first == '"')
    TRY(read_string(token));
  else if (!ends_run(reader->at))
    TRY(read_run(token));
  if (token->length > MAX_TOKEN_LENGTH)
    return source_fail(token->place, "a string, word or number may be at most %d bytes long", MAX_TOKEN_LENGTH);
  reader->at += token->length;
  return SPUME_OK;
}

/* ---- The grammar, checked and rewritten token by token ---- */

enum { MAX_KEY_LENGTH = 63 };

typedef struct {
  int opener;
  source_place place;
  int key_count;
  char keys[MAX_GROUP_KEYS][MAX_KEY_LENGTH + 1];
  source_place key_places[MAX_GROUP_KEYS];
} open_bracket;

typedef struct {
  case_source *source;
  FILE *output;
  size_t values, place_capacity;
  enum { WANTS_KEY, WANTS_EQUALS, WANTS_VALUE, WANTS_SEPARATOR } state;
  bool owes_comma; /* written late, so that a trailing comma is dropped */
  int previous_kind;
  int depth;
  open_bracket brackets[MAX_DEPTH + 1]; /* the first is the file itself */
} case_rewriter;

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
  if (token->length > MAX_KEY_LENGTH || !isalpha((unsigned char)*token->text) ||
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

/* At the `end` of a file that began at `depth`, refuses a bracket or a setting that it leaves unfinished. */
static spume_status check_end(const case_rewriter *rewriter, int depth, const source_token *end) {
  const open_bracket *opened = &rewriter->brackets[rewriter->depth];
  if (rewriter->depth > depth)
    return source_fail(opened->place, "this %c is never closed. End it with %c", opened->opener,
                       closer_of(opened->opener));
  return is_mid_setting(rewriter) ? refuse_token(rewriter, end) : SPUME_OK;
}

/* ---- Files and their includes ---- */

/* A file, and the chain of those that include it. */
typedef struct open_file {
  struct stat identity;
  const struct open_file *includer;
} open_file;

static spume_status take_file(case_rewriter *rewriter, char *path, const open_file *includer);

static spume_status take_include(case_rewriter *rewriter, token_reader *reader, const open_file *includer) {
  source_token name;
  TRY(token_next(reader, &name));
  if (!includer) return source_fail(name.place, "@include works only in a file");
  if (name.kind != TOKEN_STRING) return source_fail(name.place, "@include needs a file name in quotes");
  if (rewriter->source->file_count == MAX_FILES)
    return source_fail(name.place, "a case may be made of at most %d files", MAX_FILES);
  char *unquoted = heap_format("%.*s", name.length - 2, name.text + 1);
  const spume_status status = take_file(rewriter, input_file_locate(name.place.origin, unquoted), includer);
  free(unquoted);
  if (status == SPUME_OK) return SPUME_OK;
  return status_fail(status, "%s (included from %s:%u)", status_message(), name.place.origin, name.place.line);
}

static spume_status take_text(case_rewriter *rewriter, token_reader reader, const open_file *file) {
  const int depth = rewriter->depth;
  for (;;) {
    source_token token;
    TRY(token_next(&reader, &token));
    if (token.kind == TOKEN_END) return check_end(rewriter, depth, &token);
    TRY(token.kind == TOKEN_INCLUDE ? take_include(rewriter, &reader, file) : take_token(rewriter, &token));
    if (token.kind != TOKEN_INCLUDE) rewriter->previous_kind = token.kind;
  }
}

static spume_status read_text(const char *path, case_source *source, char **text) {
  input_file file;
  TRY(input_file_open(path, UINT64_MAX, &file));
  source->typed_bytes += file.size;
  const spume_status status =
      source->typed_bytes <= MAX_TEXT_BYTES
          ? input_text_copy(path, file.bytes, file.size, text)
          : source_fail((source_place){path, 0}, "a case may hold at most %d MiB of text. Is this a case file?",
                        MAX_TEXT_BYTES >> 20);
  input_file_close(&file);
  return status;
}

bool source_is_resolved(const char *text) { return strncmp(text, RESOLVED_HEADING, strlen(RESOLVED_HEADING)) == 0; }

static bool includes_itself(const open_file *file) {
  for (const open_file *outer = file->includer; outer; outer = outer->includer)
    if (outer->identity.st_dev == file->identity.st_dev && outer->identity.st_ino == file->identity.st_ino) return true;
  return false;
}

/* Takes over `path`. */
static spume_status take_file(case_rewriter *rewriter, char *path, const open_file *includer) {
  case_source *source = rewriter->source;
  source->paths[source->file_count++] = path;
  open_file file = {.includer = includer};
  if (stat(path, &file.identity) == 0 && includes_itself(&file))
    return source_fail((source_place){path, 0}, "this file includes itself. Remove an @include to break the loop");
  char *text = NULL;
  spume_status status = read_text(path, source, &text);
  if (!text) return status;
  source->is_resolved[source->file_count - 1] = source_is_resolved(text);
  status = take_text(rewriter, (token_reader){text, {path, 1}}, &file);
  free(text);
  return status;
}

spume_status source_open(const char *origin, const char *text, case_source *source) {
  *source = (case_source){0};
  size_t size;
  FILE *output = open_memstream(&source->text, &size);
  if (!output) return status_fail(SPUME_DOES_NOT_FIT, "the host has no memory left to read the case");
  case_rewriter *rewriter = heap_allocate(1, sizeof *rewriter);
  rewriter->source = source;
  rewriter->output = output;
  rewriter->brackets[0].opener = '{';
  start_line(rewriter, (source_place){origin, 0});
  const spume_status status = text ? take_text(rewriter, (token_reader){text, {origin, 0}}, NULL)
                                   : take_file(rewriter, heap_copy_text(origin), NULL);
  fclose(output);
  free(rewriter);
  return status;
}

void source_release(case_source *source) {
  for (size_t index = 0; index < source->file_count; index++) free(source->paths[index]);
  free(source->places);
  free(source->text);
}
