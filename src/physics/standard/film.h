/* The film of water between two solids that are too close for particles to enter. docs/method.md has the rule. */
#pragma once

#include "base/vector.h"
#include "physics/standard/neighbor.h"

/* In spacings: how far a face lies from the particles that bear its load, and how near two particles overlap. */
#define FILM_FACE_DEPTH 0.58
#define FILM_OVERLAP 0.5F

/* The wet share of a seat's rim above which no air gets under a face that lifts. */
#define FILM_WET_SEAT 0.9F

/* A seat that opens faster than this, in sound speeds, is lifting. */
#define FILM_LIFTING 5e-4

/* The weight of the water beside the seat in the film's head. It may face a void there, and then has no pressure. */
#define FILM_TRUST_AT_SEAT 0.02

/* Around a particle of a floating body: the sums of V F r over its own body, the other solids and the fluid. */
typedef struct {
  double own[3], other[3], fluid[3];
  bool overlaps;
} film_normals;

/* The area of the particle's share of a seated face, in square spacings, and the way in which the film pushes it.
 * Own and fluid normals cancel on a wet face, so what is left of them is the part that no particle presses on. */
SHARED_INLINE double film_area(const film_normals *sums, double push[3]) {
  double dry[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    dry[axis] = -(sums->own[axis] + sums->fluid[axis]);
    push[axis] = sums->overlaps ? dry[axis] : sums->other[axis]; /* inside the other, its normal points nowhere */
  }
  const double length = sqrt(vector_dot(push, push));
  UNROLLED
  for (int axis = 0; axis < 3; axis++) push[axis] /= MAX(length, 1e-30);
  return 2 * MAX(vector_dot(dry, push), length);
}

/* A face can leave its seat faster than particles follow. The film goes on pushing it until most of it is wet. */
SHARED_INLINE double film_area_after_lifting(const film_normals *sums, const double push[3]) {
  const double face = -vector_dot(sums->own, push), dry = face - vector_dot(sums->fluid, push);
  return face > 0.01 && dry > 0.3 * face ? 2 * dry : 0;
}

/* From 1 on a seat to 0 on a layer of particles. */
SHARED_INLINE double film_dryness(const film_normals *sums, const double push[3]) {
  const double wet = vector_dot(sums->fluid, push) / MAX(-vector_dot(sums->own, push), 1e-3);
  return MIN(MAX((0.7 - wet) / 0.3, 0.0), 1.0);
}

/* Positive where both solids end along the seat. A rough lattice within the seat stays under the threshold. */
SHARED_INLINE double film_rim(const lattice_constants *lattice, const film_normals *sums, const double push[3]) {
  double open[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) open[axis] = sums->own[axis] + sums->other[axis];
  const double along = vector_dot(open, push), across = sqrt(MAX(vector_dot(open, open) - along * along, 0.0));
  return MAX(across / lattice->half_gradient - 0.5, 0.0);
}
