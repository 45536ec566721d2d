#include "case/rows.h"

#define MOTION(field) SHAPE(motion.field)
#define TYPE(name) (1U << MOTION_##name)
#define FOR_TYPES(types) .only_if = "type", .is_one_of = (types)
#define FOR_WAVES(waves) .only_if = "wave", .is_one_of = (waves)
#define PLAIN (TYPE(CONSTANT) | TYPE(SINUSOIDAL) | TYPE(TABLE))
#define PLAIN_TYPES FOR_TYPES(PLAIN)
#define PADDLES FOR_TYPES(TYPE(PISTON) | TYPE(FLAP))
#define TRAINS FOR_WAVES(1U << WAVE_REGULAR | 1U << WAVE_IRREGULAR)
#define SEAS FOR_WAVES(1U << WAVE_IRREGULAR)
#define COLUMN(name, part)                                                                                             \
  {                                                                                                                    \
    name, KEY_NAME, MOTION(columns[part]), "a column's heading or number", .allows_number = true,                      \
                                                                           FOR_TYPES(TYPE(TABLE))                      \
  }

const key_spec MOTION_KEYS[] = {
    {"type", KEY_CHOICE, MOTION(type), "such as \"sinusoidal\", \"table\" or \"piston\"", REQUIRED,
     .choices = WORDS("constant", "sinusoidal", "table", "piston", "flap", "callback")},

    {"velocity", KEY_VECTOR, MOTION(sizes), "the velocity, m/s", RANGE(-MAX_SPEED, MAX_SPEED),
     FOR_TYPES(TYPE(CONSTANT))},
    {"angular_velocity", KEY_NUMBER, MOTION(sizes[DOF_ANGLE]), "the rate of turning, degrees/s", ANYWHERE,
     FOR_TYPES(TYPE(CONSTANT))},

    {"amplitude", KEY_VECTOR, MOTION(sizes), "the greatest displacement, m", ANYWHERE, FOR_TYPES(TYPE(SINUSOIDAL))},
    {"angle", KEY_NUMBER, MOTION(sizes[DOF_ANGLE]), "the greatest angle, degrees", ANYWHERE,
     FOR_TYPES(TYPE(SINUSOIDAL))},
    {"period", KEY_NUMBER, MOTION(period), "the period, s", REQUIRED, RANGE(1e-9, 1e9), FOR_TYPES(TYPE(SINUSOIDAL))},
    {"phase", KEY_NUMBER, MOTION(phase), "the phase at the start, degrees", RANGE(-360, 360),
     FOR_TYPES(TYPE(SINUSOIDAL))},
    {"angle_phase", KEY_NUMBER, MOTION(angle_phase), "the angle's own phase, degrees", OPTIONAL, RANGE(-360, 360),
     FOR_TYPES(TYPE(SINUSOIDAL))},

    {"file", KEY_FILE, SHAPE(motion_file), "the table of times and displacements", REQUIRED, .most = MAX_TABLE_BYTES,
     FOR_TYPES(TYPE(TABLE))},
    COLUMN("x", 0),
    COLUMN("y", 1),
    COLUMN("z", 2),
    COLUMN("angle", DOF_ANGLE),
    {"scale", KEY_NUMBER, MOTION(scale), "the metres in a unit of the table", OPTIONAL, ANYWHERE,
     FOR_TYPES(TYPE(TABLE))},
    {"angle_scale", KEY_NUMBER, MOTION(angle_scale), "the degrees in a unit of the table", OPTIONAL, ANYWHERE,
     FOR_TYPES(TYPE(TABLE))},
    {TIME_SHIFT(MOTION(time_shift)), FOR_TYPES(TYPE(TABLE))},
    LAYOUT_KEYS(MOTION(layout), FOR_TYPES(TYPE(TABLE))),
    {"relative", KEY_BOOLEAN, MOTION(is_relative), "whether values count from those at time 0", FOR_TYPES(TYPE(TABLE))},
    {"smoothing", KEY_NUMBER, MOTION(smoothing), "the time that rows are averaged over, s", DERIVED, RANGE(1e-15, 1e9),
     FOR_TYPES(TYPE(TABLE))},

    {"axis", KEY_VECTOR, MOTION(axis), "the direction of the axis of turning", OPTIONAL, ANYWHERE, PLAIN_TYPES},
    {"pivot", KEY_VECTOR, MOTION(pivot), "a point on the axis of turning, m", OPTIONAL, ANYWHERE,
     FOR_TYPES(PLAIN | TYPE(CALLBACK))},

    {"wave", KEY_CHOICE, MOTION(maker.kind), "the kind of wave", .choices = WORDS("regular", "irregular", "solitary"),
     PADDLES},
    {"height", KEY_NUMBER, MOTION(maker.height), "the wave's height, m", REQUIRED, RANGE(1e-9, 1e6),
     .allows_zero = true, PADDLES},
    {"period", KEY_NUMBER, MOTION(maker.period), "the wave's period, s", REQUIRED, RANGE(1e-6, 1e6), TRAINS},
    {"depth", KEY_NUMBER, MOTION(maker.water.depth), "the still water's depth at the paddle, m", DERIVED,
     RANGE(1e-9, 1e6), PADDLES},
    {"direction", KEY_CHOICE, MOTION(direction), "where the waves go", DERIVED,
     .choices = WORDS("x-", "x+", "y-", "y+"), PADDLES},
    {"hinge", KEY_NUMBER, MOTION(hinge), "the z of the flap's hinge, m", DERIVED, ANYWHERE, FOR_TYPES(TYPE(FLAP))},
    {"order", KEY_INTEGER, MOTION(maker.order), "the order of the wavemaker theory", DERIVED, RANGE(1, 2),
     FOR_WAVES(1U << WAVE_REGULAR)},
    {"gamma", KEY_NUMBER, MOTION(maker.gamma), "the JONSWAP spectrum's peak enhancement", .fallback = 3.3, RANGE(1, 20),
     SEAS},
    {"seed", KEY_INTEGER, MOTION(maker.seed), "which sea of that spectrum", .fallback = 1, RANGE(0, 2e9), SEAS},
    {"components", KEY_INTEGER, MOTION(maker.component_count), "the waves that make up the sea", .fallback = 200,
     RANGE(20, 10000), SEAS},
    {"absorption", KEY_BOOLEAN, MOTION(maker.absorbs), "whether the piston absorbs what comes back",
     FOR_TYPES(TYPE(PISTON))},

    {"start", KEY_NUMBER, MOTION(start), "the time at which it starts, s", RANGE(0, 1e9), FOR_TYPES(~TYPE(CALLBACK))},
    {"end", KEY_NUMBER, MOTION(end), "the time at which it stops, s", OPTIONAL, RANGE(0, 1e9),
     FOR_TYPES(~TYPE(CALLBACK))},
    {"ramp", KEY_NUMBER, MOTION(ramp), "the time that it takes to start and to stop, s", AN_INTERVAL, PLAIN_TYPES},
    {"ramp", KEY_NUMBER, MOTION(ramp), "the time that it takes to start and to stop, s", DERIVED, AN_INTERVAL, TRAINS},
    {0}};
