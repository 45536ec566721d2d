#include "case/sections/moorings.h"

#include "base/heap.h"
#include "base/vector.h"
#include "case/line_site.h"
#include "case/sections/bodies.h"
#include "case/sections/rows.h"
#include "structures/lines/line_statics.h"

#define MOORING(field) offsetof(mooring_entry, field)
#define LINE(field) MOORING(line.field)

enum { MAX_LINES_WITH_MASS = 1000, MAX_SEGMENTS = 2000 };

/* m/s. No solid comes near it, and past it rounding would swamp the stretch. */
static const double MAX_WAVE_SPEED = 1e6;

/* A line that is lighter than this share of the water, or longer than this many spans, has a key in the wrong unit. */
static const double LEAST_DENSITY = 1e-3, MOST_SPANS = 30;

const key_spec MOORING_KEYS[] = {
    {"name", KEY_NAME, NAME, .help = "what --set and bodies.csv call the line"},
    {"body", KEY_NAME, MOORING(body), "the floating shape or moving wall that it holds", REQUIRED},
    {"anchor", KEY_VECTOR, MOORING(anchor), "the fixed end, m", REQUIRED, ANYWHERE},
    {"fairlead", KEY_VECTOR, MOORING(fairlead), "where the end on the body starts, m", OPTIONAL, ANYWHERE},
    {"breaking_load", KEY_NUMBER, MOORING(breaking_load), "the tension that breaks it, N", OPTIONAL,
     RANGE(1e-30, 1e30)},
    {"stiffness", KEY_NUMBER, MOORING(stiffness), "the tension per metre of stretch, N/m", OPTIONAL,
     RANGE(1e-30, 1e30)},
    {"rest_length", KEY_NUMBER, MOORING(rest_length), "the length under which it is slack, m", OPTIONAL, RANGE(0, 1e9)},
    {"damping", KEY_NUMBER, MOORING(damping), "the tension per rate of stretch, N s/m", RANGE(0, 1e30)},
    {"mass_per_length", KEY_NUMBER, LINE(mass_per_length), "in air, kg/m", OPTIONAL, RANGE(1e-12, 1e9)},
    {"length", KEY_NUMBER, LINE(length), "unstretched, m", OPTIONAL, RANGE(1e-6, 1e6)},
    {"diameter", KEY_NUMBER, LINE(diameter), "that of a cylinder of the same volume, m", OPTIONAL, RANGE(0, 1e3)},
    {"axial_stiffness", KEY_NUMBER, LINE(axial_stiffness), "EA, N", OPTIONAL, RANGE(1e-12, 1e30)},
    {"drag", KEY_NUMBER, LINE(drag[ACROSS]), "the drag coefficient across the line", OPTIONAL, RANGE(0, 100)},
    {"axial_drag", KEY_NUMBER, LINE(drag[ALONG]), "the drag coefficient along it", OPTIONAL, RANGE(0, 100)},
    {"added_mass", KEY_NUMBER, LINE(added_mass[ACROSS]), "the added-mass coefficient across the line", OPTIONAL,
     RANGE(0, 100)},
    {"axial_added_mass", KEY_NUMBER, LINE(added_mass[ALONG]), "the added-mass coefficient along it", OPTIONAL,
     RANGE(0, 100)},
    {"friction", KEY_NUMBER, LINE(friction), "Coulomb's coefficient on the bed", OPTIONAL, RANGE(0, 2)},
    {"bed_level", KEY_NUMBER, MOORING(bed_level), "the z of a level bed, in place of the walls, m", OPTIONAL, ANYWHERE},
    {"segments", KEY_INTEGER, LINE(segments), "how many it is divided into", OPTIONAL, RANGE(2, MAX_SEGMENTS)},
    {0}};

static spume_status resolve_spring(mooring_entry *entry, double distance, mooring_spec *mooring) {
  for (const key_spec *key = schema_find(MOORING_KEYS, "length"); key->name; key++)
    if (setting_member(entry->head.setting, key->name))
      return REFUSE_KEY(key->name, "only a line with mass has this. Add mass_per_length, or give a massless spring its "
                                   "stiffness and rest_length");
  if (isnan(entry->stiffness))
    return REFUSE_KEY(NULL, "the key \"stiffness\" is missing (N/m). Add it for a massless spring, or give "
                            "mass_per_length, length, diameter and axial_stiffness");
  mooring->stiffness = entry->stiffness;
  mooring->damping = entry->damping;
  mooring->rest_length = isnan(entry->rest_length) ? distance : entry->rest_length;
  return SPUME_OK;
}

