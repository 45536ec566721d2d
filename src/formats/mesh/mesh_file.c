#include "formats/mesh/mesh_file.h"

#include "base/heap.h"
#include "base/portable.h"
#include "base/text.h"
#include "formats/text/scanner.h"

#include <endian.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

/* STL. Normals are not read: exporters leave them zero or NaN, and the winding says the same. */

enum { COUNT_OFFSET = 80, HEADER_BYTES = 84, RECORD_BYTES = 50, NORMAL_BYTES = 12 };
enum { JOINING_BYTES = 1 << 20 };  /* for the headers of files that were joined, and a footer */
enum { SAMPLED_FACETS = 1 << 16 }; /* of a text file, which tell how many its size holds */

static uint32_t little_endian(const char *bytes) {
  uint32_t value;
  memcpy(&value, bytes, sizeof value);
  return le32toh(value);
}

/* What the header says that its solid takes. */
static size_t solid_bytes(const char *bytes, size_t size) {
  return HEADER_BYTES + (size < HEADER_BYTES ? 0 : RECORD_BYTES * (size_t)little_endian(bytes + COUNT_OFFSET));
}

/* "solid" tells nothing, as many binary headers start with it. */
static bool stl_is_binary(const char *bytes, size_t size) {
  if (bytes_are_utf16(bytes, size)) return solid_bytes(bytes, size) == size;
  if (size < HEADER_BYTES) return false;
  return little_endian(bytes + COUNT_OFFSET) <= MAX_TRIANGLES || memchr(bytes, 0, MIN(size, PREVIEW_BYTES));
}

static spume_status check_count(const char *name, size_t triangles) {
  if (triangles <= MAX_TRIANGLES) return SPUME_OK;
  return REFUSE_FILE(name, "it has %s triangles, and a mesh may have at most %s. Export it more coarsely",
                     text_count(triangles).text, text_count(MAX_TRIANGLES).text);
}

/* Refuses a binary STL whose header or size is past the limit. */
static spume_status stl_check_binary_size(const char *name, const char *header, size_t size) {
  if (solid_bytes(header, size) > size) return SPUME_OK; /* it is refused as cut short */
  TRY(check_count(name, little_endian(header + COUNT_OFFSET)));
  if (size <= (size_t)MAX_TRIANGLES * RECORD_BYTES + JOINING_BYTES) return SPUME_OK;
  return REFUSE_FILE(
      name, "as a binary STL its %s hold %s triangles, and a mesh may have at most %s. Export it more coarsely",
      text_bytes(size).text, text_count((size - HEADER_BYTES) / RECORD_BYTES).text, text_count(MAX_TRIANGLES).text);
}

static spume_status stl_read_solid(input_file *file, const char *bytes, mesh_builder *builder) {
  triangle_mesh *mesh = builder->mesh;
  const size_t total = mesh->count + little_endian(bytes + COUNT_OFFSET);
  TRY(check_count(builder->name, total));
  mesh->corners = heap_reserve(mesh->corners, &builder->capacity, total, sizeof *mesh->corners);
  for (bytes += HEADER_BYTES; mesh->count < total; mesh->count++, bytes += RECORD_BYTES) {
    input_file_drop_pages(file, bytes);
    for (size_t index = 0; index < 9; index++) {
      const float value = bits_float(little_endian(bytes + NORMAL_BYTES + index * sizeof value));
      mesh->corners[mesh->count][index / 3][index % 3] = value;
      if (!(fabsf(value) <= MAX_COORDINATE))
        return REFUSE_FILE(builder->name,
                           "triangle %s has a coordinate of %g. The file is damaged, or is not an STL. Export it again",
                           text_count(mesh->count + 1).text, value);
    }
  }
  return SPUME_OK;
}

static bool is_all_zero(const char *bytes, size_t size) { return !*bytes && memcmp(bytes, bytes + 1, size - 1) == 0; }

static spume_status stl_parse_binary(input_file *file, mesh_builder *builder) {
  const char *bytes = file->bytes;
  size_t size = file->size, taken = solid_bytes(bytes, size);
  if (taken > size)
    return REFUSE_FILE(builder->name,
                       "as a binary STL it declares %s triangles, but has room for %s. It is cut short, or is in "
                       "another format. Export it again as STL or OBJ",
                       text_count(little_endian(bytes + COUNT_OFFSET)).text,
                       text_count((size - HEADER_BYTES) / RECORD_BYTES).text);
  /* A few blank triangles do no harm, and nor do zeros after the last. */
  if (taken / 2 > file->size - file->hole_bytes) TRY(input_file_check_whole(file));
  do { /* files that were joined end to end */
    TRY(stl_read_solid(file, bytes, builder));
    bytes += taken;
    size -= taken;
    taken = solid_bytes(bytes, size);
  } while (taken > HEADER_BYTES && taken <= size);
  const bool is_footer = size % RECORD_BYTES != 0 && size < PREVIEW_BYTES; /* and so not triangles left uncounted */
  if (size == 0 || is_footer || is_all_zero(bytes, size)) return SPUME_OK;
  return REFUSE_FILE(builder->name,
                     "as a binary STL it declares %s triangles, but has room for %s more. Its count is wrong, or it is "
                     "in another format. Export it again as STL or OBJ",
                     text_count(builder->mesh->count).text, text_count(size / RECORD_BYTES).text);
}

