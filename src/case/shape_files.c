#include "case/shape_files.h"

#include "base/heap.h"
#include "geometry/mesh/lattice_mesh.h"
#include "geometry/shapes/cloud.h"

#include <math.h>
#include <string.h>

static const double SHEET_HOLE_SHARE = 0.4;                  /* a hemisphere has 0.5, and a box with no lid 0.2 */
static const double MIN_SPACING = 0.4, GREATEST_SPACING = 2; /* of a file's particles, in deltap */

static spume_status bound_mesh(const case_document *document, const shape_entry *entry, int dimensions,
                               const indexed_mesh *mesh, const shape_transform *transform, shape_spec *shape) {
  if (!mesh_bounds(mesh, transform, dimensions, shape->min, shape->max)) {
    mesh_bounds(mesh, transform, 3, shape->min, shape->max);
    return REFUSE_KEY("file",
                      "a 2D case takes the section at y = 0, but this mesh spans y = %.10g to %.10g. Move it across "
                      "y = 0 in its file",
                      shape->min[1], shape->max[1]);
  }
  shape->thickness = isnan(entry->thickness) ? 0 : entry->thickness;
  for (int a = 0; a < 3; a++) shape->min[a] -= shape->thickness / 2, shape->max[a] += shape->thickness / 2;
  return SPUME_OK;
}

static spume_status place_terrain(const case_document *document, const shape_entry *entry, int dimensions,
                                  const shape_source *source, shape_spec *shape) {
  terrain_options options = entry->terrain;
  if (isnan(options.rim)) options.rim = -INFINITY;
  for (int a = 0; a < 2; a++) {
    if (isnan(entry->shape.min[0])) shape->min[a] = -INFINITY;
    if (isnan(entry->shape.max[0])) shape->max[a] = INFINITY;
  }
  const bool has_heights = terrain_place(&source->file->grid, &options, &source->transform, dimensions, shape);
  shape->terrain->owns_heights = !source->file->has_terrain;
  source->file->has_terrain = true;
  if (!has_heights) {
    double min[3], max[3];
    terrain_footprint(shape->terrain, min, max);
    return REFUSE_KEY(
        "file", "the grid spans x = %.10g to %.10g and y = %.10g to %.10g, and has no height %s", min[0], max[0],
        min[1], max[1],
        dimensions == 2 ? "on y = 0, the section that a 2D case takes. Move it there in its file, and check min and max"
                        : "between min and max. Move those into it");
  }
  if (isnan(entry->terrain.rim) || options.rim > shape->min[2]) return SPUME_OK;
  return REFUSE_KEY("rim", "this is the z of the rim's top, and lies under the lowest ground, %.10g. Raise it",
                    shape->min[2]);
}

/* Copies the boundary, or the patch of it that was asked for. */
static spume_status take_boundary(const case_document *document, const shape_entry *entry, shape_source *source) {
  const particle_cloud *cloud = &source->file->cloud;
  if (!cloud->segments.count)
    return REFUSE_KEY(
        "file",
        "this file has no boundary segments (ParticleType 3) to build a wall behind. Give a mesh or xyz points");
  triangle_mesh patch = cloud->segments;
  patch.corners = heap_allocate(patch.count, sizeof *patch.corners);
  patch.count = 0;
  for (size_t p = 0, segment = 0; p < cloud->count; p++) {
    if (cloud->types[p] != CLOUD_SEGMENT) continue;
    if (isnan(entry->kent) || (cloud->patches && cloud->patches[p] == entry->kent))
      memcpy(patch.corners[patch.count++], cloud->segments.corners[segment], sizeof *patch.corners);
    segment++;
  }
  source->boundary = mesh_index(&patch, source->store->use);
  if (source->boundary.facet_count) return SPUME_OK;
  return REFUSE_KEY("kent", "no boundary segment of the file has KENT = %g. Correct it, or remove it to take them all",
                    entry->kent);
}

static spume_status place_particles(const case_document *document, const shape_entry *entry,
                                    const scene_geometry *geometry, shape_source *source, shape_spec *shape) {
  const particle_cloud *cloud = &source->file->cloud;
  source->file->cloud_users++;
  memcpy(source->units, cloud->units, sizeof source->units);
  if (cloud->types && shape->role == ROLE_WALL) {
    TRY(take_boundary(document, entry, source));
    return bound_mesh(document, entry, geometry->dimensions, &source->boundary, &source->transform, shape);
  }
  if (!isnan(entry->kent)) return REFUSE_KEY("kent", "only a wall from an h5sph file has patches. Remove it");
  if (cloud->dimensions < geometry->dimensions)
    return REFUSE_KEY("file",
                      "this file has two coordinates, and the case three. Add the third, or set dimensions = 2");
  if (!cloud_bounds(cloud, &source->transform, shape->min, shape->max))
    return REFUSE_KEY("file", "this file has no fluid particles (ParticleType 1). Use it as a wall");
  if (geometry->dimensions == 2 && shape->max[1] - shape->min[1] > geometry->deltap / 100)
    return REFUSE_KEY(
        "file", "a 2D case lies in x and z, but y runs from %.10g to %.10g in this file. Give two columns, x and z",
        shape->min[1], shape->max[1]);
  for (int a = 0; a < 3; a++) shape->min[a] -= geometry->deltap / 2, shape->max[a] += geometry->deltap / 2;
  return SPUME_OK;
}

