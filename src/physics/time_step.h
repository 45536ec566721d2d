/* How long a step may be, and whether the neighbour lists will last through it. */
#pragma once

#include "physics/model.h"

#include <stdbool.h>

/* The greatest values over all particles, in SI units. */
typedef struct {
  double speed, acceleration;
  double displacement;      /* from the reference positions: now, or in mid-step after another like the last */
  double density_deviation; /* |rho / rho0 - 1| */
  bool has_trapped;         /* particles are marked for removal */
} flow_extremes;

double time_step_choose(const physics_model *model, const flow_extremes *flow);

/* True if no pair outside the lists can come within the support at the start or the middle of the next step. */
bool time_step_keeps_lists(const physics_model *model, const flow_extremes *flow, double last_dt);

/* A rebuild takes each particle to be where it will be in this many seconds. It then passes through the whole skin
 * before the next rebuild, and not half of it, so that lists last twice as long. */
double time_step_reference_lead(const physics_model *model, const flow_extremes *flow);

typedef enum {
  FLOW_STABLE,
  FLOW_NOT_FINITE,
  FLOW_DENSITY_RAN_AWAY,
  FLOW_STEP_COLLAPSED,
  FLOW_OUTRAN_LISTS
} flow_health;

flow_health time_step_diagnose(const physics_model *model, const flow_extremes *flow);

/* The Courant number in use: time.cfl, or less for a light floating body. */
double time_step_cfl(const physics_model *model);