/* Whether the text is an STL. If so, moves to where it starts. */
static bool stl_find_start(scanner *text) {
  for (scanner ahead = *text; ahead.at - ahead.start < PREVIEW_BYTES; scanner_skip_line(&ahead)) {
    const text_span word = scanner_next(&ahead);
    if (span_length(word) == 0) break;
    if (!span_is(word, "solid") && !span_is(word, "facet")) continue;
    text->at = word.start;
    return true;
  }
  return false;
}

static spume_status stl_expect(scanner *text, const char *keyword) {
  const text_span word = scanner_next(text);
  return span_is(word, keyword) ? SPUME_OK : scanner_refuse(text, word, keyword);
}

static spume_status stl_read_facet(scanner *text, mesh_builder *builder) {
  text_span word = scanner_next(text);
  if (span_is(word, "normal"))
    for (int skipped = 0; skipped < 4 && !span_is(word, "outer"); skipped++) word = scanner_next(text);
  if (!span_is(word, "outer")) return scanner_refuse(text, word, "outer loop");
  TRY(stl_expect(text, "loop"));
  double corners[3][3];
  for (int corner = 0; corner < 3; corner++) {
    TRY(stl_expect(text, "vertex"));
    for (int axis = 0; axis < 3; axis++)
      TRY(scanner_number(text, scanner_next(text), "a finite coordinate", &corners[corner][axis]));
  }
  TRY(stl_expect(text, "endloop"));
  TRY(stl_expect(text, "endfacet"));
  return mesh_add(builder, corners[0], corners[1], corners[2]);
}

/* A name is the rest of its line, unless the whole file is on that line. */
static void stl_skip_name(scanner *text) {
  for (text_span word, before = span_of(""); span_length(word = scanner_next_in_line(text)) > 0; before = word)
    if (span_is(before, "facet") && span_is(word, "normal")) {
      text->at = before.start;
      return;
    }
}

/* Allows for later facets that are twice as long as the first ones. */
static spume_status check_likely_count(const scanner *text) {
  const double likely = SAMPLED_FACETS * (double)(text->end - text->start) / (double)(text->at - text->start);
  if (likely <= 2.0 * MAX_TRIANGLES) return SPUME_OK;
  return REFUSE_FILE(
      text->file->name,
      "by its size it has about %.0f million triangles, and a mesh may have at most %s. Export it more coarsely",
      likely / 1e6, text_count(MAX_TRIANGLES).text);
}

static spume_status stl_parse_text(scanner *text, mesh_builder *builder) {
  bool is_closed = false; /* only endsolid shows that no facet was lost */
  for (;;) {
    const text_span word = scanner_next(text);
    if (span_length(word) == 0 && is_closed) return SPUME_OK;
    if (span_is(word, "facet")) {
      TRY(stl_read_facet(text, builder));
      if (builder->mesh->count == SAMPLED_FACETS) TRY(check_likely_count(text));
      scanner_drop_pages(text);
      is_closed = false;
    } else if (span_starts(word, "solid") || span_starts(word, "endsolid") || span_is(word, "end")) {
      stl_skip_name(text); /* which some exporters join to the keyword */
      is_closed = !span_starts(word, "solid");
    } else if (span_starts(word, "#") || span_is(word, "color")) {
      scanner_skip_line(text);
    } else {
      return scanner_refuse(text, word, is_closed ? "solid" : "facet or endsolid");
    }
  }
}

/* Wavefront OBJ. Only vertices and faces give a surface, so materials, textures, normals and groups are passed over. */

enum { MAX_VERTICES = 3 * MAX_TRIANGLES };

typedef struct {
  size_t count, capacity;
  double *vertices;
  size_t *face; /* room for MAX_FACE_CORNERS */
} obj_reader;

/* A comment may follow a value with no blank between. */
static text_span obj_next_value(scanner *text) {
  text_span word = scanner_next_in_line(text);
  const char *comment = memchr(word.start, '#', span_length(word));
  if (!comment) return word;
  scanner_skip_line(text);
  return (text_span){word.start, comment};
}

static spume_status obj_read_vertex(scanner *text, obj_reader *reader) {
  if (reader->count == MAX_VERTICES)
    return REFUSE_LINE(text, "a mesh may have at most %s vertices. Export it more coarsely",
                       text_count(MAX_VERTICES).text);
  reader->vertices = heap_reserve(reader->vertices, &reader->capacity, reader->count + 1, sizeof(double[3]));
  double *vertex = reader->vertices + 3 * reader->count++;
  for (int axis = 0; axis < 3; axis++)
    TRY(scanner_number(text, obj_next_value(text), "a finite coordinate", &vertex[axis]));
  return SPUME_OK; /* a weight or a colour may follow */
}

