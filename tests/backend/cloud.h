/* A cloud of particles on one rank of the backend that SPUME_TEST_BACKEND names (cpu by default). */
#pragma once

#include "domain/subdomain.h"
#include "support/suite.h"

typedef struct {
  physics_model model;
  double size[3]; /* the cloud fills [0, size) */
  int axis[3];
  size_t count;
  double wall_share;
  uint32_t list_entries; /* planned; 0 for the model's */
  uint64_t budget;       /* 0 for no limit */
  bool streams_lists;
  double sparse_share; /* of the lines */
  int cpu_vectors;     /* 1 + a cpu_vectors; 0 for the best */
  uint64_t seed;
  bool is_lattice; /* one particle on each site, in place of `count` at random */
  double jitter;   /* of the sites, in spacings */
  void (*paint)(const physics_model *model, const double at[3], record *state); /* in place of random states */
} cloud_spec;

typedef struct {
  cloud_spec spec;
  cell_grid grid;
  partition decomposition;
  subdomain local;
} cloud;

/* Water at a spacing of 0.01 m, in a box of a few thousand particles. */
cloud_spec cloud_usual(uint64_t seed);

/* Imports random particles and indexes them. */
spume_status cloud_open(cloud *test, const cloud_spec *spec);
void cloud_close(cloud *test);

/* A new array, in storage order. */
particle *cloud_particles(cloud *test);

/* Positions in metres, a's less b's, by the nearest image. */
void cloud_offset(const cloud *test, const particle *a, const particle *b, double offset[3]);

/* Exits with 77, for ctest to call the suite skipped, if the backend has no device. */
void cloud_require_backend(void);
bool cloud_is_on_cpu(void);

void add_list_tests(TCase *tests);
void add_force_tests(TCase *tests);
void add_full_force_tests(TCase *tests);
void add_known_flow_tests(TCase *tests);
void add_smoothing_tests(TCase *tests);
void add_index_tests(TCase *tests);
void add_team_tests(TCase *tests);
