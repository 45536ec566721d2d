#include "case/sections/body_mass.h"

#include "base/vector.h"
#include "geometry/thin/true_mass.h"

static const double MAX_COLUMNS = 2e7; /* of one shape: a second or two to weigh */

bool body_is_thickened(const simulation_case *setup, size_t first) {
  for (size_t shape = first; shape < setup->geometry.shape_count; shape++)
    if (setup->shape_bodies[shape] == setup->shape_bodies[first] && setup->geometry.shapes[shape].padding) return true;
  return false;
}

/* The particles give the count and the bounds alone, unless the shape is not known as a solid. */
static void add_true_shape(mass_moments *spread, const scene_sites *scene, site_fitter *fitter, chord_finder *finder,
                           uint32_t shape, double weight) {
  const bool is_solid = true_mass_add_shape(spread, finder, shape, weight);
  const double volume = spread->volume;
  mass_moments_add_shape(spread, scene, fitter, shape, is_solid ? 0 : weight);
  if (is_solid) spread->volume = volume;
}

/* Weighs each particle by its density, or by 1 if the body has a mass. A body with a thickened part is weighed as its
 * shapes state it. */
static spume_status spread_body(const parsed_case *parsed, const scene_sites *scene, site_fitter *fitter,
                                chord_finder *finder, size_t first, mass_moments *spread) {
  const bool is_thin = body_is_thickened(&parsed->setup, first);
  const uint32_t *bodies = parsed->setup.shape_bodies;
  const double usual = isnan(parsed->shapes[first].floating.density) ? 1 : parsed->shapes[first].floating.density;
  *spread = mass_moments_about(&scene->shapes[first].bounds);
  for (size_t shape = first; shape < scene->shape_count; shape++) {
    if (bodies[shape] != bodies[first]) continue;
    const shape_entry *entry = &parsed->shapes[shape];
    const double columns = site_box_columns(&scene->shapes[shape].bounds), before = spread->count;
    if (columns > MAX_COLUMNS)
      return REFUSE_KEY(NULL,
                        "seen from above, this covers %.3g particles, and a floating shape may cover %g. Check its "
                        "units, or raise deltap",
                        columns, MAX_COLUMNS);
    const double weight = isnan(entry->floating.density) ? usual : entry->floating.density, volume = spread->volume;
    if (is_thin)
      add_true_shape(spread, scene, fitter, finder, (uint32_t)shape, weight);
    else
      mass_moments_add_shape(spread, scene, fitter, (uint32_t)shape, weight);
    if (spread->count == before && (spread->volume == volume || spread->count == 0))
      return REFUSE_KEY(NULL,
                        "this floating shape has no particles: it falls between the lattice sites at deltap = %g m, or "
                        "later shapes take "
                        "all its space. Lower deltap, or move it",
                        scene->shapes[shape].geometry->deltap);
  }
  return SPUME_OK;
}

/* About the particles' own centre. A 2D body only pitches, so it gets that moment about every axis. */
static inertia_tensor inertia_of(const mass_moments *spread, double mass, const scene_geometry *geometry) {
  inertia_tensor inertia = {0};
  for (int a = 0; a < 3; a++)
    for (int b = 0; b < 3; b++) {
      const double central = (spread->second[a][b] - spread->first[a] * spread->first[b] / spread->mass) / spread->mass;
      const double moment = mass * central * geometry->deltap * geometry->deltap;
      if (geometry->dimensions == 3) inertia.at[a][b] -= moment;
      for (int c = 0; c < 3 && a == b && (a != 1 || geometry->dimensions == 3); c++) inertia.at[c][c] += moment;
    }
  return inertia;
}

