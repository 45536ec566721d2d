#include "case/sections/moorings.h"

#include "base/heap.h"
#include "base/vector.h"
#include "case/sections/bodies.h"
#include "case/sections/rows.h"

#define MOORING(field) offsetof(mooring_entry, field)

const key_spec MOORING_KEYS[] = {
    {"name", KEY_NAME, NAME, .help = "what --set and bodies.csv call the line"},
    {"body", KEY_NAME, MOORING(body), "the floating shape that it holds", REQUIRED},
    {"anchor", KEY_VECTOR, MOORING(anchor), "the fixed end, m", REQUIRED, ANYWHERE},
    {"fairlead", KEY_VECTOR, MOORING(fairlead), "where the end on the body starts, m", OPTIONAL, ANYWHERE},
    {"stiffness", KEY_NUMBER, MOORING(stiffness), "the tension per metre of stretch, N/m", REQUIRED,
     RANGE(1e-30, 1e30)},
    {"rest_length", KEY_NUMBER, MOORING(rest_length), "the length under which it is slack, m", OPTIONAL, RANGE(0, 1e9)},
    {"damping", KEY_NUMBER, MOORING(damping), "the tension per rate of stretch, N s/m", RANGE(0, 1e30)},
    {0}};

static spume_status add_mooring(simulation_case *setup, mooring_entry *entry) {
  TRY(case_find_body(setup, entry->head.setting, "body", entry->body, &entry->number));
  body_spec *body = &setup->bodies[entry->number];
  floating_spec *spec = &body->floating;
  if (!body->is_floating)
    return REFUSE_KEY("body", "\"%s\" has a motion, which no line can change. Name a floating shape", entry->body);
  spec->moorings = heap_resize(spec->moorings, spec->mooring_count + 1, sizeof *spec->moorings);
  mooring_spec *line = &spec->moorings[spec->mooring_count++];
  *line = (mooring_spec){
      .name = heap_copy_text(entry->head.name), .stiffness = entry->stiffness, .damping = entry->damping};
  vector_between(body->reference, entry->anchor, line->anchor);
  if (!isnan(entry->fairlead[0])) vector_between(body->reference, entry->fairlead, line->arm);
  if (vector_length(line->arm) > 2 * spec->radius)
    return REFUSE_KEY("fairlead",
                      "this is %.4g m from the centre of \"%s\", which reaches only %.4g m. Give the point on the "
                      "body, where it starts",
                      vector_length(line->arm), body->name, spec->radius);
  double along[3];
  vector_between(line->arm, line->anchor, along);
  line->rest_length = isnan(entry->rest_length) ? vector_length(along) : entry->rest_length;
  return SPUME_OK;
}

spume_status resolve_moorings(parsed_case *parsed) {
  for (size_t index = 0; index < parsed->mooring_count; index++)
    TRY(add_mooring(&parsed->setup, &parsed->moorings[index]));
  return SPUME_OK;
}
