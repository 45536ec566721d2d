/* Spume's commands as functions. The `spume` program is a thin layer over this header, and spume/simulation.h has the
 * parts that `run` is made of. Call everything from one thread: the one that started MPI, if it is running. */
#ifndef SPUME_SPUME_H
#define SPUME_SPUME_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The values are the program's exit statuses. */
typedef enum {
  SPUME_OK = 0,
  SPUME_BAD_INPUT = 2,
  SPUME_DOES_NOT_FIT = 3,
  SPUME_UNSTABLE = 4, /* or spoiled */
  SPUME_IO_FAILURE = 5,
  SPUME_DEVICE_FAILURE = 6,
  SPUME_STOPPED = 75 /* with a checkpoint, to be resumed */
} spume_status;

const char *spume_version(void);

/* Lines that name the commit, the CUDA architectures, and the MPI and HDF5 in use. */
const char *spume_build_description(void);

/* Why the last call failed. Under mpirun every rank gets the same status and message. */
const char *spume_message(void);

/* True in exactly one process of a job, or of the last simulation's communicator, so that a message is printed once. */
bool spume_is_first_process(void);

typedef struct spume_options spume_options;

typedef struct {
  const char *name;       /* without dashes: "safety-margin" */
  const char *value_name; /* "SIZE"; NULL for a switch */
  const char *help;
} spume_option_info;

spume_options *spume_options_create(void);
void spume_options_destroy(spume_options *options);

/* The options in the order of `spume --help`; NULL past the last. */
const spume_option_info *spume_option_at(size_t index);

/* Finds an option by name, with `-` and `_` alike. The message for an unknown name suggests the nearest. */
spume_status spume_option_find(const char *name, const spume_option_info **info);

/* Sets an option as the command line would. `value` is NULL for a switch. */
spume_status spume_options_set(spume_options *options, const char *name, const char *value);

/* These start MPI if need be, and every rank must call them. The first two catch signals while they last. NULL options
 * are the defaults, and a NULL path stands for the case of the run that they resume. */
spume_status spume_run(const char *case_path, const spume_options *options);
spume_status spume_preview(const char *case_path, const spume_options *options);
spume_status spume_devices(const spume_options *options);

/* Prints the memory plan on standard output. Needs no GPU and does not start MPI. */
spume_status spume_plan(const char *case_path, const spume_options *options);

/* Stops MPI if Spume started it. Call once, after printing any message. */
void spume_finish(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
