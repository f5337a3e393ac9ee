// Accesses that ptxas changes, and one of every width.
struct __align__(16) Padded {
  float x, y, z;
};
struct __align__(16) Mixed {
  double d;
  float f;
  short s;
  char a, b;
};
struct __align__(32) Wide {
  double a, b, c, d;
};

#define KERNEL(name, In, Out) extern "C" __global__ void name(const In* in, Out* out)
#define I threadIdx.x

KERNEL(x_and_z, float4, float) {
  float4 v = in[I];
  out[I] = v.x + v.z;
}
KERNEL(x_and_y, float4, float) {
  float4 v = in[I];
  out[I] = v.x + v.y;
}
KERNEL(three_of_four, float4, float) {
  float4 v = in[I];
  out[I] = v.x + v.y + v.z;
}
KERNEL(low_half, long long, int) { out[I] = in[I]; }
KERNEL(read_twice, float, float) { out[I] = __ldg(in + I) + __ldg(in + I); }
KERNEL(padded, Padded, Padded) {
  Padded v = in[I];
  v.x *= 2;
  v.y *= 2;
  v.z *= 2;
  out[I] = v;
}
KERNEL(mixed, Mixed, Mixed) {
  Mixed v = in[I];
  v.d *= 2;
  v.f *= 2;
  v.s *= 2;
  ++v.a;
  ++v.b;
  out[I] = v;
}
KERNEL(wide, Wide, Wide) { out[I] = in[I]; }
KERNEL(signed_bytes, signed char, short) { out[I] = in[I] * 300; }
KERNEL(signed_shorts, short, char) { out[I] = in[I] / 300; }
KERNEL(generic, double*, double*) { out[I][0] = in[I][0]; }
// Every width in shared and local memory too.
template <class T>
__device__ void stage(T* values, int index) {
  __shared__ T staged[64];
  T own[40];
  for (int k = 0; k < index; ++k) own[k] = values[k];
  staged[threadIdx.x] = own[index / 2];
  __syncthreads();
  values[threadIdx.x] = staged[index];
}
__global__ void staged(char* a, short* b, int* c, double* d, int4* e, int index) {
  stage(a, index), stage(b, index), stage(c, index), stage(d, index), stage(e, index);
}