spume_status shape_file_read(const case_document *document, const shape_entry *entry, const scene_geometry *geometry,
                             shape_source *source, shape_spec *shape) {
  if (shape->kind == SHAPE_TERRAIN && source->transform.rotation[2][2] != 1)
    return REFUSE_KEY("rotate",
                      "a terrain has one height at each x and y, so it turns only about z. To tilt it, tilt gravity");
  const char *layout_key = layout_stated_key(&entry->layout);
  if (file_store_read(source->store, entry->file.path, shape->kind, !isnan(entry->scale),
                      layout_key ? &entry->layout : NULL, &source->file) != SPUME_OK)
    return REFUSE_KEY("file", "%s", status_message());
  if (layout_key && source->file->cloud.types)
    return REFUSE_KEY(layout_key, "this has no effect on an h5sph file. Remove it");
  if (shape->kind == SHAPE_TERRAIN) return place_terrain(document, entry, geometry->dimensions, source, shape);
  if (shape->kind == SHAPE_PARTICLES) return place_particles(document, entry, geometry, source, shape);
  source->file->mesh_users[isnan(entry->thickness)]++;
  return bound_mesh(document, entry, geometry->dimensions, &source->file->meshes[0], &source->transform, shape);
}

static spume_status check_cloud(const case_document *document, const shape_entry *entry, double deltap,
                                const lattice_cloud *cloud) {
  if (cloud->spacing < MIN_SPACING || cloud->spacing > GREATEST_SPACING)
    return REFUSE_KEY(
        "file",
        "these particles are %.4g m apart, but deltap, which sets their mass, is %.4g m. Use --deltap %.4g, "
        "or set scale if the file is not in metres",
        cloud->spacing * deltap, deltap, cloud->spacing * deltap);
  uint32_t twins[2];
  if (cloud_find_duplicate(cloud, twins))
    return REFUSE_KEY("file", "particles number %u and %u of this file are at the same place. Remove one", twins[0] + 1,
                      twins[1] + 1);
  for (const cloud_point *point = cloud->points; point < cloud->points + cloud->count; point++)
    if (!(hypotf(hypotf(point->velocity[0], point->velocity[1]), point->velocity[2]) <= MAX_SPEED))
      return REFUSE_KEY("file", "particle number %u of this file is faster than %d m/s. Check its columns",
                        point->index + 1, MAX_SPEED);
  return SPUME_OK;
}

static spume_status lay_particles(const case_document *document, const shape_entry *entry, scene_geometry *geometry,
                                  shape_source *source, shape_spec *shape) {
  if (!source->boundary.facet_count)
    shape->cloud = lattice_cloud_make(&source->file->cloud, &source->transform, geometry);
  file_store_leave_cloud(source->store, source->file);
  if (shape->cloud) return check_cloud(document, entry, geometry->deltap, shape->cloud);
  shape->mesh = lattice_mesh_make(source->boundary, &source->transform, geometry, MESH_BACKING, geometry->wall_layers);
  source->boundary = (indexed_mesh){0};
  return SPUME_OK;
}

spume_status shape_file_lay(const case_document *document, const shape_entry *entry, scene_geometry *geometry,
                            shape_source *source, shape_spec *shape) {
  if (shape->kind == SHAPE_TERRAIN) return SPUME_OK;
  if (shape->kind == SHAPE_PARTICLES) return lay_particles(document, entry, geometry, source, shape);
  const bool is_solid = isnan(entry->thickness);
  shape->mesh =
      lattice_mesh_make(file_store_take_mesh(source->store, source->file, is_solid), &source->transform, geometry,
                        is_solid ? MESH_SOLID : MESH_SHEET, shape->thickness / 2 / geometry->deltap);
  if (shape->mesh->hole_fraction < SHEET_HOLE_SHARE) return SPUME_OK;
  return REFUSE_KEY("file",
                    "this mesh is an open sheet, and encloses nothing. Close it, or give it a thickness, such as "
                    "thickness = %.4g; for a wall of %d layers",
                    geometry->wall_layers * geometry->deltap, geometry->wall_layers);
}
