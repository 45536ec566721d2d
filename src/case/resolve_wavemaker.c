#include "case/resolve_motion.h"
#include "geometry/lattice/walk.h"

#include <string.h>

static const double RAMP_PERIODS = 2, BREAKING_SOLITARY = 0.78;

/* The water beside one face of a paddle. */
typedef struct {
  const shape_spec *shapes;
  double face;
  int64_t wet, surface; /* the number of fluid sites in a column, and the site above them */
} paddle_side;

static void sound_column(void *context, const column_patch *patch) {
  paddle_side *side = context;
  for (const site_span *span = patch->spans; span < patch->spans + patch->span_count; span++) {
    if (side->shapes[span->shape].role != ROLE_FLUID) continue;
    side->wet += span->end - span->first;
    side->surface = span->end;
  }
}

static paddle_side sound_side(const moving_wall *wall, const scene_sites *scene, int direction) {
  const scene_geometry *geometry = &wall->setup->geometry;
  const int axis = direction / 2, is_high = direction % 2;
  double bounds[2][3];
  shape_bounds(geometry, wall->shape, bounds[0], bounds[1]);
  paddle_side side = {.shapes = geometry->shapes, .face = bounds[is_high][axis]};
  site_box column = scene->bounds;
  for (int a = 0; a < geometry->dimensions - 1; a++) {
    column.first[a] = a == axis ? site_at_or_past(geometry, a, side.face) + (is_high ? 1 : -2)
                                : site_at_or_past(geometry, a, wall->body->reference[a] - geometry->deltap / 2);
    column.end[a] = column.first[a] + 1;
  }
  scene_sites_visit(scene, &column, sound_column, &side);
  return side;
}

static spume_status find_water(const moving_wall *wall, paddle_side *found) {
  const scene_geometry *geometry = &wall->setup->geometry;
  const int typed = wall->entry->direction, sides = 2 * (geometry->dimensions - 1);
  if (typed >= sides) return REFUSE_MOTION("direction", "a 2D case has no y axis. Give \"x+\" or \"x-\"");
  scene_sites scene = scene_sites_make(geometry);
  int wet_sides = 0;
  for (int direction = 0; direction < sides; direction++) {
    const paddle_side side = sound_side(wall, &scene, direction);
    if (side.wet == 0 || (typed != UNDECIDED && typed != direction)) continue;
    *found = side;
    wall->entry->direction = direction;
    wet_sides++;
  }
  scene_sites_release(&scene);
  if (wet_sides == 1) return SPUME_OK;
  if (wet_sides > 1)
    return REFUSE_MOTION(
        NULL, "the paddle has water on more than one side. Say where the waves go, as in direction = \"x+\";");
  return REFUSE_MOTION("direction",
                       "no water lies against %s. A paddle is a plate at one end of the water, and faces along x or y",
                       typed == UNDECIDED ? "a side of this shape" : "that side of the paddle");
}

static spume_status check_height(const moving_wall *wall, const wavemaker *maker) {
  if (maker->height == 0 && !maker->absorbs)
    return REFUSE_MOTION(
        "height", "a paddle that makes no wave and absorbs none does nothing. Give a height, or remove the motion");
  const still_water *water = &maker->water;
  const double highest = maker->kind == WAVE_SOLITARY
                             ? BREAKING_SOLITARY * water->depth
                             : wave_breaking_height(water, wave_number(water, wavemaker_frequency(maker)));
  if (maker->height <= highest) return SPUME_OK;
  return REFUSE_MOTION("height",
                       "a wave of %g m would break at the paddle: in %g m of water the limit is %.3g m%s. Lower it",
                       maker->height, water->depth, highest, maker->kind == WAVE_SOLITARY ? "" : " at this period");
}

static spume_status resolve_wave(const moving_wall *wall) {
  motion_entry *entry = wall->entry;
  wavemaker *maker = &entry->maker;
  const bool is_flap = entry->type == MOTION_FLAP;
  if (maker->kind == WAVE_SOLITARY && is_flap)
    return REFUSE_MOTION("wave", "a flap cannot make a solitary wave. Use type = \"piston\"");
  if (maker->kind == WAVE_SOLITARY && maker->absorbs)
    return REFUSE_MOTION("absorption", "this is tuned to a period, which a solitary wave does not have. Remove it");
  if (maker->order == 2 && is_flap) return REFUSE_MOTION("order", "a flap has only the first order. Remove this key");
  if (maker->order == UNDECIDED) maker->order = is_flap ? 1 : 2;
  /* fmin() passes over an end that is absent. */
  if (isnan(entry->ramp)) entry->ramp = fmin(RAMP_PERIODS * maker->period, (entry->end - entry->start) / 2);
  return check_height(wall, maker);
}

static spume_status place_flap(const moving_wall *wall, const paddle_side *side, double sign) {
  motion_entry *entry = wall->entry;
  wavemaker *maker = &entry->maker;
  const int axis = entry->direction / 2;
  if (isnan(entry->hinge)) entry->hinge = maker->level - maker->water.depth;
  maker->draft = maker->level - entry->hinge;
  if (maker->draft < wall->setup->model.deltap)
    return REFUSE_MOTION("hinge", "z = %g is not under the still level, %g. Lower it", entry->hinge, maker->level);
  wall->body->reference[axis] = side->face;
  wall->body->reference[2] = entry->hinge;
  wall->body->motion.axis[!axis] = axis == 0 ? sign : -sign;
  wall->body->motion.sizes[DOF_ANGLE] = 1;
  return SPUME_OK;
}

static void place_piston(const moving_wall *wall, const paddle_side *side, double sign) {
  wavemaker *maker = &wall->entry->maker;
  body_spec *body = wall->body;
  const int axis = wall->entry->direction / 2;
  body->motion.sizes[axis] = sign;
  body->has_level_gauge = maker->absorbs;
  if (!maker->absorbs) return;
  maker->gauge_distance = model_support(&wall->setup->model);
  memcpy(body->level_gauge, body->reference, sizeof body->level_gauge);
  body->level_gauge[axis] = side->face + sign * maker->gauge_distance;
  body->level_gauge[2] = maker->level + maker->water.depth;
  body->motion.absorber = absorber_design(maker);
}

spume_status resolve_wavemaker(const moving_wall *wall) {
  const scene_geometry *geometry = &wall->setup->geometry;
  const double *gravity = wall->setup->model.gravity;
  wavemaker *maker = &wall->entry->maker;
  if (!(gravity[2] < 0))
    return REFUSE_MOTION("type", "a wavemaker needs gravity that points down z. Use \"sinusoidal\" or \"table\"");
  paddle_side side = {0};
  TRY(find_water(wall, &side));
  const double sounded = (double)side.wet * geometry->deltap;
  if (isnan(maker->water.depth)) maker->water.depth = sounded;
  if (fabs(maker->water.depth - sounded) > fmax(0.25 * sounded, geometry->deltap))
    return REFUSE_MOTION("depth",
                         "%g m is far from the depth at the paddle, %g m. Correct it, or remove it to use that",
                         maker->water.depth, sounded);
  maker->water.gravity = -gravity[2];
  maker->level = geometry->origin[2] + (double)side.surface * geometry->deltap;
  TRY(resolve_wave(wall));
  const double sign = wall->entry->direction % 2 ? 1 : -1;
  if (wall->entry->type == MOTION_FLAP)
    TRY(place_flap(wall, &side, sign));
  else
    place_piston(wall, &side, sign);
  wall->body->motion.maker = *maker;
  wavemaker_prepare(&wall->body->motion.maker);
  return SPUME_OK;
}