static spume_status check_line_keys(const mooring_entry *entry) {
  if (!isnan(entry->stiffness))
    return REFUSE_KEY("stiffness", "this is for a massless spring. Give axial_stiffness, which is EA in N");
  if (!isnan(entry->rest_length)) return REFUSE_KEY("rest_length", "this is for a massless spring. Give length");
  if (entry->damping > 0)
    return REFUSE_KEY("damping", "this is for a massless spring. Remove it; a line with mass has drag");
  for (const char *const *name = WORDS("length", "diameter", "axial_stiffness"); *name; name++)
    if (!setting_member(entry->head.setting, *name))
      return REFUSE_KEY(NULL, "a line with mass needs the key \"%s\" (%s). Add it", *name,
                        schema_find(MOORING_KEYS, *name)->help);
  return SPUME_OK;
}

static void take_default(double *value, double usual) {
  if (isnan(*value)) *value = usual;
}

static spume_status resolve_line(mooring_entry *entry, double distance, mooring_spec *mooring) {
  line_spec *line = &entry->line;
  TRY(check_line_keys(entry));
  if (line->axial_stiffness > MAX_WAVE_SPEED * MAX_WAVE_SPEED * line->mass_per_length)
    return REFUSE_KEY("axial_stiffness", "no line of %g kg/m is this stiff. Give EA in N, and at most %.3g",
                      line->mass_per_length, 0.995 * MAX_WAVE_SPEED * MAX_WAVE_SPEED * line->mass_per_length);
  if (distance > 2 * line->length)
    return REFUSE_KEY("length",
                      "the ends are %.6g m apart, so the line would start at over twice this. Check it, the "
                      "anchor and the fairlead",
                      distance);
  const double weight = LINE_GRAVITY * line->mass_per_length * line->length;
  const double pretension = line->axial_stiffness * (distance / line->length - 1);
  if (distance > 1.02 * line->length && pretension > 1e4 * weight)
    setting_warn(entry->head.setting, "length",
                 "the ends are %.6g m apart, so the line starts stretched, with a tension of %.3g N", distance,
                 pretension);
  if (entry->bed_level > entry->anchor[2])
    return REFUSE_KEY("bed_level", "this is above the anchor, at z = %.10g. Lower it, or remove it", entry->anchor[2]);
  take_default(&line->drag[ACROSS], 1.2);
  take_default(&line->drag[ALONG], 0.2);
  take_default(&line->added_mass[ACROSS], 1);
  take_default(&line->added_mass[ALONG], 0);
  take_default(&line->friction, 0);
  mooring->line = *line;
  if (line->segments == UNRESOLVED) mooring->line.segments = 1; /* until resolve_mooring_sites() */
  return SPUME_OK;
}

static spume_status add_mooring(simulation_case *setup, mooring_entry *entry) {
  size_t number;
  TRY(case_find_body(setup, entry->head.setting, "body", entry->body, &number));
  const body_spec *body = &setup->bodies[number];
  mooring_spec *mooring = &setup->moorings[setup->mooring_count++];
  *mooring = (mooring_spec){.name = heap_copy_text(entry->head.name),
                            .body = number,
                            .breaking_load = isnan(entry->breaking_load) ? INFINITY : entry->breaking_load};
  vector_between(body->reference, entry->anchor, mooring->anchor);
  if (!isnan(entry->fairlead[0]))
    vector_between(body->reference, entry->fairlead, mooring->arm);
  else if (!body->is_floating)
    return REFUSE_KEY(NULL, "\"%s\" is a moving wall, which has no centre of mass to hold. Add a fairlead",
                      entry->body);
  if (body->is_floating && vector_length(mooring->arm) > 2 * body->floating.radius)
    return REFUSE_KEY("fairlead",
                      "this is %.4g m from the centre of \"%s\", which reaches only %.4g m. Give the point on the "
                      "body, where it starts",
                      vector_length(mooring->arm), body->name, body->floating.radius);
  double along[3];
  vector_between(mooring->arm, mooring->anchor, along);
  const double distance = vector_length(along);
  const bool has_mass = !isnan(entry->line.mass_per_length);
  TRY((has_mass ? resolve_line : resolve_spring)(entry, distance, mooring));
  const double length = has_mass ? mooring->line.length : mooring->rest_length;
  if (length > MOST_SPANS * fmax(distance, fmax(body->floating.radius, setup->geometry.deltap)))
    setting_warn(entry->head.setting, has_mass ? "length" : "rest_length",
                 "this is %.6g m, but the ends are only %.3g m apart, so the line will hardly hold the body. Check "
                 "that it is in m",
                 length, distance);
  return SPUME_OK;
}

