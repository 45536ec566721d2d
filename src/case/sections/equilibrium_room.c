#include "case/sections/equilibrium_room.h"

#include "case/sections/shape_hints.h"

#include <string.h>

#define REFUSE(...) REFUSE_KEY("equilibrium", __VA_ARGS__)

/* Of the body's shapes before any is cut, since what a void leaves may end just where the void begins. */
static bool meets_bounds(const simulation_case *setup, uint32_t body, size_t hollow) {
  const scene_geometry *geometry = &setup->geometry;
  double low[3], high[3], min[3], max[3];
  bounds_clear(low, high);
  for (size_t s = 0; s < geometry->shape_count; s++) {
    if (setup->shape_bodies[s] != body) continue;
    shape_bounds(geometry, &geometry->shapes[s], min, max);
    bounds_add(low, high, min);
    bounds_add(low, high, max);
  }
  shape_nominal_bounds(&geometry->shapes[hollow], geometry->dimensions, min, max);
  for (int axis = 0; axis < 3; axis += geometry->dimensions == 2 ? 2 : 1)
    if (min[axis] >= high[axis] || max[axis] <= low[axis]) return false;
  return true;
}

/* The first wall that the void cuts, of this body or else of any other solid. The void itself if there is none. */
static size_t first_cut(const simulation_case *setup, const solid_scene *solids, shape_places places, size_t hollow,
                        uint32_t body, bool of_body) {
  for (size_t s = 0; s < hollow; s++)
    if (setup->geometry.shapes[s].role == ROLE_WALL && (setup->shape_bodies[s] == body) == of_body &&
        shapes_overlap(solids, places, hollow, s))
      return s;
  return hollow;
}

/* A void that cuts nothing may still be a hold, as in a floating tank. It goes with the last body around it. */
static spume_status claim_voids(const parsed_case *trial, const solid_scene *solids, size_t first, uint32_t *carriers) {
  const simulation_case *setup = &trial->setup;
  const shape_entry *entry = &trial->shapes[first];
  const shape_places drawn = {carriers, NULL};
  const uint32_t body = carriers[first];
  for (size_t s = first; s < trial->shape_count; s++) {
    if (setup->geometry.shapes[s].role != ROLE_VOID || !meets_bounds(setup, body, s)) continue;
    const size_t other = first_cut(setup, solids, drawn, s, body, false);
    if (other == s)
      carriers[s] = body;
    else if (first_cut(setup, solids, drawn, s, body, true) != s)
      return REFUSE("the void, %s, would move with this body, but it also cuts %s. Give each a void of its own",
                    shape_label(&setup->geometry, s).text, shape_label(&setup->geometry, other).text);
  }
  return SPUME_OK;
}

spume_status equilibrium_find_carriers(const parsed_case *trial, const solid_scene *solids, uint32_t *carriers) {
  memcpy(carriers, trial->setup.shape_bodies, trial->shape_count * sizeof *carriers);
  for (size_t s = 0; s < trial->shape_count; s++)
    if (trial->shapes[s].floating.seeks_equilibrium) TRY(claim_voids(trial, solids, s, carriers));
  return SPUME_OK;
}

static bool are_joined(const simulation_case *setup, uint32_t body, uint32_t other) {
  for (const joint_spec *joint = setup->joints; joint < setup->joints + setup->joint_count; joint++)
    if ((joint->body == body && joint->other == other) || (joint->body == other && joint->other == body))
      return other != FIXED_SOLID;
  return false;
}

/* `own` moves with the body, and `other` does not. */
static spume_status check_pair(const simulation_case *setup, const shape_entry *entry, const solid_scene *solids,
                               shape_places places, size_t own, size_t other) {
  const scene_geometry *geometry = &setup->geometry;
  const shape_role role = geometry->shapes[own].role, other_role = geometry->shapes[other].role;
  const uint32_t body = places.carriers[own];
  if (role == ROLE_WALL && other_role == ROLE_WALL) {
    if (are_joined(setup, body, places.carriers[other]) || !shapes_overlap(solids, places, own, other)) return SPUME_OK;
    return REFUSE("this body would be aground: where it floats, it overlaps %s. Give it more water or more room, or "
                  "remove this key and place it yourself",
                  shape_label(geometry, other).text);
  }
  const size_t wall = MIN(own, other), hollow = MAX(own, other);
  if (geometry->shapes[wall].role != ROLE_WALL || geometry->shapes[hollow].role != ROLE_VOID ||
      !shapes_overlap(solids, places, own, other))
    return SPUME_OK;
  return REFUSE("where this body floats, the void, %s, would cut %s. Make the void smaller, or list it before that",
                shape_label(geometry, hollow).text, shape_label(geometry, wall).text);
}

spume_status equilibrium_check_room(const parsed_case *trial, const solid_scene *solids, shape_places places,
                                    size_t first) {
  const uint32_t body = places.carriers[first];
  for (size_t own = first; own < trial->shape_count; own++)
    for (size_t other = 0; other < trial->shape_count && places.carriers[own] == body; other++)
      if (places.carriers[other] != body)
        TRY(check_pair(&trial->setup, &trial->shapes[first], solids, places, own, other));
  return SPUME_OK;
}
