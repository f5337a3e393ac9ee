// Kernels on a struct of BYTES bytes, which struct_speed.cpp compiles with NVRTC for each size.

#include <aligned/elementwise.hpp>
#include <aligned/warp_access.hpp>

#if BYTES % 4 == 0
using scalar = unsigned;
#elif BYTES % 2 == 0
using scalar = unsigned short;
#else
using scalar = unsigned char;
#endif

constexpr int fields = BYTES / sizeof(scalar);
constexpr int unrolled = fields <= 256 ? fields : 32;

struct alignas(scalar) alignas(ALIGNMENT) record {
  scalar field[fields];
};

// Fields change places, so a kernel that skipped the transposition would get a different result.
__device__ __forceinline__ void change_all(const record& in, record& out) {
#pragma unroll unrolled
  for (int i = 1; i < fields; ++i) out.field[i - 1] = ~in.field[i];
  out.field[fields - 1] = ~in.field[0];
}

__device__ __forceinline__ record all_changed(record in) {
  record out;
  change_all(in, out);
  return out;
}

__device__ __forceinline__ void change_three(record& r) {
  r.field[0] += 3 * r.field[fields - 1];
  r.field[fields / 2] ^= 5;
  r.field[fields - 1] -= 7;
}

__device__ __forceinline__ unsigned checksum(record r) {
  unsigned sum = 0;
#pragma unroll unrolled
  for (int i = 0; i < fields; ++i) sum += r.field[i] * (i + 1);
  return sum;
}

__device__ size_t thread_index() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ size_t grid_threads() { return size_t{gridDim.x} * blockDim.x; }

#define KERNEL(name, Out) \
  extern "C" __global__ void name(const record* in, Out* out, size_t count, const unsigned* indices)

#if defined(SWEEP) || defined(GRIDS)
KERNEL(elementwise, record) {
  aligned::elementwise(
      count, [](size_t, const record& from, record& to) { change_all(from, to); }, aligned::reads(in),
      aligned::writes(out));
}
#endif

#if defined(SWEEP)
KERNEL(plain, record) { out[thread_index()] = all_changed(in[thread_index()]); }

KERNEL(warp, record) {
  aligned::warp_store(out, thread_index(), count, all_changed(aligned::warp_load(in, thread_index(), count)));
}

KERNEL(elementwise_copy, record) {
  const auto copy_and_change = [](size_t, const record& from, record& to) { change_three(to = from); };
  aligned::elementwise(count, copy_and_change, aligned::reads(in), aligned::writes(out));
}

KERNEL(plain_in_place, record) { change_three(out[thread_index()]); }

KERNEL(elementwise_in_place, record) {
  aligned::elementwise(count, [](size_t, record& r) { change_three(r); }, aligned::updates(out));
}

// Only device code knows the type.
KERNEL(count_blocks, unsigned) {
  out[0] = aligned::elementwise_blocks<record, record>(count, blockDim.x);
  out[1] = aligned::elementwise_blocks<record>(count, blockDim.x);
}
#elif defined(GRIDS)
KERNEL(plain, record) {
  for (size_t i = thread_index(); i < count; i += grid_threads()) out[i] = all_changed(in[i]);
}

KERNEL(warp, record) {
  for (size_t i = thread_index(); i < count; i += grid_threads()) {
    aligned::warp_store(out, i, count, all_changed(aligned::warp_load(in, i, count)));
  }
}

KERNEL(plain_read, unsigned) {
  for (size_t i = thread_index(); i < count; i += grid_threads()) out[i] = checksum(in[i]);
}

KERNEL(warp_read, unsigned) {
  for (size_t i = thread_index(); i < count; i += grid_threads())
    out[i] = checksum(aligned::warp_load(in, i, count));
}
#elif defined(GATHER)
KERNEL(plain, unsigned) { out[thread_index()] = checksum(in[indices[thread_index()]]); }
KERNEL(warp, unsigned) {
  out[thread_index()] = checksum(aligned::warp_load(in, indices[thread_index()], count));
}
#endif
