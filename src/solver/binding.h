/* Which device each rank computes on, and how much of its memory the rank may count on. */
#pragma once

#include "backend/cpu.h"
#include "backend/cuda.h"
#include "case/options/options.h"
#include "solver/transport.h"

#include <sched.h>

typedef struct {
  char host[64];
  gpu_description gpu;
  bool has_signs_of_gpu; /* whether or not CUDA can use one */
  cpu_set_t core_set;    /* those that it may run on */
  int cores, threads;
  int sharers;    /* ranks that draw on the same memory, this one included */
  uint32_t speed; /* at least 1, and only its ratio to other ranks' has a meaning. It is never measured. */
  uint64_t free_bytes;
} rank_binding;

typedef struct {
  backend *device; /* NULL after a failure */
  cpu_vectors vectors;
  const char *reason;        /* why this backend */
  bool is_direct;            /* MPI is given the device's own memory, as always on the CPU */
  transport_cause transport; /* why, on GPUs */
  rank_binding *ranks;
} job_binding;

/* For before MPI starts. `options` may be NULL. Not collective. */
void binding_prepare(const spume_options *options);

/* Collective. All ranks get the same backend and instruction set. */
spume_status binding_make(const spume_options *options, job_binding *binding);

/* Returns the device's failure, if it had one. Not collective. */
spume_status binding_release(job_binding *binding);

/* The table of hosts, ranks and devices, and warnings about it. At most `max_rows` ranks go to the screen. */
void binding_log(const job_binding *binding, const spume_options *options, int max_rows);
