/* What the plan's model of parallel efficiency takes for granted, and --assume changes. docs/scaling.md has their
 * sources.
 *
 *     X(NAME, its name for users, default, least)
 *
 * For the exchanges and the bytes, 0 stands for what the case's scheme sends. For the steps per rebuild it means never,
 * for those per rebalance that they follow from the drift, and for the staging that halos go straight to MPI. */
#pragma once

#define MODEL_ASSUMPTIONS(X)                                                                                           \
  X(PARTICLE_NS, "particle-ns", 0.56, 1e-6)                                                                            \
  X(REBUILD_NS, "rebuild-ns", 0.5, 0)                                                                                  \
  X(HALO_NS, "halo-ns", 0.16, 0)                                                                                       \
  X(STEPS_PER_REBUILD, "steps-per-rebuild", 1.7, 0)                                                                    \
  X(STEPS_PER_REBALANCE, "steps-per-rebalance", 0, 0)                                                                  \
  X(DRIFT, "drift", 0.004, 0)                                                                                          \
  X(IMBALANCE, "imbalance", 1, 1)                                                                                      \
  X(EXCHANGES, "exchanges", 0, 0)                                                                                      \
  X(STEP_BYTES, "step-bytes", 0, 0)                                                                                    \
  X(REBUILD_BYTES, "rebuild-bytes", 0, 0)                                                                              \
  X(LATENCY_US, "latency-us", 20, 0)                                                                                   \
  X(NETWORK_GBS, "network-gbs", 10, 1e-9)                                                                              \
  X(STAGING_GBS, "staging-gbs", 20, 0)

#define ASSUMPTION_CONSTANT(NAME, ...) ASSUMED_##NAME,
enum { MODEL_ASSUMPTIONS(ASSUMPTION_CONSTANT) ASSUMPTION_COUNT };

#define ASSUMPTION_NAME(NAME, name, ...) name,
#define ASSUMPTION_DEFAULT(NAME, name, value, least) value,
#define ASSUMPTION_LEAST(NAME, name, value, least) least,
