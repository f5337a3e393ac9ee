// The rows are 92 bytes apart. A test of the source says nothing of a destination that moves by something else.
#include <cstdint>

template <class T>
__device__ bool is_aligned(const T* pointer) { return reinterpret_cast<uintptr_t>(pointer) % 16 == 0; }

__device__ void copy_testing_source(const short* from, short* to) {
  if ((reinterpret_cast<uintptr_t>(from) & 15) == 0) {
    auto* wide_to = reinterpret_cast<int4*>(to);  // expect: misaligned-cast
    wide_to[threadIdx.x] = reinterpret_cast<const int4*>(from)[threadIdx.x];
  }
}
__device__ void copy_leaving_early(const short* from, short* to) {
  const bool fast = is_aligned(from);
  if (!fast) return;
  *reinterpret_cast<int4*>(to) = *reinterpret_cast<const int4*>(from);  // expect: misaligned-cast
}
__device__ void copy_testing_both(const short* from, short* to) {
  if (((reinterpret_cast<uintptr_t>(from) | reinterpret_cast<uintptr_t>(to)) & 15) == 0)
    *reinterpret_cast<int4*>(to) = *reinterpret_cast<const int4*>(from);
  if (is_aligned(from) && is_aligned(to)) *reinterpret_cast<int4*>(to) = *reinterpret_cast<const int4*>(from);
}

__global__ void fill_cache(const short* keys, short* cache, const int64_t* slots, int64_t stride, int head) {
  const short* from = keys + blockIdx.x * stride;
  short* to = cache + slots[blockIdx.x] * head;
  copy_testing_source(from, to);
  copy_leaving_early(from, to);
  copy_testing_both(from, to);
}
void start(const short* keys, short* cache, const int64_t* slots) { fill_cache<<<8, 64>>>(keys, cache, slots, 46, 46); }

__global__ void copy_rows(const float* in, float* out, float* other, int width, int other_width) {
  const float* from = in + blockIdx.x * width;
  if (is_aligned(from)) *reinterpret_cast<float4*>(out + blockIdx.x * width) = *reinterpret_cast<const float4*>(from);
  if (is_aligned(from) && other_width % 4 == 0)
    *reinterpret_cast<float4*>(other + blockIdx.x * other_width) = *reinterpret_cast<const float4*>(from);
}

// The same step under another name, and a step from a pointer that was itself tested.
__global__ void copy_named_rows(const float* in, float* out, int width) {
  const size_t row = blockIdx.x * width;
  if (is_aligned(in + blockIdx.x * width)) *reinterpret_cast<float4*>(out + row) = {};
  if (is_aligned(out)) *reinterpret_cast<float4*>(out + row) = {};
}
