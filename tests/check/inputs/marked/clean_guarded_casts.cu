#include <cstdint>

__device__ bool is_aligned(const void* p) { return reinterpret_cast<uintptr_t>(p) % 16 == 0; }

__global__ void guards(const float* in, float4* out, int n, int offset, bool wide) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i % 4 == 0) out[i] = *reinterpret_cast<const float4*>(in + i);
  if (is_aligned(in + i)) out[i] = *reinterpret_cast<const float4*>(in + i);
  const float4* early = reinterpret_cast<const float4*>(in + i);
  if ((i & 3) == 0 && i < n) out[i] = *early;
  out[i] = *reinterpret_cast<const float4*>(in + offset);
  out[i] = *reinterpret_cast<const float4*>(in + i / 4 * 4);
  out[i] = *reinterpret_cast<const float4*>(in + (i << 2));
  out[i] = i % 4 ? float4{} : *reinterpret_cast<const float4*>(in + i);
  if (wide) out[i] = *reinterpret_cast<const float4*>(in + i);
  memcpy(out, reinterpret_cast<const float4*>(in + i), 16);
  if (threadIdx.x & 3) return;
  out[i] = *reinterpret_cast<const float4*>(in + threadIdx.x);
}

__device__ void round_up(int& count) { count = (count + 3) / 4 * 4; }

__global__ void adjusts(const float* in, float4* out, int n, int head) {
  const float* p = in + threadIdx.x;
  while (reinterpret_cast<uintptr_t>(p) & 15) ++p;
  out[0] = *reinterpret_cast<const float4*>(p);
  out[1] = *reinterpret_cast<const float4*>((reinterpret_cast<uintptr_t>(in + 1) + 15) & ~uintptr_t(15));
  int count = 5;
  round_up(count);
  out[2] = *reinterpret_cast<const float4*>(in + count);
  int i = 0;
  for (; i < head; ++i) out[3].x += in[i];
  for (; i + 4 <= n; i += 4) out[i] = *reinterpret_cast<const float4*>(in + i);
  int sum = 1;
  for (int k = 0; k < 7; ++k) sum += 1;
  out[4] = *reinterpret_cast<const float4*>(in + sum);
}

__global__ void one_thread(const float* in, float4* out) { *out = *reinterpret_cast<const float4*>(in + threadIdx.x); }
__global__ void compensated(const float* in, float4* out) { *out = *reinterpret_cast<const float4*>(in + 1); }
__global__ void rows(const float* in, float4* out, int pitch) {
  out[blockIdx.x] = *reinterpret_cast<const float4*>(in + blockIdx.x * pitch);
}
void start(float* in, float4* out) {
  one_thread<<<1, 1>>>(in, out);
  compensated<<<1, 1>>>(in + 3, out);
  const int pitch = 30;
  if (pitch % 4 == 0) rows<<<8, 1>>>(in, out, pitch);
  rows<<<8, 1>>>(in, out, 32);
}
