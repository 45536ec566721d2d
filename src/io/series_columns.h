/* What each time series holds. docs/output.md has the columns. */
#pragma once

#include "case/case.h"

/* Whether the fluid's load on the shape is measured. */
static inline bool series_has_load(const shape_spec *shape) { return shape->role == ROLE_WALL && shape->name; }

/* One row of each series. Only rank 0's values are read. */
typedef struct {
  double time;
  double kinetic, potential, internal, mass;
  double dissipation, damping; /* W, if the case sums them */
  double *zone_dissipations;   /* per zone: that within a volume */
  double *gauges;              /* per gauge */
  double (*probes)[4];         /* per probe: the mean of p over its window, vx, vy, vz */
  double *raw_pressures;       /* per probe: p at this step */
  double (*loads)[6];          /* per shape: force, then moment; named walls are written */
  double *flows;               /* per zone: the volume that has passed or is held, or the discharge */
  const body_state *bodies;    /* per body */
  const structure_state *held; /* their joints and contacts */
  const double *moorings;      /* their states */
  structure_energy body_energy;
} series_sample;

enum {
  SERIES_GAUGES,
  SERIES_PROBES,
  SERIES_FORCES,
  SERIES_ENERGY,
  SERIES_BODIES,
  SERIES_FLOWS,
  SERIES_JOINTS,
  SERIES_COUNT
};

/* Start from zero, and release `text` with free(). */
typedef struct {
  char *text; /* with its line end, and no terminator */
  size_t length, capacity;
  size_t columns; /* of a file that an earlier version began, which goes on without those added since; 0 for all */
} csv_row;

/* A run with no body has no file for them, and likewise for joints and flows. */
bool series_exists(const simulation_case *setup, int file);

/* Sets the row to the sample's values, or to the headings if that is NULL. */
void series_row(const simulation_case *setup, int file, const series_sample *sample, csv_row *row);
