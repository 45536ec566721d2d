/* Moves sites off the lattice so that wall layers, and the water against them, follow sloping and curved surfaces.
 *
 * Each row of sites that meets such a surface shifts along itself until the surface falls halfway between two of them.
 * On a plane that is a shear, which keeps the lattice regular and every particle's volume. In the water the shift
 * falls off linearly, over the whole depth or sideways over a few spacings.
 *
 * Where the geometry `has_wall_volumes`, it is the faces of a wall's cells that move, and each particle has the centre
 * and the volume of its cell. A row then measures its chord of the solid exactly, and so the wall has its true volume.
 *
 * All of it depends on the site alone, and not on the order of the calls. */
#pragma once

#include "geometry/lattice/scene.h"

typedef struct site_fitter site_fitter;

/* Whether the shape can have such a surface. */
bool shape_may_slope(const shape_spec *shape);

/* NULL if the scene has no such surface, or has fluid from a file, which cannot be moved. The scene must outlive the
 * result. */
site_fitter *fitter_make(const scene_sites *scene);
void fitter_release(site_fitter *fitter);

/* In spacings. */
typedef struct {
  double shift[3]; /* each within about a half */
  double volume;   /* 1 for fluid */
} fitted_site;

/* The site must hold a particle. */
fitted_site fitter_place(site_fitter *fitter, const int64_t site[3]);

/* A face of a wall's cell, and how far it moves out of the wall, in spacings. */
typedef struct {
  int64_t site[3];
  int axis, sign;
  double growth;
} fitted_face;

/* Visits the faces of a wall shape's cells in one column that lie on a fitted surface. */
void fitter_visit_faces(site_fitter *fitter, uint32_t shape, int64_t i, int64_t j,
                        void (*visit)(void *context, const fitted_face *face), void *context);
