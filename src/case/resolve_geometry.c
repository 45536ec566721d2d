#include "base/heap.h"
#include "base/vector.h"
#include "case/resolve.h"
#include "case/shape_files.h"
#include "case/warning.h"

#include <stdlib.h>

static bool is_given(const double vector[3]) { return !isnan(vector[0]); }

static bool has_both_corners(const shape_entry *entry) {
  return is_given(entry->shape.min) && is_given(entry->shape.max);
}

static spume_status check_sizes(const case_document *document, const shape_entry *entry, int dimensions) {
  const shape_spec *shape = &entry->shape;
  const bool has_corners = shape_is_box_or_tank(shape) || shape->kind == SHAPE_PLANE;
  const int axes = has_corners ? 3 : shape->kind == SHAPE_TERRAIN || shape->kind == SHAPE_LAKE ? 2 : 0;
  for (int axis = 0; axis < axes && has_both_corners(entry); axis += dimensions == 2 ? 2 : 1)
    if (shape->max[axis] <= shape->min[axis])
      return REFUSE_KEY("max", "%c is %.10g, and must be greater than that of min, %.10g", 'x' + axis, shape->max[axis],
                        shape->min[axis]);
  double along[3];
  vector_between(shape->base, shape->top, along);
  if ((shape->kind == SHAPE_CYLINDER || shape->kind == SHAPE_CONE) && vector_length(along) == 0)
    return REFUSE_KEY("top", "this is the same point as base. Give the two ends of the axis");
  if ((shape->kind == SHAPE_TORUS || shape->kind == SHAPE_PLANE) && vector_length(shape->axis) == 0)
    return REFUSE_KEY(shape->kind == SHAPE_TORUS ? "axis" : "normal",
                      "this has no direction. Give a vector that is not zero");
  if (shape->kind == SHAPE_TORUS && shape->tube_radius > shape->radius)
    return REFUSE_KEY("tube_radius",
                      "this is more than radius, %.10g, which reaches the middle of the tube. Make it less",
                      shape->radius);
  return SPUME_OK;
}

static spume_status check_keys(const case_document *document, const shape_entry *entry) {
  const shape_kind kind = entry->shape.kind;
  const shape_role role = entry->shape.role;
  if (kind == SHAPE_TANK && role == ROLE_FLUID)
    return REFUSE_KEY("shape", "a tank is only the layers around a box, so it cannot be fluid. Use \"box\"");
  if (kind == SHAPE_TERRAIN && role != ROLE_WALL)
    return REFUSE_KEY("role", "a terrain is always a wall. For water over it, add a shape = \"lake\"");
  if (kind == SHAPE_PLANE && role == ROLE_FLOATING)
    return REFUSE_KEY("shape", "a plane has no end, so it cannot float. Use \"box\"");
  if (kind == SHAPE_LAKE && role != ROLE_FLUID) return REFUSE_KEY("role", "a lake is always fluid. Use \"fluid\"");
  const bool has_layers = kind == SHAPE_TANK || kind == SHAPE_PLANE || kind == SHAPE_TERRAIN || kind == SHAPE_PARTICLES;
  if ((has_layers || (kind == SHAPE_MESH && !isnan(entry->thickness))) &&
      config_setting_get_member(entry->head.setting, "fill"))
    return REFUSE_KEY("fill", "this shape is not a solid, and has its own layers. Remove the key");
  if (kind != SHAPE_LAKE && is_given(entry->pivot) && !is_given(entry->rotate))
    return REFUSE_KEY("pivot", "this has no effect without rotate. Add that, or remove it");
  return SPUME_OK;
}

static shape_transform transform_of(const shape_entry *entry, int dimensions) {
  const double none[3] = {0}, *angles = is_given(entry->rotate) ? entry->rotate : none;
  const double in_section[3] = {0, -angles[1], 0}; /* anticlockwise with x to the right and z up */
  return transform_make(isnan(entry->scale) ? 1 : entry->scale, dimensions == 2 ? in_section : angles,
                        is_given(entry->pivot) ? entry->pivot : none,
                        is_given(entry->translate) ? entry->translate : none);
}

static spume_status place_shape(const case_document *document, shape_entry *entry, const physics_model *model,
                                scene_geometry *geometry, shape_source *source) {
  const shape_kind kind = entry->shape.kind;
  TRY(check_keys(document, entry));
  if (kind != SHAPE_LAKE) source->transform = transform_of(entry, geometry->dimensions);
  /* Where it is exact, the resolved text states the shape as it lies. */
  const bool folds = kind <= SHAPE_PLANE && !is_given(entry->rotate);
  if (folds) {
    transform_shape(&source->transform, &entry->shape);
    entry->scale = entry->translate[0] = NAN;
  }
  TRY(check_sizes(document, entry, geometry->dimensions));
  shape_spec *shape = &geometry->shapes[geometry->shape_count++];
  *shape = entry->shape;
  if (shape->role == ROLE_INLET) shape->role = ROLE_FLUID;
  shape->floats = shape->role == ROLE_FLOATING;
  if (shape->floats) shape->role = ROLE_WALL;
  shape->name = heap_copy_text(entry->head.name);
  shape->where = resolve_formula(model, entry->where);
  if (kind <= SHAPE_PLANE && !folds) transform_shape(&source->transform, shape);
  return entry->file.path ? shape_file_read(document, entry, geometry, source, shape) : SPUME_OK;
}

