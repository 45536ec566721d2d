/* The part of CUDA C++ that is used inside kernels. Threads run one at a time, so a __shared__ array is a static one
 * and an atomic is a plain operation. There is no __syncthreads(). */
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...)
#define __grid_constant__
#define __shared__ static

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned nx = 1, unsigned ny = 1, unsigned nz = 1) noexcept : x(nx), y(ny), z(nz) {}
};

struct alignas(16) uint4 {
  unsigned x, y, z, w;
};

struct alignas(16) float4 {
  float x, y, z, w;
};

extern dim3 threadIdx, blockIdx, blockDim, gridDim;

inline uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w) { return {x, y, z, w}; }
inline float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __clz(int bits) { return bits ? __builtin_clz(unsigned(bits)) : 32; }
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return unsigned((static_cast<unsigned long long>(high) << 32 | low) << shift % 32 >> 32);
}

/* Kernels read records through vector types, which nvcc allows and the host's aliasing rules do not. */
template <class T> T __ldg(const T *from) {
  T value;
  std::memcpy(&value, __builtin_assume_aligned(from, alignof(T)), sizeof value);
  return value;
}

template <class T> T __ldcs(const T *from) { return __ldg(from); }

template <class T, class Value> void __stcs(T *to, Value value) {
  const T stored = value;
  std::memcpy(__builtin_assume_aligned(to, alignof(T)), &stored, sizeof stored);
}

inline unsigned atomicAdd(unsigned *sum, unsigned term) { return (*sum += term) - term; }
inline unsigned long long atomicAdd(unsigned long long *sum, unsigned long long term) { return (*sum += term) - term; }

inline void atomicOr(unsigned *word, unsigned bits) { *word |= bits; }
inline unsigned atomicMax(unsigned *greatest, unsigned value) {
  const unsigned old = *greatest;
  if (value > old) *greatest = value;
  return old;
}

namespace mock {

unsigned warp_lane();

/* Waits for the rest of the warp. A lane that has returned, or is past the end of the block, gives 0xff bytes. */
uint64_t warp_exchange(unsigned mask, uint64_t bits, unsigned source);

} // namespace mock

template <class T> T __shfl_sync(unsigned mask, T value, int source) {
  static_assert(sizeof(T) <= sizeof(uint64_t));
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  bits = mock::warp_exchange(mask, bits, static_cast<unsigned>(source));
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T> T __shfl_xor_sync(unsigned mask, T value, int flipped) {
  return __shfl_sync(mask, value, static_cast<int>(mock::warp_lane()) ^ flipped);
}