static void number_states(simulation_case *setup) {
  for (mooring_spec *mooring = setup->moorings + 1; mooring < setup->moorings + setup->mooring_count; mooring++) {
    mooring->first_value = mooring[-1].first_value + mooring_values(mooring - 1);
    mooring->first_node = mooring[-1].first_node + mooring_nodes(mooring - 1);
  }
}

spume_status resolve_moorings(parsed_case *parsed) {
  simulation_case *setup = &parsed->setup;
  if (parsed->mooring_count == 0) return SPUME_OK;
  setup->moorings = heap_allocate(parsed->mooring_count, sizeof *setup->moorings);
  int with_mass = 0;
  for (mooring_entry *entry = parsed->moorings; entry < parsed->moorings + parsed->mooring_count; entry++) {
    TRY(add_mooring(setup, entry));
    with_mass += !isnan(entry->line.mass_per_length);
    if (with_mass > MAX_LINES_WITH_MASS)
      return REFUSE_KEY(NULL, "a case can have %d lines with mass, and this is one more. Remove some",
                        MAX_LINES_WITH_MASS);
  }
  number_states(setup);
  return SPUME_OK;
}

static spume_status find_site(const simulation_case *setup, const scene_sites *scene, bed_map *map,
                              mooring_entry *entry, mooring_spec *mooring) {
  line_spec *line = &mooring->line;
  double fairlead[3];
  for (int axis = 0; axis < 3; axis++)
    fairlead[axis] = setup->bodies[mooring->body].reference[axis] + mooring->arm[axis];
  line->bed = line_bed_find(map, entry->anchor, fairlead);
  if (!isnan(entry->bed_level)) {
    line->bed.has_walls = false;
    line->bed.level = entry->bed_level - entry->anchor[2];
  }
  line->water = case_water_along(setup, scene, &line->bed);
  if (line->mass_per_length < LEAST_DENSITY * line->water.density * line_area(line))
    return REFUSE_KEY("diameter",
                      "a line of %g kg/m that is %g m thick has a density of %.2g kg/m3, and is lighter than air. Give "
                      "the diameter in m, and mass_per_length in kg/m",
                      line->mass_per_length, line->diameter, line->mass_per_length / line_area(line));
  const double mass = fmax(line->mass_per_length, line->water.density * line_area(line)) * line->length;
  if (line->axial_stiffness < vector_length(setup->model.gravity) * mass / 10)
    return REFUSE_KEY("axial_stiffness",
                      "the line's own weight or buoyancy, %.3g N, would stretch it many times over. Give EA in N, and "
                      "the diameter in m",
                      vector_length(setup->model.gravity) * mass);
  if (entry->line.segments == UNRESOLVED)
    entry->line.segments = line->segments = line_choose_segments(line, map, setup->model.gravity, line->bed.fairlead);
  return SPUME_OK;
}

spume_status resolve_mooring_sites(parsed_case *parsed) {
  simulation_case *setup = &parsed->setup;
  bed_map *map = case_bed_make(setup);
  if (!map) return SPUME_OK;
  scene_sites scene = case_scene_make(setup);
  spume_status status = SPUME_OK;
  for (size_t k = 0; k < setup->mooring_count && status == SPUME_OK; k++)
    if (mooring_has_mass(&setup->moorings[k]))
      status = find_site(setup, &scene, map, &parsed->moorings[k], &setup->moorings[k]);
  scene_sites_release(&scene);
  bed_map_release(map);
  number_states(setup);
  return status;
}
