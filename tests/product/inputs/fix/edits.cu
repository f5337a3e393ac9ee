// Each fix that can be made. edits.fixed.cu is this file after all of them.
#include <cstdlib>
#ifdef NEVER
#include <cstdio>
#endif

typedef struct { float real, imag; } compx;
float norm(compx z) { return z.real * z.real + z.imag * z.imag; }
__global__ void scale(compx* data, compx factor) { data[threadIdx.x].real *= factor.real; }

template <class T>
struct Pair { T first, second; };
static_assert(sizeof(Pair<float>) == 8 && alignof(Pair<float>) == 4 && sizeof(Pair<double>) == 16);

struct Pixel { unsigned char r, g, b, a; };
__global__ void invert(const Pixel* in, Pixel* out) {
  Pixel p = in[threadIdx.x];
  out[threadIdx.x] = {p.a, p.b, p.g, p.r};
}

struct alignas(16) Sums { int a, b, c, d; };
__global__ void accumulate(Sums* sums, const Sums* terms) {
  const int i = threadIdx.x;
  sums[i].a += terms[i].a;
  sums[i].b += terms[i].b;
  sums[i].c += terms[i].c;
  sums[i].d += terms[i].d;
}
__global__ void fill(Sums* sums, int value) {
  Sums& mine = sums[threadIdx.x];
  mine.a = value; mine.b = 1; mine.c = 2; mine.d = 3;
}
__global__ void two_fields(Sums* partly, const Sums* from) {
  partly[threadIdx.x].a = from[threadIdx.x].c;
  partly[threadIdx.x].b = from[threadIdx.x].d;
}

struct Point { float x, y, z; };
__global__ void guarded(const Point* from, Point* to, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  to[i] = from[i];
}
__global__ void shifted(const Point* from, Point* to) { to[threadIdx.x + 1] = from[threadIdx.x]; }

struct Body {
  char kind;  // 0 or 1
  // In kilograms.
  double mass;
  float x, y;
  char flags;
  double charge;
};
void upload(Body* device) {
  Body* host = (Body*)malloc(8 * sizeof(Body));
  host[0] = {};
  cudaMemcpy(device, host, 8 * sizeof(Body), cudaMemcpyHostToDevice);
  free(host);
}

#define SIDE 32
__global__ void transpose(float* data) {
  __shared__ float tile[SIDE][SIDE];
  atomicAdd(&tile[threadIdx.y][threadIdx.x], data[threadIdx.x]);
  __syncthreads();
  data[threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

struct Table { float entries[64]; };
__device__ float look_up(const Table* table, int i);
__global__ void gather(Table lent, float* out);
__global__ void gather(Table lent, float* out) { out[0] = look_up(&lent, 1) + lent.entries[2]; }
