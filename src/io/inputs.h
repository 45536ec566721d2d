/* The files that a run reads, known by their inodes, so that no link or other spelling of a path hides one. */
#pragma once

#include "case/case.h"
#include "io/directory.h"

typedef struct {
  size_t count;
  uint64_t (*files)[2]; /* device and inode, sorted */
} input_set;

/* The case's files, and `checkpoint` unless it is NULL. */
input_set input_set_make(const simulation_case *setup, const char *checkpoint);
void input_set_release(input_set *inputs);

bool input_set_holds(const input_set *inputs, const directory *place, const char *name);
