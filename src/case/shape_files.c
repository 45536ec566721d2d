#include "case/shape_files.h"

#include "geometry/cloud.h"
#include "geometry/mesh.h"

#include <math.h>
#include <string.h>

static const double SHEET_HOLE_SHARE = 0.4;                    /* a hemisphere has 0.5, and a box with no lid 0.2 */
static const double LEAST_SPACING = 0.4, GREATEST_SPACING = 2; /* of a file's particles, in deltap */

static spume_status bound_mesh(const case_document *document, const shape_entry *entry, int dimensions,
                               const shape_source *source, shape_spec *shape) {
  if (!mesh_bounds(&source->mesh, &source->transform, dimensions, shape->min, shape->max)) {
    mesh_bounds(&source->mesh, &source->transform, 3, shape->min, shape->max);
    return REFUSE_KEY("file",
                      "a 2D case takes the section at y = 0, but this mesh spans y = %.10g to %.10g. Move it across "
                      "y = 0 in its file",
                      shape->min[1], shape->max[1]);
  }
  shape->thickness = isnan(entry->thickness) ? 0 : entry->thickness;
  for (int a = 0; a < 3; a++) shape->min[a] -= shape->thickness / 2, shape->max[a] += shape->thickness / 2;
  return SPUME_OK;
}

static spume_status read_terrain(const case_document *document, const shape_entry *entry, int dimensions,
                                 const shape_transform *transform, shape_spec *shape) {
  if (transform->turn[2][2] != 1)
    return REFUSE_KEY("rotate",
                      "a terrain has one height at each x and y, so it turns only about z. To tilt it, tilt gravity");
  height_grid grid;
  if (height_grid_read(entry->file.path, &grid) != SPUME_OK) return REFUSE_KEY("file", "%s", status_message());
  terrain_options options = entry->terrain;
  if (isnan(options.rim)) options.rim = -INFINITY;
  for (int a = 0; a < 2; a++) {
    if (isnan(entry->shape.min[0])) shape->min[a] = -INFINITY;
    if (isnan(entry->shape.max[0])) shape->max[a] = INFINITY;
  }
  if (!terrain_place(&grid, &options, transform, dimensions, shape)) {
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

/* Moves the boundary, or the patch of it that was asked for, from the cloud to the mesh. */
static spume_status take_boundary(const case_document *document, const shape_entry *entry, shape_source *source) {
  particle_cloud *cloud = &source->cloud;
  triangle_mesh *mesh = &source->mesh;
  *mesh = cloud->segments;
  cloud->segments = (triangle_mesh){0};
  if (!mesh->count)
    return REFUSE_KEY(
        "file",
        "this file has no boundary segments (ParticleType 3) to build a wall behind. Give a mesh or xyz points");
  if (isnan(entry->kent)) return SPUME_OK;
  size_t kept = 0;
  for (size_t p = 0, segment = 0; p < cloud->count && cloud->patches; p++) {
    if (cloud->types[p] != CLOUD_SEGMENT) continue;
    if (cloud->patches[p] == entry->kent) memmove(mesh->corners[kept++], mesh->corners[segment], sizeof *mesh->corners);
    segment++;
  }
  mesh->count = kept;
  return kept ? SPUME_OK
              : REFUSE_KEY("kent",
                           "no boundary segment of the file has KENT = %g. Correct it, or remove it to take them all",
                           entry->kent);
}

static spume_status read_particles(const case_document *document, const shape_entry *entry,
                                   const scene_geometry *geometry, shape_source *source, shape_spec *shape) {
  const particle_cloud *cloud = &source->cloud;
  if (particle_cloud_read(entry->file.path, !isnan(entry->scale), &source->cloud) != SPUME_OK)
    return REFUSE_KEY("file", "%s", status_message());
  if (cloud->types && shape->role == ROLE_WALL) {
    TRY(take_boundary(document, entry, source));
    return bound_mesh(document, entry, geometry->dimensions, source, shape);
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
  if (shape->kind == SHAPE_TERRAIN)
    return read_terrain(document, entry, geometry->dimensions, &source->transform, shape);
  if (shape->kind == SHAPE_PARTICLES) return read_particles(document, entry, geometry, source, shape);
  if (mesh_read(entry->file.path, &source->mesh) != SPUME_OK) return REFUSE_KEY("file", "%s", status_message());
  return bound_mesh(document, entry, geometry->dimensions, source, shape);
}

static spume_status check_cloud(const case_document *document, const shape_entry *entry, double deltap,
                                const lattice_cloud *cloud) {
  if (cloud->spacing < LEAST_SPACING || cloud->spacing > GREATEST_SPACING)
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
    if (!(hypotf(hypotf(point->velocity[0], point->velocity[1]), point->velocity[2]) <= MOST_SPEED))
      return REFUSE_KEY("file", "particle number %u of this file is faster than %d m/s. Check its columns",
                        point->index + 1, MOST_SPEED);
  return SPUME_OK;
}

spume_status shape_file_lay(const case_document *document, const shape_entry *entry, const scene_geometry *geometry,
                            const shape_source *source, shape_spec *shape) {
  if (shape->kind == SHAPE_TERRAIN) return SPUME_OK;
  if (!source->mesh.count) {
    shape->cloud = lattice_cloud_make(&source->cloud, &source->transform, geometry);
    return check_cloud(document, entry, geometry->deltap, shape->cloud);
  }
  const mesh_form form = shape->kind == SHAPE_PARTICLES ? MESH_BACKING : shape->thickness > 0 ? MESH_SHEET : MESH_SOLID;
  const double depth = form == MESH_BACKING ? geometry->wall_layers : shape->thickness / 2 / geometry->deltap;
  shape->mesh = lattice_mesh_make(&source->mesh, &source->transform, geometry, form, depth);
  if (shape->mesh->hole_share < SHEET_HOLE_SHARE) return SPUME_OK;
  return REFUSE_KEY("file",
                    "this mesh is an open sheet, and encloses nothing. Close it, or give it a thickness, such as "
                    "thickness = %.4g; for a wall of %d layers",
                    geometry->wall_layers * geometry->deltap, geometry->wall_layers);
}

void shape_source_release(shape_source *source) {
  mesh_release(&source->mesh);
  particle_cloud_release(&source->cloud);
}
