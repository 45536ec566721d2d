/* Wavefront OBJ. Only vertices and faces give a surface, so materials, textures, normals and groups are passed over. */
#include "base/heap.h"
#include "base/text.h"
#include "formats/mesh_parts.h"

#include <stdlib.h>

enum { MAX_VERTICES = 3 * MAX_TRIANGLES };

typedef struct {
  size_t count, capacity;
  double *vertices;
  size_t *face; /* room for MAX_FACE_CORNERS */
} obj_reader;

/* A comment may follow a value with no blank between. */
static scanner_word value_next(scanner *text) {
  scanner_word word = scanner_next_in_line(text);
  const char *comment = memchr(word.text, '#', word.length);
  if (!comment) return word;
  scanner_skip_line(text);
  return (scanner_word){word.text, (size_t)(comment - word.text)};
}

static spume_status vertex_take(scanner *text, obj_reader *reader) {
  if (reader->count == MAX_VERTICES)
    return scanner_fail(text, "a mesh may have at most %s vertices. Export it more coarsely",
                        text_count(MAX_VERTICES).text);
  reader->vertices = heap_reserve(reader->vertices, &reader->capacity, reader->count + 1, sizeof(double[3]));
  double *vertex = reader->vertices + 3 * reader->count++;
  for (int axis = 0; axis < 3; axis++)
    TRY(scanner_number(text, value_next(text), "a finite coordinate", &vertex[axis]));
  return SPUME_OK; /* a weight or a colour may follow */
}

/* Of v, v/vt, v//vn or v/vt/vn. */
static spume_status corner_take(const scanner *text, scanner_word word, size_t vertex_count, size_t *index) {
  char *end;
  const long long number = strtoll(word.text, &end, 10), count = (long long)vertex_count;
  if (end == word.text || (end != word.text + word.length && *end != '/'))
    return scanner_refuse(text, word, "the number of a vertex");
  if (number == 0 || number > count || number < -count)
    return scanner_fail(text,
                        "this face names vertex %lld, but %lld come before it, numbered from 1. Export the file again",
                        number, count);
  *index = (size_t)(number > 0 ? number - 1 : count + number);
  return SPUME_OK;
}

static spume_status face_take(scanner *text, obj_reader *reader, mesh_builder *builder) {
  size_t count = 0;
  scanner_word word;
  while ((word = value_next(text)).length > 0) {
    if (count == MAX_FACE_CORNERS)
      return scanner_fail(text, "a face may have at most %s corners. Export the mesh as triangles",
                          text_count(MAX_FACE_CORNERS).text);
    TRY(corner_take(text, word, reader->count, &reader->face[count++]));
  }
  if (count < 3) return scanner_refuse(text, word, "a face of at least three corners");
  return mesh_add_face(builder, reader->vertices, reader->face, count);
}

/* A damaged keyword may have been a vertex, and passing over it would renumber all that follow. */
static bool is_keyword(scanner_word word) {
  static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_";
  return *word.text == '#' || strspn(word.text, letters) == word.length || word_is(word, "curv2");
}

static spume_status statements_take(scanner *text, obj_reader *reader, mesh_builder *builder) {
  for (scanner_word word; (word = scanner_next(text)).length > 0;) {
    if (word_is(word, "v"))
      TRY(vertex_take(text, reader));
    else if (word_is(word, "f") || word_is(word, "fo"))
      TRY(face_take(text, reader, builder));
    else if (word_is(word, "surf"))
      return scanner_fail(text, "this is a free-form surface. Export the file as a polygon mesh");
    else if (!is_keyword(word) && reader->count > 0)
      return scanner_refuse(text, word, "a keyword such as v or f");
    else if (!is_keyword(word) && text->at - text->start > HEAD_BYTES)
      break; /* too far in for a title: it is some other format */
    /* A comment or a name may end in a backslash, as a Windows folder does, so only long lists are continued. */
    if (word_is(word, "l") || word_is(word, "p") || word_is(word, "curv") || word_is(word, "curv2") ||
        word_is(word, "parm"))
      while (value_next(text).length > 0) continue;
    scanner_skip_line(text);
    scanner_pass(text);
  }
  return SPUME_OK;
}

spume_status obj_parse(scanner *text, mesh_builder *builder) {
  obj_reader reader = {.face = heap_resize(NULL, MAX_FACE_CORNERS, sizeof *reader.face)};
  text->continues_lines = true;
  const spume_status status = statements_take(text, &reader, builder);
  free(reader.vertices);
  free(reader.face);
  return status;
}
