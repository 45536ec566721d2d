/* What the handles of spume/simulation.h hold. */
#pragma once

#include "solver/loop.h"

struct spume_case {
  int holders; /* its caller and its simulation */
  spume_options *options;
  simulation_case setup;
  case_callbacks callbacks;
  double load_seconds;
};

struct spume_simulation {
  spume_case *source;
  simulation run;
  loop_state loop;
  saved_status failure; /* that ended it */
  series_sample sample; /* of this step, if `has_sample` */
  bool has_sample;
  frame_chunk *chunk; /* NULL until particles are read */
};

/* api_case.c */
/* A load in two halves, between which the ranks may join. The first reads the options that a resumed run remembers, and
 * makes a case even if it fails. The second takes that status and that case, and destroys it on a failure. */
spume_status api_case_begin(const char *path, const spume_options *options, spume_case **made);
spume_status api_case_finish(const char *path, bool is_collective, spume_status status, spume_case *made,
                             spume_case **loaded);
/* Why a case is NULL: the last load's failure, if it had one. */
spume_status api_explain_missing_case(void);
/* Equal on ranks that will do the same. */
uint64_t api_case_hash(const spume_case *loaded);

/* api_options.c: collective. Names the first option that must be the same on all ranks, and is not. */
spume_status api_compare_options(const spume_options *options);
spume_status api_check_locale(void);

/* api_simulation.c */
typedef enum { CALL_STEP, CALL_RUN, CALL_PREVIEW, CALL_READ_SENSOR, CALL_READ_BODY, CALL_CLOSE } api_call;

/* These are not collective. */
spume_status api_check_none_open(void);
spume_status api_check_usable(const spume_simulation *handle);

/* Joins all processes of the job, starting MPI if need be. */
spume_status api_join_world(void);

/* As spume_case_load_on() and spume_open(), on all processes. The simulation alone holds the case. */
spume_status api_load_and_open(const char *path, const spume_options *options, spume_simulation **opened);

/* Starts a collective call: agrees on what this rank made of its handle and `arguments`, and on which call it is. */
spume_status api_begin_call(const spume_simulation *handle, api_call call, spume_status arguments);

/* Returns `status`, and ends the simulation if that is a failure. */
spume_status api_keep(spume_simulation *handle, spume_status status);

/* Closes the simulation that a caller has left open, if there is one. */
void api_close_any(void);
