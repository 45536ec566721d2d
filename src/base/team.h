/* Threads that share a job, such as a kernel's particles.
 *
 * OpenMP's team waits for every thread at the end of a loop, so one that has lost its core to another program holds up
 * all the others. Here the caller waits only for pieces that have been taken, and does the rest itself. */
#pragma once

#include <stdint.h>

typedef struct thread_team thread_team;
typedef void team_job(const void *context, uint32_t piece);

/* `threads` counts the caller. Those that the system refuses are done without. */
thread_team *team_start(int threads);
void team_stop(thread_team *team);

/* Calls `job` once for each piece from 0 on, in any order, and returns when all are done. */
void team_run(thread_team *team, team_job *job, const void *context, uint32_t pieces);
