/* Moves sites off the lattice so that wall layers, and the water against them, follow sloping and curved surfaces.
 *
 * Each row of sites that meets such a surface shifts along itself until the surface falls halfway between two of them.
 * On a plane that is a shear, which keeps the lattice regular and every particle's volume. In the water the shift
 * falls off linearly, over the whole depth or sideways over a few spacings. It depends on the site alone, and not on
 * the order of the calls. */
#pragma once

#include "geometry/lattice/scene.h"

typedef struct site_fitter site_fitter;

/* Whether the shape can have such a surface. */
bool shape_may_slope(const shape_spec *shape);

/* NULL if the scene has no such surface, or has fluid from a file, which cannot be moved. The scene must outlive the
 * result. */
site_fitter *fitter_make(const scene_sites *scene);
void fitter_release(site_fitter *fitter);

/* In spacings, each within about a half. The site must hold a particle. */
void fitter_shift(site_fitter *fitter, const int64_t site[3], double shift[3]);

/* Where a shape's true surface lies between the sites. */
typedef struct {
  double distance;  /* in spacings along the axis; negative if the surface lies down it */
  double normal[3]; /* of unit length, out of the shape: into the hollow of a tank or of an outside fill */
} surface_hit;

/* The nearest crossing of the surface within `max_distance` spacings either way along a lattice axis, from a point in
 * lattice coordinates; false if there is none. A cut made by `where` is surface. The far side of a shell's, a plane's,
 * a terrain's or an outside fill's layers is not, and nor are the bounds of a plane or a terrain. A lake's surface is
 * its level, and a file's particles have none. Other shapes are not looked at.
 *
 * A solid mesh with no formula is exact. Any other part that is thinner than 1/8 along the axis may be missed. */
bool shape_surface_along(const shape_sites *shape, const double at[3], int axis, double max_distance, surface_hit *hit);
