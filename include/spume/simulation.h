/* A simulation under a program's control. Units are SI, and a 2D case has y = 0.
 *
 * A process has one simulation open at a time. All its ranks make each call that is marked "collective", in the same
 * order, and get the same status and message, whichever of them had the fault. A call that is refused for its arguments
 * changes nothing. After any other failure, or SPUME_STOPPED, calls return that again until spume_close(). */
#ifndef SPUME_SIMULATION_H
#define SPUME_SIMULATION_H

#include "spume/spume.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct spume_case spume_case;
typedef struct spume_simulation spume_simulation;

typedef struct {
  uint64_t id;       /* the frames' "Part id" */
  const char *shape; /* the name of the shape that it came from, or ""; lasts as long as the simulation */
  bool is_wall;
  int fluid; /* its number among the case's `fluids` that shapes use, from 0; for a wall, that of the densest */
  double position[3], velocity[3];
  double pressure, density, mass;
} spume_particle;

/* Of a rigid body, in the case's axes. */
typedef struct {
  double displacement[3]; /* of its pivot or centre of mass, since time 0 */
  double orientation[4];  /* its turn since time 0, as a unit quaternion: w, x, y, z */
  double velocity[3], acceleration[3];
  double spin[3], spin_rate[3]; /* rad/s and rad/s^2 */
} spume_motion;

/* Reads and checks a case, with a copy of `options`, which may be NULL. If they resume a run, a NULL `path` stands for
 * its case. Needs no MPI. `*loaded` is NULL on failure. */
spume_status spume_case_load(const char *path, const spume_options *options, spume_case **loaded);

/* Harmless on NULL, and while a simulation uses the case. */
void spume_case_destroy(spume_case *loaded);

/* A callback returns 0, or anything else to fail the call that it serves. It cannot call functions of the simulation.
 *
 * This one gets each fluid particle as the case would start it, on the rank that owns it, and may change its velocity
 * and pressure. A resumed run does not call it. */
typedef int spume_state_callback(void *context, spume_particle *particle);
spume_status spume_case_set_initial_state(spume_case *loaded, spume_state_callback *callback, void *context);

/* This one moves a wall that has `motion = { type = "callback"; }`. It gets `motion` at rest, and must give the same
 * bits on all ranks. The times never decrease: 0 unless the run resumes later, and then each step's middle and end. */
typedef int spume_motion_callback(void *context, double time, spume_motion *motion);
spume_status spume_case_set_motion(spume_case *loaded, const char *wall, spume_motion_callback *callback,
                                   void *context);

/* Collective over all processes of the job; spume/communicator.h has a version for some of them. Starts MPI if need be,
 * makes the output folder and the particles. A rank whose spume_case_load() failed passes its NULL, and all ranks then
 * get that failure. `*opened` is NULL on failure. */
spume_status spume_open(spume_case *loaded, spume_simulation **opened);

/* Collective. Each writes the series, frames and checkpoints that are due. A step past the end is refused. */
spume_status spume_step(spume_simulation *handle);
spume_status spume_run_to_end(spume_simulation *handle);

/* Collective, in place of stepping: describes the case, writes frame 0 and finishes. */
spume_status spume_write_preview(spume_simulation *handle);

/* For NULL these give true, NaN and 0. */
bool spume_is_finished(const spume_simulation *handle);
double spume_time(const spume_simulation *handle);
uint64_t spume_step_number(const spume_simulation *handle);

/* Collective: what a row of the series would hold now. Reading never changes the result. */
spume_status spume_read_gauge(spume_simulation *handle, const char *name, double *level);
spume_status spume_read_probe(spume_simulation *handle, const char *name, double *pressure, double velocity[3]);
spume_status spume_read_raw_pressure(spume_simulation *handle, const char *name, double *pressure); /* NAME.p_raw */
spume_status spume_read_force(spume_simulation *handle, const char *name, double force[3], double moment[3]);
spume_status spume_read_body(spume_simulation *handle, const char *name, double position[3], spume_motion *motion);

/* This rank's particles, whose number and order change with each step. The second fills at most `capacity`, from number
 * `first` on, and says how many: 0 past the last. */
uint64_t spume_particle_count(const spume_simulation *handle);
spume_status spume_read_particles(spume_simulation *handle, uint64_t first, size_t capacity, spume_particle *particles,
                                  size_t *count);

/* Collective. Writes summary.json, frees the simulation, and returns how it ended. Before the case's end, it finishes
 * the run as --maxiter would, with a checkpoint and a last frame. Harmless on NULL if none is open. */
spume_status spume_close(spume_simulation *handle);

/* Between these, SIGUSR1, SIGINT, SIGTERM and SIGXCPU stop a simulation with a checkpoint, as do SIGHUP and SIGPIPE
 * unless they are ignored, and SIGUSR2 asks for a checkpoint. Outside them Spume leaves the process's signals alone. */
void spume_catch_signals(void);
void spume_release_signals(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
