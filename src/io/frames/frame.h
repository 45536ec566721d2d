/* One VTKHDF file of particles: an unstructured grid with a vertex cell for each, in partitions. */
#pragma once

#include "case/case.h"
#include "io/frames/source.h"
#include "io/shared_file.h"

typedef enum { SUBSET_ALL, SUBSET_FLUID, SUBSET_WALLS } frame_subset;

/* A frame's size on disk, at most, even while it is being written, less the gaps that align large datasets. */
uint64_t frame_bytes(const simulation_case *setup, uint64_t particles);

typedef struct {
  const simulation_case *setup; /* gives the arrays, partitions and compression */
  const frame_source *source;
  frame_subset subset;
  double time;
  bool is_snapshot; /* the file holds this rank's share in memory, instead of writing it as it comes */
} frame_request;

/* Collective. Puts the particles into a new `file`, in rank order. After a success, the file must be finished. */
spume_status frame_create(const directory *place, const char *name, const frame_request *request, shared_file *file);
