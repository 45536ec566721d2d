/* A run's numbered frames, each with a file of its mooring lines if it has any, and the lists that give ParaView their
 * times. */
#pragma once

#include "io/background.h"
#include "io/folder/folder.h"
#include "io/frames/frame.h"

/* The newest frame is pending until it is listed: all ranks write it, and then rank 0 names and lists it, both in the
 * background. Starts zeroed but for `setup`, and must not move while a frame is pending. */
typedef struct {
  const simulation_case *setup;
  size_t count;       /* with a pending frame */
  double *times;      /* per frame; all that is needed to go on from here */
  size_t capacity;    /* of `times`; 0 will do at the start */
  size_t first_lines; /* on rank 0: the first frame that has its lines, as the first release wrote none */

  enum { STAGE_NONE, STAGE_WRITING, STAGE_LISTING } stage; /* the same on all ranks */
  const run_folder *folder;
  file_name name;
  char *lines; /* on rank 0 */
  shared_file file;
  background_task task;
} frame_list;

/* Collective. Completes a pending frame, writes walls.hdf if it is due, and makes the next frame pending. A frame that
 * fails, here or later, does not use up its number. */
spume_status frame_list_append(frame_list *list, const run_folder *folder, double time, const frame_source *source,
                               bool is_snapshot);

/* These are collective only while a frame is pending. They wait for its present stage and start the next, or wait for
 * all of them. */
spume_status frame_list_advance(frame_list *list);
spume_status frame_list_complete(frame_list *list);

/* On rank 0. Makes the folder hold these frames and no later ones. */
spume_status frame_list_cut_back(frame_list *list, const run_folder *folder);

void frame_list_release(frame_list *list);
