/* Inlets, outlets, damping zones and flow sensors, as a case states them. */
#pragma once

#include "base/table.h"
#include "geometry/lattice/sites.h"
#include "physics/zone_kind.h"

#include <stdbool.h>

enum { MAX_ZONES = 256 }; /* of each kind */

enum { SECTION_HALF_WIDTH = 2 }; /* in spacings: a whole number, so that a lattice reads the same wherever it is */

/* A number, or a table of it over time. */
typedef struct {
  double value;
  numeric_table table; /* no rows if it is constant */
} zone_setting;

typedef struct {
  char *name; /* NULL for a damping zone that has none */
  zone_kind kind;
  double min[3], max[3]; /* an inlet's lie half a spacing outside its sites */
  int axis, sign;        /* of the flow through an inlet, an outlet or a section */
  zone_setting setting;  /* an inlet's velocity or discharge; an outlet's level or pressure */
  struct {
    size_t shape;
    site_box rear; /* the bounds of its upstream layer */
    uint64_t layer_sites;
    double to_speed; /* from the setting to m/s */
    double ramp;     /* s; 0 for none */
    double room;     /* the volume to plan memory for; NAN if it is to be estimated */
  } inlet;
  bool has_level; /* an outlet */
  struct {
    bool sides[3][2];
    double length, strength;
  } damping;
} zone_spec;

static inline bool zone_is_opening(const zone_spec *zone) { return zone->kind <= ZONE_OUTLET; }

static inline double zone_setting_at(const zone_setting *setting, double time) {
  return setting->table.rows ? table_at(&setting->table, 1, time) : setting->value;
}

double zone_setting_greatest(const zone_setting *setting);

/* With its ramp. */
double zone_inlet_speed(const zone_spec *inlet, double time);
