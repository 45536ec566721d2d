#include "case/sections/thin_walls.h"

#include "base/text.h"
#include "base/vector.h"
#include "case/sections/shape_hints.h"
#include "geometry/thin/thicken.h"
#include "geometry/thin/thin_parts.h"

#include <stdlib.h>
#include <strings.h>

static bool lacks_key(const config_setting_t *root) {
  const config_setting_t *sph = setting_member(root, "sph");
  return sph && !setting_member(sph, "thin_walls");
}

static bool text_lacks_key(const char *text) {
  case_document document = {0};
  const bool lacks = document_open("", text, &document) == SPUME_OK && lacks_key(document.root);
  document_release(&document);
  return lacks;
}

void inherit_thin_walls(const case_document *document, const char *earlier_text, parsed_case *parsed) {
  if (lacks_key(document->root) && (document->is_stored || (earlier_text && text_lacks_key(earlier_text))))
    parsed->setup.thin_walls = UNRESOLVED;
}

/* The bodies are not numbered yet, so the shape that starts each stands for it. A wrong name is refused later. */
static uint32_t solid_of(const parsed_case *parsed, uint32_t shape) {
  const shape_entry *entry = &parsed->shapes[shape];
  const bool floats = entry->shape.role == ROLE_FLOATING;
  const char *leader = floats ? entry->floating.parent : entry->motion.leader;
  for (uint32_t s = 0; leader && s < parsed->shape_count; s++)
    if (parsed->shapes[s].head.name && strcasecmp(parsed->shapes[s].head.name, leader) == 0) return s;
  return floats || entry->motion.setting ? shape : UINT32_MAX;
}

/* The sites that a stated domain or a period has room for. The default domain is made later, to suit. */
static site_box find_room(const simulation_case *setup) {
  const scene_geometry *geometry = &setup->geometry;
  double min[3], max[3];
  bounds_clear(min, max);
  for (const shape_spec *shape = geometry->shapes; shape < geometry->shapes + geometry->shape_count; shape++) {
    double low[3], high[3];
    shape_nominal_bounds(shape, geometry->dimensions, low, high);
    if (shape->role != ROLE_VOID) bounds_add(min, max, low), bounds_add(min, max, high);
  }
  site_box room = ALL_SITES;
  for (int a = 0; a < 3; a += geometry->dimensions == 2 ? 2 : 1) {
    const bool wraps = setup->model.periodic[a], has_min = !isnan(setup->domain_min[2]),
               has_max = !isnan(setup->domain_max[2]);
    const double margin = wraps ? 0 : (0.5 - 1e-5) * geometry->deltap;
    if (has_min || wraps) room.first[a] = site_at_or_past(geometry, a, (has_min ? setup->domain_min : min)[a] + margin);
    if (has_max || wraps) room.end[a] = site_at_or_past(geometry, a, (has_max ? setup->domain_max : max)[a] - margin);
  }
  return room;
}

spume_status resolve_thin_walls(parsed_case *parsed) {
  if (parsed->setup.thin_walls == UNRESOLVED) return SPUME_OK;
  uint32_t *solids = heap_allocate(parsed->shape_count, sizeof *solids);
  for (uint32_t s = 0; s < parsed->shape_count; s++) solids[s] = solid_of(parsed, s);
  const site_box room = find_room(&parsed->setup);
  size_t too_large;
  const bool fits = geometry_thicken(&parsed->setup.geometry, solids, &room, &too_large);
  free(solids);
  if (fits) return SPUME_OK;
  const shape_entry *entry = &parsed->shapes[too_large];
  const double deltap = parsed->setup.geometry.deltap;
  return REFUSE_KEY(
      NULL,
      "at deltap = %g this shape is too thin for the lattice, and the walls to thicken cover more than the "
      "limit of %s rows of sites. Make it at least %.4g m thick, or use a coarser deltap%s",
      deltap, text_count(MAX_THIN_POINTS).text, THIN_SPACINGS * deltap, shape_hint_for_case(&parsed->setup).text);
}