/* Of v, v/vt, v//vn or v/vt/vn. */
static spume_status obj_read_corner(const scanner *text, text_span word, size_t vertex_count, size_t *index) {
  char *end;
  const long long number = strtoll(word.start, &end, 10), count = (long long)vertex_count;
  if (end == word.start || (end != word.end && *end != '/'))
    return scanner_refuse(text, word, "the number of a vertex");
  if (number == 0 || number > count || number < -count)
    return REFUSE_LINE(text,
                       "this face names vertex %lld, but %lld come before it, numbered from 1. Export the file again",
                       number, count);
  *index = (size_t)(number > 0 ? number - 1 : count + number);
  return SPUME_OK;
}

static spume_status obj_read_face(scanner *text, obj_reader *reader, mesh_builder *builder) {
  size_t count = 0;
  text_span word;
  while (span_length(word = obj_next_value(text)) > 0) {
    if (count == MAX_FACE_CORNERS)
      return REFUSE_LINE(text, "a face may have at most %s corners. Export the mesh as triangles",
                         text_count(MAX_FACE_CORNERS).text);
    TRY(obj_read_corner(text, word, reader->count, &reader->face[count++]));
  }
  if (count < 3) return scanner_refuse(text, word, "a face of at least three corners");
  return mesh_add_face(builder, reader->vertices, reader->face, count);
}

/* A damaged keyword may have been a vertex, and passing over it would renumber all that follow. */
static bool is_keyword(text_span word) {
  static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_";
  return *word.start == '#' || strspn(word.start, letters) == span_length(word) || span_is(word, "curv2");
}

static spume_status obj_read_statements(scanner *text, obj_reader *reader, mesh_builder *builder) {
  for (text_span word; span_length(word = scanner_next(text)) > 0;) {
    if (span_is(word, "v"))
      TRY(obj_read_vertex(text, reader));
    else if (span_is(word, "f") || span_is(word, "fo"))
      TRY(obj_read_face(text, reader, builder));
    else if (span_is(word, "surf"))
      return REFUSE_LINE(text, "this is a free-form surface. Export the file as a polygon mesh");
    else if (!is_keyword(word) && reader->count > 0)
      return scanner_refuse(text, word, "a keyword such as v or f");
    else if (!is_keyword(word) && text->at - text->start > PREVIEW_BYTES)
      break; /* too far in for a title: it is some other format */
    /* A comment or a name may end in a backslash, as a Windows folder does, so only long lists are continued. */
    if (span_is(word, "l") || span_is(word, "p") || span_is(word, "curv") || span_is(word, "curv2") ||
        span_is(word, "parm"))
      while (span_length(obj_next_value(text)) > 0) continue;
    scanner_skip_line(text);
    scanner_drop_pages(text);
  }
  return SPUME_OK;
}

static spume_status obj_parse(scanner *text, mesh_builder *builder) {
  obj_reader reader = {.face = heap_resize(NULL, MAX_FACE_CORNERS, sizeof *reader.face)};
  text->continues_lines = true;
  const spume_status status = obj_read_statements(text, &reader, builder);
  free(reader.vertices);
  free(reader.face);
  return status;
}

static spume_status parse_text(input_file *file, mesh_builder *builder) {
  TRY(input_file_check_whole(file));
  scanner text;
  TRY(scanner_open(file, &text));
  return stl_find_start(&text) ? stl_parse_text(&text, builder) : obj_parse(&text, builder);
}

spume_status mesh_parse(input_file *file, triangle_mesh *mesh) {
  *mesh = (triangle_mesh){0};
  mesh_builder builder = {.name = file->name, .mesh = mesh};
  spume_status status =
      stl_is_binary(file->bytes, file->size) ? stl_parse_binary(file, &builder) : parse_text(file, &builder);
  if (status == SPUME_OK && mesh->count == 0)
    status = REFUSE_FILE(file->name, "there are no triangles in this file. Export the surface as STL or OBJ");
  if (status == SPUME_OK)
    mesh_trim(mesh);
  else
    mesh_release(mesh);
  return status;
}

static spume_status read_by_format(const char *path, const input_preview *preview, triangle_mesh *mesh) {
  if (stl_is_binary(preview->bytes, preview->size)) TRY(stl_check_binary_size(path, preview->bytes, preview->size));
  input_file file;
  TRY(input_file_open(path, UINT64_MAX, &file));
  const spume_status status = mesh_parse(&file, mesh);
  input_file_close(&file);
  return status;
}

spume_status mesh_read(const char *path, triangle_mesh *mesh) {
  *mesh = (triangle_mesh){0};
  input_preview preview;
  TRY(input_file_peek(path, UINT64_MAX, &preview));
  return read_by_format(path, &preview, mesh) == SPUME_OK ? SPUME_OK
                                                          : foreign_file_explain(path, &preview, WANTED_MESH);
}
