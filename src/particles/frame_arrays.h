/* The table of the point arrays in a frame. The case's keys, the plan's sizes and the writer all follow from it. */
#pragma once

/* ARRAY(its bit, its name in output.fields, its name in the file, its member of frame_chunk, float or an unsigned type,
 * its shape). An ALSO is a further array that comes with the same bit. Those with no name in output.fields belong to
 * --debug, and come last. A conserved field needs no row here: particles/fields.h names its array. */
#define FRAME_ARRAYS(ARRAY, ALSO)                                                                                      \
  ARRAY(FRAME_PRESSURE, "pressure", "Pressure", pressure, float, )                                                     \
  ARRAY(FRAME_VELOCITY, "velocity", "Velocity", velocity, float, [3])                                                  \
  ARRAY(FRAME_DENSITY, "density", "Density", density, float, )                                                         \
  ARRAY(FRAME_MASS, "mass", "Mass", mass, float, )                                                                     \
  ARRAY(FRAME_TYPE, "type", "Part type", type, uint8_t, ) /* 0 fluid, 1 wall */                                        \
  ARRAY(FRAME_ID, "id", "Part id", id, uint64_t, )                                                                     \
  ARRAY(FRAME_SHAPE, "shape", "shape", shape, uint16_t, ) /* its index in the geometry */                              \
  ARRAY(FRAME_VORTICITY, "vorticity", "Vorticity", vorticity, float, [3])                                              \
  ARRAY(FRAME_SURFACE, "surface", "Free surface", surface, uint8_t, )                                                  \
  ALSO(FRAME_SURFACE, "surface", "Normals", normal, float, [3])                                                        \
  ARRAY(FRAME_FLUID, "fluid", "Fluid number", fluid, uint8_t, )                                                        \
  ARRAY(FRAME_RANK, "rank", "DeviceIndex", rank, uint32_t, )                                                           \
  ARRAY(FRAME_NEIGHBORS, NULL, "Neibs", neighbors, uint16_t, )                                                         \
  ARRAY(FRAME_FORCES, NULL, "Spatial acceleration", acceleration, float, [3])                                          \
  ALSO(FRAME_FORCES, NULL, "Continuity derivative", density_rate, float, ) /* kg/m^3/s */

#define FRAME_SKIP(...)
#define FRAME_INDEX(BIT, ...) BIT##_INDEX,
#define FRAME_BIT(BIT, ...) BIT = 1 << BIT##_INDEX,

enum { FRAME_ARRAYS(FRAME_INDEX, FRAME_SKIP) FRAME_BIT_COUNT };
enum { FRAME_ARRAYS(FRAME_BIT, FRAME_SKIP) };
enum {
  FRAME_DEFAULTS = FRAME_PRESSURE | FRAME_VELOCITY | FRAME_DENSITY | FRAME_MASS | FRAME_TYPE | FRAME_ID | FRAME_SHAPE
};
