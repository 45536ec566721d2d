/* What the command line asks for, parsed and checked. */
#pragma once

#include "base/status.h"
#include "case/options/assumptions.h"

#include <stdint.h>

typedef enum { BACKEND_AUTO, BACKEND_CUDA, BACKEND_CPU } backend_choice;
typedef enum { SIMD_AUTO, SIMD_BASELINE, SIMD_AVX2, SIMD_AVX512 } simd_choice;

enum {
  DEBUG_BUFFER_ALLOC = 1 << 0,
  DEBUG_BURSTS = 1 << 1,
  DEBUG_TIMING = 1 << 2,
  DEBUG_NANS = 1 << 3,      /* every buffer in its own allocation, filled with NaN */
  DEBUG_NO_OUTPUT = 1 << 4, /* no frames or checkpoints */
  DEBUG_NEIGHBORS = 1 << 5,
  DEBUG_FORCES = 1 << 6
};

/* The name and the help of each, in the same order. */
#define DEBUG_TOPICS(topic)                                                                                            \
  topic("buffer-alloc", "each rank's buffers, planned beside actual")                                                  \
      topic("bursts", "the candidate splits and their messages") topic("timing", "the time spent in each stage")       \
          topic("nans", "give each buffer its own allocation, filled with NaN")                                        \
              topic("no-output", "write no frames or checkpoints, for timing")                                         \
                  topic("neibs", "add each particle's neighbour count to the frames")                                  \
                      topic("forces", "add the rates of velocity and density to the frames")

#define THE_TERRAIN "[terrain]." /* in a key, stands for the one shape of that kind */

/* --set and the flags that stand for keys all end up as these. */
typedef struct {
  char *key, *value; /* a NULL value removes the key */
  char *flag;        /* as typed, for messages */
  bool is_fallback;  /* for a key that the case leaves out or sets to 0 */
} case_override;

/* What a resumed run's folder tells of its case. Zeroed for any other run. */
typedef struct {
  char *text, *origin; /* its resolved case, and the file that holds it */
  double file_end;     /* time.end as its case file stated it: 0 for none, and negative if that is not known */
  uint64_t last_step;
  bool has_finished;
  bool is_replaced;  /* by --overwrite, so it sets no default but the end time */
  char *packed_text; /* in place of `text`, where a case starts from a packing: it gives only defaults */
} earlier_run;

struct spume_options {
  size_t override_count;
  case_override *overrides;
  double particles_per_height; /* 0 if not given */
  uint64_t last_step;          /* UINT64_MAX if not given */

  char *directory; /* NULL if not given */
  char *note;      /* likewise */
  bool overwrite, last_frame_only, logs_losses_quietly;

  backend_choice backend;
  simd_choice simd;
  int threads; /* 0 if not given */
  size_t device_count;
  int *devices;
  bool has_placement_flags; /* --num-hosts or --byslot-scheduling, which change nothing */

  uint64_t device_memory; /* 0 if not given */
  enum { MARGIN_DEFAULT, MARGIN_BYTES, MARGIN_SHARE } margin_kind;
  uint64_t margin_bytes;
  double margin_share;           /* of free memory, 0 to 1 */
  uint64_t max_device_particles; /* 0 if not given */

  bool has_linearization;
  int linearization[3]; /* x = 0, y = 1, z = 2, fastest first */
  unsigned split_axes;  /* bit 0 for x, 1 for y, 2 for z; 0 for auto */

  enum { LISTS_AUTO, LISTS_STORED, LISTS_STREAMED } neighbor_lists;
  bool never_balances;
  enum { GPUDIRECT_AUTO, GPUDIRECT_ON, GPUDIRECT_OFF } gpudirect;

  char *resume;        /* a checkpoint, a run's folder or "auto"; NULL if not given */
  char *packing;       /* of --from-repack; NULL if not given */
  bool may_restart;    /* --resume auto has found no checkpoint, and `resume` is now the packing */
  bool resumes_repack; /* `resume` is that packing */
  earlier_run earlier; /* set by io/checkpoint/resume_settings.h, not by a flag */
  enum { CHECKPOINT_DEFAULT, CHECKPOINT_OFF, CHECKPOINT_SIMULATED, CHECKPOINT_WALL_CLOCK } checkpoint_clock;
  double checkpoint_every; /* seconds on that clock */
  int checkpoints;         /* how many to keep; 0 for all */
  bool has_checkpoints;    /* that count was given */
  bool keeps_packing;      /* the checkpoint of step 0 stays, besides those */
  double max_walltime;     /* seconds; 0 if not given */

  bool is_preview; /* set by that command, not by a flag */

  int ranks; /* for plan; 0 if not given */
  bool json;
  double assumed[ASSUMPTION_COUNT];
  unsigned debug;
};

/* Of NULL, the defaults. Release with spume_options_destroy(). */
spume_options *options_copy(const spume_options *options);