static spume_status place_center(const shape_entry *entry, const scene_geometry *geometry, const mass_moments *spread,
                                 body_spec *body) {
  const double deltap = geometry->deltap, *typed = entry->floating.center;
  for (int axis = 0; axis < 3; axis += geometry->dimensions == 2 ? 2 : 1) {
    const double origin = lattice_to_metres(geometry, axis, spread->origin[axis]);
    const double min = origin + spread->min[axis] * deltap, max = origin + spread->max[axis] * deltap;
    const double center = isnan(typed[0]) ? origin + spread->first[axis] / spread->mass * deltap : typed[axis];
    if (center < min - deltap || center > max + deltap)
      return REFUSE_KEY("center_of_mass",
                        "%c is %.10g, outside the body, which spans %.10g to %.10g. Give the point where it starts, "
                        "after any scale, rotate and translate",
                        'x' + axis, center, min, max);
    body->reference[axis] = center;
    body->floating.min[axis] = min - center;
    body->floating.max[axis] = max - center;
  }
  return SPUME_OK;
}

static spume_status take_inertia(const shape_entry *entry, const scene_geometry *geometry, floating_spec *body) {
  const floating_entry *typed = &entry->floating;
  const bool has_products = !isnan(typed->products[0]), is_2d = geometry->dimensions == 2;
  if (has_products && (is_2d || isnan(typed->inertia[0])))
    return REFUSE_KEY("inertia_products", "this has no effect %s. Remove it", is_2d ? "in 2D" : "without inertia");
  if (isnan(typed->inertia[0])) return SPUME_OK;
  const double greatest = body->mass * pow(body->radius + geometry->deltap, 2);
  for (int axis = 0; axis < 3; axis++) {
    const int next = (axis + 1) % 3, last = (axis + 2) % 3;
    body->inertia.at[axis][axis] = typed->inertia[is_2d ? 1 : axis];
    body->inertia.at[next][last] = body->inertia.at[last][next] = has_products ? typed->products[axis] : 0;
    if (body->inertia.at[axis][axis] > greatest)
      return REFUSE_KEY("inertia",
                        "%g is more than the %.4g kg m2 that the body would have with all its mass at its farthest "
                        "corner. Check the units, and give it about the centre of mass",
                        body->inertia.at[axis][axis], greatest);
  }
  if (inertia_is_possible(&body->inertia)) return SPUME_OK;
  return REFUSE_KEY("inertia", "no body has this inertia: each principal moment must be positive, and at most the sum "
                               "of the other two. Correct it");
}

static void find_corner(const floating_spec *body, int corner, double arm[3]) {
  for (int axis = 0; axis < 3; axis++) arm[axis] = corner >> axis & 1 ? body->max[axis] : body->min[axis];
}

static spume_status weigh(parsed_case *parsed, const scene_sites *scene, site_fitter *fitter, chord_finder *finder,
                          size_t shape) {
  const shape_entry *entry = parsed->shapes + shape;
  const scene_geometry *geometry = &parsed->setup.geometry;
  body_spec *body = &parsed->setup.bodies[parsed->setup.shape_bodies[shape]];
  floating_spec *spec = &body->floating;
  mass_moments spread;
  TRY(spread_body(parsed, scene, fitter, finder, shape, &spread));
  spec->particle_count = spread.count;
  spec->volume = spread.volume * pow(geometry->deltap, geometry->dimensions);
  spec->mass =
      isnan(entry->floating.mass) ? spread.mass * pow(geometry->deltap, geometry->dimensions) : entry->floating.mass;
  spec->inertia = inertia_of(&spread, spec->mass, geometry);
  TRY(place_center(entry, geometry, &spread, body));
  double arm[3];
  for (int corner = 0; corner < 8; corner++) {
    find_corner(spec, corner, arm);
    spec->radius = fmax(spec->radius, vector_length(arm));
  }
  return take_inertia(entry, geometry, spec);
}

spume_status resolve_masses(parsed_case *parsed) {
  scene_sites scene = scene_sites_make(&parsed->setup.geometry);
  site_fitter *fitter = fitter_make(&scene);
  chord_finder finder = chord_finder_make(&parsed->setup.geometry, parsed->setup.shape_bodies);
  spume_status status = SPUME_OK;
  for (size_t shape = 0; shape < parsed->shape_count && status == SPUME_OK; shape++)
    if (shape_entry_starts_body(&parsed->shapes[shape])) status = weigh(parsed, &scene, fitter, &finder, shape);
  chord_finder_release(&finder);
  fitter_release(fitter);
  scene_sites_release(&scene);
  return status;
}
