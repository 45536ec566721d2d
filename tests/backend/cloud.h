/* A cloud of particles on one rank of the backend that SPUME_TEST_BACKEND names (cpu by default).
 * Tests of the physics see the solver through this file alone. */
#pragma once

#include "backend/plain.h"
#include "domain/subdomain.h"
#include "support/suite.h"

typedef struct {
  physics_model model;
  double size[3]; /* the cloud fills [0, size) */
  int axis[3];
  size_t count;
  double wall_share;

  bool takes_general_loop;
  double wall_top;       /* walls lie only below this z; 0 for anywhere */
  uint32_t list_entries; /* planned; 0 for the model's */
  uint64_t budget;       /* 0 for no limit */
  bool streams_lists;
  double sparse_share; /* of the lines */
  int cpu_vectors;     /* 1 + a cpu_vectors; 0 for the best */
  uint64_t seed;
  bool is_lattice;  /* one particle on each site, in place of `count` at random */
  double jitter;    /* of the sites, in spacings */
  double speed;     /* the greatest along an axis, of the random velocities */
  bool walls_slide; /* walls get such velocities too */
  plain_body body;  /* of every other wall, if the model has moving walls */
  double dt;
  /* In place of random states. It gets fluid 0 at rest in its place, and may leave the density 0 for that at rest. */
  void (*paint)(const physics_model *model, plain_particle *item);
  const plain_particle *items; /* `count` of them, in place of any of the above */
} cloud_spec;

/* In the standard scheme the body floats, and has its sums after those of the shapes. */
enum { CLOUD_BODY_SUMS = FLUID_SUMS + SHAPE_COUNT * SHAPE_SUMS, CLOUD_SUMS = CLOUD_BODY_SUMS + BODY_SUMS };

typedef struct {
  cloud_spec spec;
  cell_grid grid;
  partition decomposition;
  subdomain local;
  step_conditions conditions;
  bool is_at_middle; /* of a step */
} cloud;

/* Water at a spacing of 0.01 m, in a box of a few thousand particles. */
cloud_spec cloud_usual(uint64_t seed);

/* Imports random particles and indexes them. */
spume_status cloud_open(cloud *test, const cloud_spec *spec);
void cloud_close(cloud *test);

/* Runs the passes before the forces, and returns spec.count particles in storage order, for the caller to free.
 * There are loads only between steps. */
plain_particle *cloud_evaluate(cloud *test);

/* Each follows a cloud_evaluate(). A force pass takes Verlet a whole step on, and the predictor-corrector half. */
void cloud_filter(cloud *test);
void cloud_run_forces(cloud *test, double last_dt);

/* The particles as they are, with no pass run, in a new array. */
plain_particle *cloud_state(cloud *test);

/* The same as stored. */
particle *cloud_particles(cloud *test);

/* Fills in what a frame reports, from the pass of either scheme that finds it. */
void cloud_read_diagnostics(cloud *test, const kernel_call *pass, plain_particle *items);

vec vec_of(double factor, const float parts[3]);
mat mat_of(double factor, const float parts[6]); /* from xx, yy, zz, yz, zx, xy */

/* Positions in metres, a's less b's, by the nearest image. */
void cloud_offset(const cloud *test, const particle *a, const particle *b, double offset[3]);

/* Exits with 77, for ctest to call the suite skipped, if the backend has no device. */
void cloud_require_backend(void);
bool cloud_is_on_cpu(void);

void add_list_tests(TCase *tests);
void add_equation_tests(TCase *tests);
void add_standard_tests(TCase *tests);
void add_known_flow_tests(TCase *tests);
void add_index_tests(TCase *tests);
