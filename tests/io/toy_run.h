/* A mock run whose state follows from its step, on any number of ranks. */
#pragma once

#include "comm/comm.h"
#include "fixture.h"
#include "io/checkpoint/catalog.h"

#define CHECKPOINT(step) "out/checkpoints/checkpoint_00000000" #step ".h5"

/* Reset for each test. Of three ranks, the middle one has no particles. */
typedef struct {
  uint64_t particles;
  int keep;
  spume_status (*after_first_batch)(void);
} toy_settings;
extern toy_settings toy;
extern const cell_grid toy_grid;

/* As scratch_enter() and scratch_leave(), with toy_run.cfg in `setup`. */
void toy_enter(void);
void toy_leave(void);
void toy_override(char *key, char *value); /* loads the case again */

spume_status toy_checkpoint(run_output *output, uint64_t step);

/* Starts or resumes as `options` says, and goes on through `last_step`. Each step has a row, every second one a frame,
 * and every third one but step 0 a checkpoint. */
spume_status toy_run(uint64_t last_step);

/* Opens what `options` names, and compares all of it with the state at `step`. */
void expect_resumable(uint64_t step);

/* A hash of the names and bytes of all files in and under a folder, but for its log, lock and damaged checkpoints. */
uint64_t folder_digest(const char *path);

/* These are collective, and rank 0 acts. */
void flip_byte(const char *path, uint64_t offset, unsigned char mask);
#define ON_FIRST_RANK(...)                                                                                             \
  do {                                                                                                                 \
    comm_reduce_status(SPUME_OK);                                                                                      \
    if (comm_rank() == 0) {                                                                                            \
      __VA_ARGS__;                                                                                                     \
    }                                                                                                                  \
    comm_reduce_status(SPUME_OK);                                                                                      \
  } while (0)

uint64_t file_size(const char *path);

/* Tests that run on one rank and on three. */
void add_checkpoint_tests(TCase *tests);
void add_resume_tests(TCase *tests);
