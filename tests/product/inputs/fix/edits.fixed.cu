// Each fix that can be made. edits.fixed.cu is this file after all of them.
#include <cstdlib>
#include <aligned/access.hpp>
#include <aligned/warp_access.hpp>
#ifdef NEVER
#include <cstdio>
#endif

typedef struct alignas(8) { float real, imag; } compx;
float norm(const compx& z) { return z.real * z.real + z.imag * z.imag; }
__global__ void scale(compx* data, compx factor) { data[threadIdx.x].real *= factor.real; }

template <class T>
struct alignas(sizeof(T) == 8 ? 16 : alignof(T)) Pair { T first, second; };
static_assert(sizeof(Pair<float>) == 8 && alignof(Pair<float>) == 4 && sizeof(Pair<double>) == 16);

struct alignas(4) Pixel { unsigned char r, g, b, a; };
__global__ void invert(const Pixel* in, Pixel* out) {
  Pixel p = aligned::load(&in[threadIdx.x]);
  aligned::store(&out[threadIdx.x], {p.a, p.b, p.g, p.r});
}

struct alignas(16) Sums { int a, b, c, d; };
__global__ void accumulate(Sums* sums, const Sums* terms) {
  const int i = threadIdx.x;
  auto sums_value = aligned::load(&sums[i]);
  const auto terms_value = aligned::load(&terms[i]);
  sums_value.a += terms_value.a;
  sums_value.b += terms_value.b;
  sums_value.c += terms_value.c;
  sums_value.d += terms_value.d;
  aligned::store(&sums[i], sums_value);
}
__global__ void fill(Sums* sums, int value) {
  Sums& mine = sums[threadIdx.x];
  Sums mine_value;
  mine_value.a = value; mine_value.b = 1; mine_value.c = 2; mine_value.d = 3;
  aligned::store(&mine, mine_value);
}
__global__ void two_fields(Sums* partly, const Sums* from) {
  const auto from_value = aligned::load(&from[threadIdx.x]);
  partly[threadIdx.x].a = from_value.c;
  partly[threadIdx.x].b = from_value.d;
}

struct Point { float x, y, z; };
__global__ void guarded(const Point* from, Point* to, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  aligned::warp_store(to, i, count, aligned::warp_load(from, i, count));
}
__global__ void shifted(const Point* from, Point* to) { aligned::warp_store(&to[threadIdx.x + 1], 0, 1, aligned::warp_load(&from[threadIdx.x], 0, 1)); }

struct Body {
  // In kilograms.
  double mass;
  double charge;
  float x, y;
  char kind;  // 0 or 1
  char flags;
};
void upload(Body* device) {
  Body* host = (Body*)malloc(8 * sizeof(Body));
  host[0] = {};
  cudaMemcpy(device, host, 8 * sizeof(Body), cudaMemcpyHostToDevice);
  free(host);
}

#define SIDE 32
__global__ void transpose(float* data) {
  __shared__ float tile[SIDE][SIDE + 1];
  atomicAdd(&tile[threadIdx.y][threadIdx.x], data[threadIdx.x]);
  __syncthreads();
  data[threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

struct Table { float entries[64]; };
__device__ float look_up(const Table* table, int i);
__global__ void gather(const __grid_constant__ Table lent, float* out);
__global__ void gather(const __grid_constant__ Table lent, float* out) { out[0] = look_up(&lent, 1) + lent.entries[2]; }
