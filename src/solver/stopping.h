/* Signals and the wall clock: what asks a run for a checkpoint, or to stop. Nothing here is collective. */
#pragma once

#include "case/options/options.h"

/* Ranks take the greatest of their requests. */
typedef enum {
  REQUEST_NONE,
  REQUEST_KEEP_FRAME_PENDING, /* the rank is still writing it */
  REQUEST_CHECKPOINT,
  REQUEST_STOP_FOR_TIME,
  REQUEST_STOP_FOR_SIGNAL
} stop_request;

typedef struct {
  double started, deadline; /* on clock_seconds(); the deadline is 0 if there is none */
  double checkpoint_every, last_checkpoint;
  double last_asked, longest_gap; /* between two questions: a step with its output */
  double checkpoint_seconds;      /* measured, or at first estimated */
  double longest_frame;           /* in the background, which a checkpoint must wait for */
  double deaf_until;              /* early in the set-up, requests wait */
  bool asked_slurm_in_vain;
} stop_watch;

/* Finds the deadline of a run that has `spent` seconds already. Best called before MPI starts, as it may run `squeue`.
 */
stop_watch stopping_start(const spume_options *options, double spent);

/* Says what the deadline is, once there is a log. */
void stopping_log(const stop_watch *watch);

/* Around the set-up and any repacking. Loading the case has `spent` seconds. */
void stopping_enter_setup(stop_watch *watch, double spent);
void stopping_leave_setup(stop_watch *watch);

/* SPUME_STOPPED if a run that has no state to save yet is to stop. */
spume_status stopping_check_setup(const stop_watch *watch);

/* After a step. */
stop_request stopping_ask(stop_watch *watch);

static inline const char *stopping_cause(stop_request request) {
  return request == REQUEST_STOP_FOR_TIME ? "before the wall-time limit" : "by a signal";
}

/* Tells that a checkpoint, begun at `start`, has just been written. */
void stopping_note_checkpoint(stop_watch *watch, double start);
