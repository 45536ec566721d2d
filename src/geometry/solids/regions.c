#include "geometry/solids/regions.h"

#include "geometry/mesh/lattice_mesh.h"
#include "geometry/shapes/cloud.h"
#include "geometry/solids/cubes.h"
#include "geometry/solids/facets.h"
#include "geometry/solids/ground.h"
#include "geometry/solids/where.h"

vec lattice_point(const scene_geometry *geometry, const double metres[3]) {
  vec point;
  for (int a = 0; a < 3; a++) point.at[a] = lattice_coordinate(geometry, a, metres[a]);
  return point;
}

static double half_cube(const shape_spec *shape) { return fmax(shape->cloud->spacing, 1) / 2; }

extent shape_extent(const scene_geometry *geometry, const shape_spec *shape) {
  double min[3], max[3];
  shape_bounds(geometry, shape, min, max);
  extent bounds = {lattice_point(geometry, min), lattice_point(geometry, max)};
  if (shape->cloud) bounds = extent_grown(bounds, half_cube(shape));
  if (geometry->dimensions == 2) bounds.low.at[1] = bounds.high.at[1] = 0;
  return bounds;
}

static solid_form *add_form(solid_region *region, const solid_form *form) {
  region->forms[region->count] = *form;
  return &region->forms[region->count++];
}

static solid_form blank_form(const scene_geometry *geometry, const shape_spec *shape, form_kind kind) {
  return (solid_form){
      kind, 1, geometry->dimensions == 2, false, geometry, shape, .axes = {vec_axis(0), vec_axis(1), vec_axis(2)}};
}

static void set_sides(solid_form *box, const extent *sides) {
  for (int a = 0; a < 3; a++) box->low[a] = sides->low.at[a], box->high[a] = sides->high.at[a];
  if (box->is_2d) box->low[1] = -INFINITY, box->high[1] = INFINITY;
}

static solid_form *add_limits(solid_region *region, const solid_form *like, const extent *limits) {
  solid_form box = blank_form(like->geometry, like->spec, FORM_BOX);
  set_sides(&box, limits);
  return add_form(region, &box);
}

static solid_form box_form(const scene_geometry *geometry, const shape_spec *shape) {
  solid_form box = blank_form(geometry, shape, FORM_BOX);
  box.center = vec_mix(lattice_point(geometry, shape->min), lattice_point(geometry, shape->max), 0.5);
  const vec half = vec_scaled(vec_minus(vec_of(shape->max), vec_of(shape->min)), 0.5 / geometry->deltap);
  set_sides(&box, &(extent){vec_scaled(half, -1), half});
  for (int n = 0; n < 9 && shape->is_rotated; n++) box.axes[n / 3].at[n % 3] = shape->rotation[n % 3][n / 3];
  return box;
}

static solid_form analytic_form(const scene_geometry *geometry, const shape_spec *shape) {
  if (shape_is_box_or_tank(shape)) return box_form(geometry, shape);
  static const form_kind KINDS[] = {[SHAPE_SPHERE] = FORM_BALL,
                                    [SHAPE_CYLINDER] = FORM_CONE,
                                    [SHAPE_CONE] = FORM_CONE,
                                    [SHAPE_TORUS] = FORM_TORUS,
                                    [SHAPE_PLANE] = FORM_HALF_SPACE};
  solid_form form = blank_form(geometry, shape, KINDS[shape->kind]);
  const bool is_cone = form.kind == FORM_CONE;
  form.center = lattice_point(geometry, is_cone ? shape->base : shape->center);
  form.axes[0] = is_cone ? vec_minus(vec_of(shape->top), vec_of(shape->base)) : vec_of(shape->axis);
  const double length = vector_normalize(form.axes[0].at);
  form.radius = shape->radius / geometry->deltap, form.tube = shape->tube_radius / geometry->deltap;
  if (is_cone) form.high[0] = length / geometry->deltap;
  if (shape->kind == SHAPE_CONE) form.taper = (shape->top_radius - shape->radius) / length;
  if (shape->kind == SHAPE_PLANE) form.low[0] = -INFINITY;
  return form;
}

static solid_form base_form(const scene_geometry *geometry, const shape_spec *shape) {
  if (shape->kind <= SHAPE_PLANE) return analytic_form(geometry, shape);
  if (shape->kind == SHAPE_LAKE) return box_form(geometry, shape);
  solid_form form = blank_form(geometry, shape, shape->terrain ? FORM_GROUND : shape->mesh ? FORM_MESH : FORM_CUBES);
  if (form.kind == FORM_GROUND) ground_place(&form);
  if (shape->mesh && shape->mesh->form == MESH_SHEET) form.kind = FORM_SHEET, form.radius = shape->mesh->depth;
  if (form.kind == FORM_CUBES) {
    form.radius = half_cube(shape);
    const extent sides = extent_grown((extent){0}, form.radius);
    set_sides(&form, &sides);
  }
  return form;
}

/* Of an analytic form or a sheet, with its surface moved outwards. */
static solid_form grown(solid_form form, double by) {
  for (int a = 0; a < 3; a++) form.low[a] -= by, form.high[a] += by;
  *(form.kind == FORM_TORUS ? &form.tube : &form.radius) += by * sqrt(1 + form.taper * form.taper);
  return form;
}

static void add_near_mesh(solid_region *region, solid_form form) {
  form.kind = FORM_SHEET, form.radius = form.geometry->wall_layers, form.is_unedged = true;
  add_form(region, &form);
}

