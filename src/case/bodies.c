#include "case/bodies.h"

#include "base/heap.h"
#include "case/words.h"

#include <string.h>

static size_t shape_called(const scene_geometry *geometry, const char *name) {
  size_t shape = 0;
  while (shape < geometry->shape_count &&
         !(geometry->shapes[shape].name && strcasecmp(geometry->shapes[shape].name, name) == 0))
    shape++;
  return shape;
}

spume_status case_add_body(const case_document *document, case_draft *draft, size_t shape, body_spec **body) {
  simulation_case *setup = &draft->setup;
  const scene_geometry *geometry = &setup->geometry;
  const entry_head *head = &((const shape_entry *)draft->shapes.entries)[shape].head;
  if (setup->body_count == MAX_BODIES)
    return document_fail(document, head->setting, NULL,
                         "a case can have %d moving walls and floating bodies, and this is one more. Remove some",
                         MAX_BODIES);
  if (setup->body_count == 0) {
    setup->bodies = heap_allocate(geometry->shape_count, sizeof *setup->bodies);
    setup->shape_bodies = heap_allocate(geometry->shape_count, sizeof *setup->shape_bodies);
    memset(setup->shape_bodies, 0xFF, geometry->shape_count * sizeof *setup->shape_bodies);
  }
  setup->model.has_moving_walls = true;
  setup->shape_bodies[shape] = (uint32_t)setup->body_count;
  *body = &setup->bodies[setup->body_count++];
  (*body)->name = head->name ? heap_copy_text(head->name) : heap_format("shape%zu", shape);
  if (head->name || shape_called(geometry, (*body)->name) == geometry->shape_count) return SPUME_OK;
  return document_fail(document, head->setting, NULL,
                       "bodies.csv would call this \"%s\", which is another shape's name. Give it a name",
                       (*body)->name);
}

spume_status case_find_body(const case_document *document, const simulation_case *setup, const config_setting_t *group,
                            const char *key, const char *name, size_t *body) {
  const scene_geometry *geometry = &setup->geometry;
  const size_t shape = shape_called(geometry, name);
  if (shape < geometry->shape_count && case_body_of(setup, shape)) {
    *body = setup->shape_bodies[shape];
    return SPUME_OK;
  }
  if (shape < geometry->shape_count)
    return document_fail(document, group, key, "\"%s\" neither floats nor has a motion. Remove this key", name);
  word_search search = {.typed = name};
  for (size_t s = 0; s < geometry->shape_count; s++)
    if (geometry->shapes[s].name && case_body_of(setup, s)) word_offer(&search, geometry->shapes[s].name);
  return document_fail(document, group, key, "no shape is called \"%s\". %s", name,
                       word_guess(&search, "Give that name to a moving wall or a floating body").text);
}
