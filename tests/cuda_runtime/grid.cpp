/* Runs the threads of a kernel. They are plain calls, one after another, until one shuffles. From there the later lanes
 * of its warp run on fibers, each up to its next shuffle in turn, while that first lane keeps the caller's stack. */
#include "runtime.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <ucontext.h>

dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace mock {
namespace {

constexpr unsigned WARP_SIZE = 32;
constexpr size_t STACK_BYTES = size_t{1} << 20;
constexpr uint64_t UNDEFINED_BITS = ~uint64_t{0};

/* swapcontext() makes a system call at every switch and draws a warning from ASan; the builtin jumps do neither. */
struct Context {
  void *jump[5];
  bool started;
};

struct Lane {
  Context fiber;
  dim3 index;
  uint64_t offered, shown;
  bool returned;
};

struct Warp {
  const std::function<void()> *thread;
  Context leader_context;
  Lane lanes[WARP_SIZE];
  unsigned size, leader, running;
  bool shuffles;
} warp;

alignas(64) char stacks[WARP_SIZE][STACK_BYTES];

void fiber_main();

[[gnu::noinline, gnu::no_sanitize_address]] void context_enter(Context &context) {
  if (context.started) __builtin_longjmp(context.jump, 1);
  static ucontext_t start;
  getcontext(&start);
  start.uc_stack = {stacks[warp.running], 0, STACK_BYTES};
  makecontext(&start, fiber_main, 0);
  setcontext(&start);
}

[[gnu::noinline, gnu::no_sanitize_address]] void context_switch(Context &from, Context &to) {
  from.started = true;
  if (__builtin_setjmp(from.jump) == 0) context_enter(to);
}

void lane_select(unsigned lane) {
  warp.running = lane;
  threadIdx = warp.lanes[lane].index;
}

void lane_run() {
  (*warp.thread)();
  warp.lanes[warp.running].returned = true;
}

void fiber_main() {
  for (;;) {
    lane_run();
    context_switch(warp.lanes[warp.running].fiber, warp.leader_context);
  }
}

/* Takes each follower to its next shuffle or its end, and shows what all have offered. False if all have returned. */
bool warp_advance() {
  for (unsigned lane = warp.leader + 1; lane < warp.size; lane++) {
    if (warp.lanes[lane].returned) continue;
    lane_select(lane);
    context_switch(warp.leader_context, warp.lanes[lane].fiber);
  }
  lane_select(warp.leader);
  bool waiting = false;
  for (unsigned number = 0; number < WARP_SIZE; number++) {
    Lane &lane = warp.lanes[number];
    const bool present = number < warp.size && !lane.returned;
    lane.shown = present ? lane.offered : UNDEFINED_BITS;
    waiting = waiting || present;
  }
  return waiting;
}

dim3 index_split(uint64_t index, dim3 shape) {
  if (index < shape.x) return {static_cast<unsigned>(index), 0, 0};
  return {static_cast<unsigned>(index % shape.x), static_cast<unsigned>(index / shape.x % shape.y),
          static_cast<unsigned>(index / shape.x / shape.y)};
}

void warp_run(unsigned first_thread, unsigned size) {
  warp.size = size;
  warp.shuffles = false;
  for (unsigned lane = 0; lane < size; lane++) {
    warp.lanes[lane].index = index_split(first_thread + lane, blockDim);
    warp.lanes[lane].returned = false;
  }
  for (unsigned lane = 0; lane < size && !warp.shuffles; lane++) {
    warp.leader = lane;
    lane_select(lane);
    lane_run();
  }
  while (warp.shuffles) warp.shuffles = warp_advance();
}

} // namespace

unsigned warp_lane() { return warp.running; }

uint64_t warp_exchange(unsigned mask, uint64_t bits, unsigned source) {
  if (mask != 0xffffffff) misuse_abort("only a shuffle with the full mask is supported");
  Lane &lane = warp.lanes[warp.running];
  lane.offered = bits;
  if (warp.running == warp.leader) {
    warp.shuffles = warp_advance();
  } else {
    context_switch(lane.fiber, warp.leader_context);
  }
  return warp.lanes[source % WARP_SIZE].shown;
}

void grid_run(dim3 grid, dim3 block, uint64_t seed, const std::function<void()> &thread) {
  std::vector<uint64_t> order(uint64_t{grid.x} * grid.y * grid.z);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937_64(seed));
  gridDim = grid;
  blockDim = block;
  warp.thread = &thread;
  const unsigned threads = block.x * block.y * block.z;
  for (const uint64_t index : order) {
    blockIdx = index_split(index, grid);
    for (unsigned first = 0; first < threads; first += WARP_SIZE) warp_run(first, std::min(WARP_SIZE, threads - first));
  }
}

} // namespace mock
