#include "case/source.h"

#include "base/heap.h"
#include "case/rewriter.h"
#include "formats/input_file.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A file, and the chain of those that include it. */
typedef struct open_file {
  struct stat identity;
  const struct open_file *includer;
} open_file;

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
    if (token.kind == TOKEN_END) return rewriter_check_end(rewriter, depth, &token);
    TRY(token.kind == TOKEN_INCLUDE ? take_include(rewriter, &reader, file) : rewriter_take(rewriter, &token));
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
  case_rewriter *rewriter = rewriter_open(origin, source);
  if (!rewriter) return status_fail(SPUME_DOES_NOT_FIT, "the host has no memory left to read the case");
  const spume_status status = text ? take_text(rewriter, (token_reader){text, {origin, 0}}, NULL)
                                   : take_file(rewriter, heap_copy_text(origin), NULL);
  rewriter_close(rewriter);
  return status;
}

source_place source_place_of(const case_source *source, unsigned line) {
  return source->places[line >= 1 && line <= source->line_count ? line - 1 : 0];
}

spume_status source_parse(const case_source *source, config_t *config) {
  if (config_read_string(config, source->text)) return SPUME_OK;
  return source_fail(source_place_of(source, (unsigned)config_error_line(config)), "%s", config_error_text(config));
}

void source_release(case_source *source) {
  for (size_t index = 0; index < source->file_count; index++) free(source->paths[index]);
  free(source->places);
  free(source->text);
}
