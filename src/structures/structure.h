/* All the bodies of a case, advanced together under their loads, joints and contacts. docs/bodies.md has the method. */
#pragma once

#include "structures/contact.h"
#include "structures/linkage.h"

/* All borrowed. */
typedef struct {
  const scene_geometry *geometry;
  const uint32_t *shape_bodies;
  double period[3]; /* 0 along an axis that is not periodic */
  const double *domain_min;
  size_t body_count, joint_count;
  const body_spec *bodies;
  const joint_spec *joints;
} structure_spec;

/* What a checkpoint stores beside the bodies' own states. It is zero at the start. */
typedef struct {
  body_reaction *reactions;
  joint_state *joints;
  loaded_contacts contacts;
} structure_state;

/* The true surfaces of its walls and bodies. */
solid_scene *structure_make_solids(const structure_spec *spec);

typedef struct structure structure;

/* The states are borrowed. With `starts` it sets those of the joints from those of the bodies. */
structure *structure_make(const structure_spec *spec, body_state *states, structure_state *state, bool starts);
void structure_release(structure *whole);

/* What the step could not hold, in metres. */
typedef struct {
  double overlap, opening;
  uint32_t body, joint; /* that have those */
} structure_strain;

/* `steps` has each body's loads, but for those of joints and contacts. */
structure_strain structure_advance(structure *whole, body_step *steps);

/* Of the floating bodies, J. The last two are sums since the start. */
typedef struct {
  double kinetic, potential, springs;
  double absorbed; /* by the joints' dampers */
  double lost;     /* to the bodies' own damping, to contact, and at the joints' limits */
} structure_energy;

structure_energy structure_energy_of(const structure *whole, const double gravity[3]);