typedef struct {
  double min[3], max[3];
} metre_box;

/* Of the shapes that have bounds of their own. */
static metre_box bound_others(const case_draft *draft, bool with_layers) {
  const scene_geometry *geometry = &draft->setup.geometry;
  const shape_entry *entries = draft->shapes.entries;
  metre_box box;
  bounds_clear(box.min, box.max);
  for (size_t index = 0; index < geometry->shape_count; index++) {
    const shape_spec *shape = &geometry->shapes[index];
    if (shape->role == ROLE_VOID || shape->kind == SHAPE_LAKE) continue;
    if (shape->kind == SHAPE_PLANE && !has_both_corners(&entries[index])) continue;
    double low[3], high[3];
    shape_nominal_bounds(shape, geometry->dimensions, low, high);
    if (with_layers) shape_bounds(geometry, shape, low, high);
    bounds_add(box.min, box.max, low);
    bounds_add(box.min, box.max, high);
  }
  return box;
}

static spume_status bound_plane(const case_document *document, const case_draft *draft, const shape_entry *entry,
                                const metre_box *others, shape_spec *plane) {
  const double *min = others->min, *max = others->max;
  for (int axis = 0; axis < 3; axis += draft->setup.model.dimensions == 2 ? 2 : 1) {
    plane->open[axis][0] = is_given(entry->shape.min), plane->open[axis][1] = is_given(entry->shape.max);
    if (!plane->open[axis][0]) plane->min[axis] = min[axis];
    if (!plane->open[axis][1]) plane->max[axis] = max[axis];
    if (!(plane->min[axis] < plane->max[axis]))
      return REFUSE_KEY(NULL,
                        "a plane has no end, and the other shapes give it no bounds along %c. Give it both min and max",
                        'x' + axis);
  }
  return SPUME_OK;
}

/* A void must clear the layers of the others too, and a plane's depend on its sides. */
static spume_status bound_planes(const case_document *document, const case_draft *draft) {
  const shape_entry *entries = draft->shapes.entries;
  const metre_box nominal = bound_others(draft, false);
  metre_box layered = nominal;
  bool has_layered = false;
  for (size_t s = 0; s < draft->shapes.count; s++) {
    shape_spec *shape = &draft->setup.geometry.shapes[s];
    if (shape->kind != SHAPE_PLANE) continue;
    const bool needs_layers = shape->role == ROLE_VOID && !has_both_corners(&entries[s]);
    if (needs_layers && !has_layered) layered = bound_others(draft, true);
    TRY(bound_plane(document, draft, &entries[s], needs_layers ? &layered : &nominal, shape));
    has_layered = needs_layers || (has_layered && (shape->role != ROLE_WALL || !has_both_corners(&entries[s])));
  }
  return SPUME_OK;
}

static spume_status lay_shapes(const case_document *document, case_draft *draft, shape_source *sources) {
  scene_geometry *geometry = &draft->setup.geometry;
  shape_entry *entries = draft->shapes.entries;
  const size_t count = draft->shapes.count;
  for (size_t s = 0; s < count; s++)
    TRY(place_shape(document, &entries[s], &draft->setup.model, geometry, &sources[s]));
  TRY(bound_planes(document, draft));
  TRY(resolve_lake_bounds(document, draft));
  double max[3];
  shape_nominal_bounds(&geometry->shapes[0], geometry->dimensions, geometry->origin, max);
  for (size_t s = 0; s < count; s++)
    if (entries[s].file.path) TRY(shape_file_lay(document, &entries[s], geometry, &sources[s], &geometry->shapes[s]));
  for (size_t s = 0; s < count; s++)
    if (!isnan(entries[s].scale))
      case_warn_of_scale(document, &draft->setup, entries[s].head.setting, "scale", entries[s].scale, sources[s].units,
                         3);
  return SPUME_OK;
}

spume_status resolve_geometry(const case_document *document, case_draft *draft) {
  const physics_model *model = &draft->setup.model;
  draft->setup.geometry = (scene_geometry){.dimensions = model->dimensions,
                                           .deltap = model->deltap,
                                           .wall_layers = model_wall_layers(model),
                                           .shapes = heap_allocate(draft->shapes.count, sizeof(shape_spec))};
  shape_source *sources = heap_allocate(draft->shapes.count, sizeof *sources);
  file_store store = {.use = &draft->setup.geometry.file_memory};
  for (size_t s = 0; s < draft->shapes.count; s++) sources[s].store = &store;
  const spume_status status = lay_shapes(document, draft, sources);
  for (size_t s = 0; s < draft->shapes.count; s++) indexed_mesh_release(&sources[s].boundary);
  free(sources);
  file_store_release(&store);
  return status;
}
