/* The table of particle fields. */
#pragma once

#include "base/portable.h"

/* The rates of the last step, which only the Verlet integrator keeps. */
typedef struct __attribute__((aligned(16))) {
  float acceleration[3], density_deviation;
} verlet_rates;

/* X(NAME, member, type, the terms that need it or ALWAYS, whether neighbours read it, its array in frames or NULL) */
#define CONSERVED_FIELDS(X) X(RATES, rates, verlet_rates, TERM_VERLET, false, NULL)

#define FIELD_CONSTANT(NAME, ...) FIELD_##NAME,
typedef enum { CONSERVED_FIELDS(FIELD_CONSTANT) FIELD_COUNT } field_id;

typedef uint64_t field_set;
#define FIELD(NAME) ((field_set)1 << FIELD_##NAME)

static inline bool field_set_has(field_set fields, field_id field) { return fields >> field & 1; }
