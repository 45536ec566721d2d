#include "case/rows.h"

#define ZONE(field) offsetof(zone_entry, field)
#define CORNERS                                                                                                        \
  {"min", KEY_VECTOR, ZONE(zone.min), "the lowest corner, m", REQUIRED, ANYWHERE}, {                                   \
    "max", KEY_VECTOR, ZONE(zone.max), "the highest corner, m", REQUIRED, ANYWHERE                                     \
  }

const key_spec OUTLET_KEYS[] = {
    {"name", KEY_NAME, NAME, "the column in flows.csv", REQUIRED},
    CORNERS,
    {"direction", KEY_CHOICE, ZONE(direction), "that of the flow, such as \"x+\"", REQUIRED, .choices = FACES},
    {"level", KEY_NUMBER, ZONE(values[0]), "the z of the water's surface, m", OPTIONAL, ANYWHERE},
    {"pressure", KEY_NUMBER, ZONE(values[1]), "a uniform pressure, Pa", OPTIONAL, RANGE(0, 1e15)},
    {"level_table", KEY_FILE, ZONE(tables[0]), "the level over time", .most = MAX_TABLE_BYTES},
    {"pressure_table", KEY_FILE, ZONE(tables[1]), "the pressure over time", .most = MAX_TABLE_BYTES},
    {TABLE_COLUMN(ZONE(column))},
    {TIME_SHIFT(ZONE(time_shift))},
    LAYOUT_KEYS(ZONE(layout), ),
    {0}};

const key_spec FLOW_SENSOR_KEYS[] = {{"name", KEY_NAME, NAME, "the column in flows.csv", REQUIRED}, CORNERS, {0}};

const key_spec DAMPING_KEYS[] = {
    {"name", KEY_NAME, NAME, .help = "what --set calls the zone"},
    CORNERS,
    {"direction", KEY_SUBSET, ZONE(zone.damping.sides), "the way in which the damping grows, such as \"x+\"", REQUIRED,
     .choices = FACES},
    {"length", KEY_NUMBER, ZONE(zone.damping.length), "over which it grows, m", DERIVED, RANGE(1e-9, 1e10)},
    {"strength", KEY_NUMBER, ZONE(zone.damping.strength), "the rate that it reaches, 1/s", DERIVED, RANGE(1e-9, 1e12)},
    {0}};
