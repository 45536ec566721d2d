/* One VTKHDF file of particles: an unstructured grid with a vertex cell for each. */
#pragma once

#include "case/case.h"
#include "io/folder/directory.h"

enum { FRAME_CHUNK = 1 << 15 };

typedef struct {
  double position[FRAME_CHUNK][3];
  float velocity[FRAME_CHUNK][3];
  float pressure[FRAME_CHUNK], density[FRAME_CHUNK], mass[FRAME_CHUNK];
  uint8_t type[FRAME_CHUNK]; /* 0 fluid, 1 wall */
  uint64_t id[FRAME_CHUNK];
  /* Each of the rest is read only if case_frame_fields() has its bit. */
  float vorticity[FRAME_CHUNK][3];    /* FRAME_VORTICITY */
  uint8_t surface[FRAME_CHUNK];       /* FRAME_SURFACE */
  float normal[FRAME_CHUNK][3];       /* FRAME_SURFACE */
  uint8_t fluid[FRAME_CHUNK];         /* FRAME_FLUID */
  uint32_t rank[FRAME_CHUNK];         /* FRAME_RANK */
  uint16_t neighbors[FRAME_CHUNK];    /* FRAME_NEIGHBORS */
  float acceleration[FRAME_CHUNK][3]; /* FRAME_FORCES */
  float density_rate[FRAME_CHUNK];    /* FRAME_FORCES; kg/m^3/s */
} frame_chunk;

/* A rank's particles, fetched a chunk at a time so that a frame takes no memory in proportion to them. */
typedef struct {
  uint64_t count;
  spume_status (*read)(void *context, uint64_t first, size_t count, frame_chunk *chunk); /* not collective */
  void *context;
  uint64_t wall_count; /* how many of `count` are walls; read only if the case keeps walls out of its frames */
} frame_source;

typedef enum { SUBSET_ALL, SUBSET_FLUID, SUBSET_WALLS } frame_subset;

/* Whether 32-bit points would be coarser than dp/1000 somewhere in the domain. */
bool frame_needs_wide_points(const simulation_case *setup);

/* A frame's size on disk, at most, even while it is being written. */
uint64_t frame_bytes(const simulation_case *setup, uint64_t particles);

typedef struct {
  const simulation_case *setup; /* gives the fields and the compression */
  const frame_source *source;
  frame_subset subset;
  double time;
} frame_contents;

/* Collective. The particles are stored in rank order. */
spume_status frame_write(const directory *place, const char *name, const frame_contents *contents);
