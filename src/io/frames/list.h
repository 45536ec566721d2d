/* A run's numbered frames, and the list that gives ParaView their times. */
#pragma once

#include "io/folder/folder.h"
#include "io/frames/frame.h"

typedef struct {
  const simulation_case *setup;
  size_t count;
  double *times;   /* per frame; all that is needed to go on from here. Release with free() */
  size_t capacity; /* of `times`; 0 will do at the start */
} frame_list;

/* Collective. Writes walls.hdf if it is due and the next frame, then adds that to the list's file. A frame that fails
 * does not use up its number. */
spume_status frame_list_append(frame_list *list, const run_folder *folder, double time, const frame_source *source);

/* On rank 0. Makes the folder hold these frames and no later ones. */
spume_status frame_list_cut_back(const frame_list *list, const run_folder *folder);
