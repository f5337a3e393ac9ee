// Every kernel reads every other float and writes adjacent ones.
#define KERNEL(name, ...) extern "C" __global__ void name(const float* in, float* out, __VA_ARGS__)
#define FIRST blockIdx.x * blockDim.x + threadIdx.x
#define STRIDE gridDim.x * blockDim.x

KERNEL(grid_stride, int n) { for (int i = FIRST; i < n; i += STRIDE) out[i] = sinf(in[2 * i]); }
KERNEL(fixed_bound, int) { for (int i = FIRST; i < 1 << 20; i += STRIDE) out[i] = in[2 * i]; }
KERNEL(wide_index, long n) { for (long i = FIRST; i <= n; i += STRIDE) out[i] = in[2 * i]; }
KERNEL(fixed_stride, int n) { for (int i = threadIdx.x; i < n; i += 384) out[i] = in[2 * i]; }
KERNEL(unrolled, int n) {
#pragma unroll 4
  for (int i = FIRST; i < n; i += STRIDE) out[i] = in[2 * i];
}
KERNEL(up_to_a_pointer, const float* end) {
  for (in += 2 * threadIdx.x, out += threadIdx.x; in < end; in += 512, out += 256) *out = *in;
}
