/* How the run in a folder ended, as its summary tells. Not collective. */
#pragma once

#include "io/directory.h"

typedef struct {
  enum { ENDING_NONE, ENDING_FINISHED, ENDING_STOPPED, ENDING_FAILED } kind; /* a killed run has none */
  uint64_t steps;
} run_ending;

run_ending ending_read(const directory *top);
