#include <cstdlib>
#ifdef NEVER
#include <cstdio>
#endif

struct alignas(4) Pixel { unsigned char r, g, b, a; };
__global__ void invert(const Pixel* in, Pixel* out) {
  Pixel p = in[threadIdx.x];  // move-whole invert 4
  out[threadIdx.x] = {p.a, p.b, p.g, p.r};  // move-whole invert 4
}

struct alignas(16) Sums { int a, b, c, d; };
__global__ void accumulate(Sums* sums, const Sums* terms) {
  const int i = threadIdx.x;
  sums[i].a += terms[i].a;  // move-whole accumulate 16
  sums[i].b += terms[i].b;
  sums[i].c += terms[i].c;
  sums[i].d += terms[i].d;
}
__global__ void fill(Sums* sums, int value) {
  Sums& mine = sums[threadIdx.x];
  mine.a = value; mine.b = 1; mine.c = 2; mine.d = 3;  // move-whole fill 16
}
__global__ void two_fields(Sums* partly, const Sums* from) {
  partly[threadIdx.x].a = from[threadIdx.x].c;  // move-whole two_fields 16
  partly[threadIdx.x].b = from[threadIdx.x].d;
}

struct alignas(8) Cell { int a, b; };
struct alignas(8) Swapped { int first, second; };
__global__ void crossed(Cell* to, const Cell* from) {
  to[threadIdx.x].a = from[threadIdx.x].b;  // move-whole crossed 8  // stops crossed: neither copies
  to[threadIdx.x].b = from[threadIdx.x].a;
}
__global__ void converted_in_place(Swapped* to, const Cell* from) {
  to[threadIdx.x].first = from[threadIdx.x].b;  // move-whole converted 8  // stops converted: neither copies
  to[threadIdx.x].second = from[threadIdx.x].a;
}
__global__ void through_a_pointer(int* out) {
  Cell local{1, 2};
  Cell* pointer = &local;
  int sum = pointer->a;  // move-whole aliased 8  // stops aliased: neither copies
  local.b = 5;
  sum += pointer->b;
  *out = sum;
}
__device__ Cell advance(int& i) { return {i++, 0}; }
__global__ void moves_its_index(Cell* out) {
  int i = threadIdx.x;
  out[i] = advance(i);  // move-whole advancing 8  // stops advancing: neither copies
}
