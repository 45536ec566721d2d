/* Writing and reading one checkpoint file. */
#pragma once

#include "io/checkpoint_format.h"
#include "io/checkpoint_list.h"

/* All but the particles. */
typedef struct {
  checkpoint_header header;
  char *case_text, *warnings; /* the second is JSON */
  double *frame_times;
  run_forcing forcing;
} checkpoint_record;

/* Collective. Stores rank 0's header, after filling in its counts of particles and of the texts' bytes. */
spume_status checkpoint_file_write(const directory *place, const char *name, checkpoint_record *contents,
                                   const particle_source *particles);

/* Each rank reads for itself, so that damage which only one of them meets cannot hang the others. */
struct checkpoint_reader {
  char *path;
  int32_t format;
  checkpoint_choice choice;
  checkpoint_record record;
  hid_t file, columns[COLUMN_COUNT];
  uint64_t first, count; /* this rank's rows */
  column_buffer buffer;
  particle batch[STAGING_PARTICLES];
};

/* Collective. Opens the file, compares its case with `setup`, and verifies every checksum. After a failure `*reader` is
 * NULL, and `*is_damaged` tells a fault in the file's contents from any other. */
spume_status checkpoint_file_open(const char *path, const simulation_case *setup, checkpoint_reader **reader,
                                  bool *is_damaged);

/* A new string, after a success. Not collective, and needs no MPI; nor does the next. */
spume_status checkpoint_read_case(const char *path, char **text);

typedef struct {
  char path[PATH_MAX + sizeof(file_name)]; /* of the one that is named, or the newest; empty if there is none */
  char run_folder[PATH_MAX];               /* of its own run; empty if it is kept elsewhere */
  size_t count;                            /* of the checkpoints in its folder */
} checkpoint_whereabouts;

/* What options->resume names. */
spume_status checkpoint_locate(const spume_options *options, checkpoint_whereabouts *found);
