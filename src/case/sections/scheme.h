/* sph.scheme: which scheme a case asks for, and the defaults that follow from it. */
#pragma once

#include "case/sections/parsed_case.h"

typedef struct {
  double h_over_dp, cfl, gamma;
  double kinematic_viscosity; /* of a Newtonian fluid that states no viscosity, m^2/s */
  double sound_speed_head;    /* the default sound speed is 10 sqrt(v0^2 + this g H) */
} scheme_defaults;

extern const scheme_defaults SCHEME_DEFAULTS[]; /* by scheme_kind */

/* The scheme of a run that is to be resumed, and the file that says so. */
typedef struct {
  scheme_kind scheme;
  const char *origin; /* NULL if there is no such run */
} earlier_scheme;

/* A resolved text of the first release has no sph.scheme, but states the classic scheme's keys. */
earlier_scheme scheme_of_run(const key_spec *top_level, const char *text, const char *origin);

/* Done on the tree, as the scheme decides which keys are read: the scheme that the case states, or else the one whose
 * keys it uses, or else the earlier run's, or else the standard one. Refuses a key of the other scheme, and a change of
 * scheme on a resume. `*warning` is a new string, or NULL. */
spume_status scheme_choose(const key_spec *top_level, const config_setting_t *root, earlier_scheme earlier,
                           scheme_kind *scheme, char **warning);

/* Fills what the scheme decides of `time` and `sph`. */
void resolve_scheme(physics_model *model);
