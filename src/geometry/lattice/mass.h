/* The moments of mass of a shape's particles, each of which stands for a cube of one spacing, or for its fitted
 * cell if the geometry has wall volumes. */
#pragma once

#include "geometry/lattice/fit.h"

/* In spacings, from a point that the caller chooses near the shape. Start with mass_moments_about(). */
typedef struct {
  double origin[3]; /* in lattice coordinates */
  double count, volume;
  double mass, first[3], second[3][3]; /* the sums of weight, of weight x and of weight x x */
  double min[3], max[3];
} mass_moments;

mass_moments mass_moments_about(const site_box *bounds);

/* Adds the particles that the shape keeps in the scene, with `weight` to a cube. The fitter is the scene's, and may be
 * NULL. */
void mass_moments_add_shape(mass_moments *moments, const scene_sites *scene, site_fitter *fitter, uint32_t shape,
                            double weight);

/* What fitting adds to the volume of a wall shape's cubes. */
double mass_fitted_growth(const scene_sites *scene, site_fitter *fitter, uint32_t shape);