static void add_tank(solid_region *region, const solid_form *box) {
  solid_form *outer = add_form(region, box), *inner = add_form(region, box);
  const shape_spec *shape = box->spec;
  inner->sign = -1;
  for (int a = 0; a < 3; a++) {
    *(shape->open[a][0] ? &inner->low[a] : &outer->low[a]) -= box->geometry->wall_layers;
    *(shape->open[a][1] ? &inner->high[a] : &outer->high[a]) += box->geometry->wall_layers;
  }
}

static void add_layers_outside(solid_region *region, const solid_form *base) {
  const solid_form outer = grown(*base, base->geometry->wall_layers);
  add_limits(region, base, &region->bounds);
  if (base->kind != FORM_MESH) add_form(region, &outer);
  add_form(region, base)->sign = -1;
  if (base->kind == FORM_MESH) add_near_mesh(region, *base);
}

static void add_shape(solid_region *region, const solid_form *base, bool is_hollow) {
  const shape_spec *shape = base->spec;
  if (shape->kind == SHAPE_PLANE || shape->kind == SHAPE_TERRAIN) {
    extent limits = region->bounds;
    limits.high.at[2] += shape->kind == SHAPE_TERRAIN; /* clear of the top that the ground has already */
    add_limits(region, base, &limits);
  }
  add_form(region, base);
  if (base->kind == FORM_MESH && (is_hollow || shape->mesh->form == MESH_BACKING)) {
    add_near_mesh(region, *base);
  } else if (is_hollow && base->kind <= FORM_TORUS) {
    const solid_form core = grown(*base, -base->geometry->wall_layers);
    add_form(region, &core)->sign = -1;
  }
}

static void cut_to_window(solid_region *region, const extent *window) {
  extent limits = extent_grown(region->bounds, 1);
  bool is_cut = false;
  for (int a = 0; a < 3; a++) {
    if (region->bounds.low.at[a] < window->low.at[a] - PROBE)
      is_cut = true, region->bounds.low.at[a] = limits.low.at[a] = window->low.at[a];
    if (region->bounds.high.at[a] > window->high.at[a] + PROBE)
      is_cut = true, region->bounds.high.at[a] = limits.high.at[a] = window->high.at[a];
  }
  if (is_cut) add_limits(region, region->forms, &limits)->is_unedged = true;
}

void region_make(solid_region *region, const scene_geometry *geometry, const shape_spec *shape, bool is_hollow,
                 const extent *window) {
  *region = (solid_region){.bounds = shape_extent(geometry, shape)};
  const solid_form base = base_form(geometry, shape);
  if (shape->kind == SHAPE_TANK)
    add_tank(region, &base);
  else if (shape->fill == FILL_OUTSIDE)
    add_layers_outside(region, &base);
  else
    add_shape(region, &base, is_hollow);
  if (shape->where) {
    const solid_form cut = blank_form(geometry, shape, FORM_WHERE);
    where_find_borders(add_form(region, &cut), &region->bounds);
  }
  cut_to_window(region, window);
  region->bounds = extent_grown(region->bounds, PROBE);
}

void region_release(solid_region *region) {
  for (int f = 0; f < region->count; f++) where_release(&region->forms[f]);
}

static zone_side form_side(const solid_form *form, const zone *area) {
  switch (form->kind) {
  case FORM_MESH:
  case FORM_SHEET: return facets_side(form, area);
  case FORM_GROUND: return ground_side(form, area);
  case FORM_CUBES: return cubes_side(form, area);
  case FORM_WHERE: return where_side(form, area);
  default: return analytic_side(form, area);
  }
}

/* Whatever its sign. */
static bool form_holds(const solid_form *form, vec at) {
  const zone point = zone_around(at, TIE);
  switch (form->kind) {
  case FORM_MESH:
  case FORM_SHEET: return facets_hold(form, at);
  case FORM_GROUND: return ground_holds(form, at);
  case FORM_WHERE: return where_holds(form, at);
  default: return form_side(form, &point) != OUTSIDE;
  }
}

static void form_add_faces(const solid_form *form, const zone *area, face_list *list) {
  switch (form->kind) {
  case FORM_MESH:
  case FORM_SHEET: facets_add_faces(form, area, list); break;
  case FORM_GROUND: ground_add_faces(form, area, list); break;
  case FORM_CUBES: cubes_add_faces(form, area, list); break;
  case FORM_WHERE: where_add_faces(form, area, list); break;
  default: analytic_add_faces(form, area, list);
  }
}

void region_add_faces(const solid_region *region, const zone *area, face_list *list) {
  for (int f = 0; f < region->count; f++) form_add_faces(&region->forms[f], area, list);
}

bool region_holds(const solid_region *region, vec at) {
  if (!extent_holds(&region->bounds, at)) return false;
  for (int f = 0; f < region->count; f++)
    if (form_holds(&region->forms[f], at) != (region->forms[f].sign > 0)) return false;
  return true;
}

zone_side region_side(const solid_region *region, const zone *area) {
  const extent box = zone_extent(area);
  if (!extents_meet(&region->bounds, &box)) return OUTSIDE;
  zone_side side = INSIDE;
  for (int f = 0; f < region->count && side != OUTSIDE; f++) {
    const zone_side own = region->forms[f].sign * form_side(&region->forms[f], area);
    side = MAX(side, own);
  }
  return side;
}
