/* Writing and reading one checkpoint: a run's whole state, independent of the rank count and the backend. */
#pragma once

#include "io/checkpoint/format.h"
#include "particles/particle_source.h"

/* All but the particles. */
typedef struct {
  int32_t format; /* of the file that it was read from */
  checkpoint_header header;
  char *case_text, *warnings; /* the second is JSON */
  double *frame_times;
  run_forcing forcing;
} checkpoint_record;

/* The checkpoint that a run goes on from. */
typedef struct {
  char path[PATH_MAX + sizeof(file_name)];
  file_name name;
  uint64_t step;
  uint64_t damaged_through;  /* the later ones up to this step were found damaged; 0 if none was */
  char run_folder[PATH_MAX]; /* its own run's folder if the output continues there; else empty */
} checkpoint_choice;

/* Collective. Stores rank 0's header, after filling in what follows from the texts and the particles. */
spume_status checkpoint_file_write(const directory *place, const char *name, checkpoint_record *contents,
                                   const physics_model *model, const particle_source *particles);

typedef struct checkpoint_reader checkpoint_reader;

/* Collective. Opens the chosen file, compares its case with `setup`, and verifies every checksum. After a failure
 * `*reader` is NULL, and `*is_damaged` tells a fault in the file's contents from any other. */
spume_status checkpoint_file_open(const checkpoint_choice *choice, const simulation_case *setup,
                                  checkpoint_reader **reader, bool *is_damaged);

void checkpoint_close(checkpoint_reader *reader); /* not collective; harmless on NULL */

/* These last as long as the reader. */
const checkpoint_record *checkpoint_contents(const checkpoint_reader *reader);
const checkpoint_choice *checkpoint_chosen(const checkpoint_reader *reader);

/* New arrays for the case: as the reader holds them, or zeros if it is NULL. Not collective. */
run_forcing forcing_make(const simulation_case *setup, const checkpoint_reader *reader);
void forcing_release(run_forcing *forcing);

/* Refuses a grid other than the one that the stored positions refer to. */
spume_status checkpoint_check_grid(const checkpoint_reader *reader, const cell_grid *grid);

/* This rank's even share of the particles, wherever they lie. The bits of a pressure term are its tag alone. */
particle_source checkpoint_particles(checkpoint_reader *reader);

/* A new string, after a success. Not collective, and needs no MPI. */
spume_status checkpoint_read_case(const checkpoint_choice *choice, char **text);
