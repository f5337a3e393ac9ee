// Each fix that must not be made.
#include <cstddef>
#include <cstdio>
#include <complex>

struct Inner { float a, b, c, d; };
struct Outer { float before; Inner inner; };

struct Viewed { float a, b; };
float view(float* numbers) { return reinterpret_cast<Viewed*>(numbers + 1)->a; }

struct Elsewhere { float a, b; };

struct DeviceOnly {
  float a, b;
#ifdef __CUDA_ARCH__
  float c, d;
#endif
};

struct Stored { double a, b; };
struct Storage { char tag; alignas(Stored) char bytes[sizeof(Stored)]; };

std::complex<double> library_type;

struct Listed { char a; double b; char c; };
Listed listed = {1, 2.0, 3};
struct Located { char a; double b; char c; };
static_assert(offsetof(Located, b) == 8);
struct Saved { char a; double b; char c; };
void save(const Saved* saved, FILE* file) { fwrite(saved, sizeof *saved, 1, file); }
struct Mapped { char a; double b; char c; };
double peek(void* mapping) { return static_cast<Mapped*>(mapping)->b; }
struct Bound { char a; double b; char c; };
double second(const Bound& bound) { auto [a, b, c] = bound; return b; }
struct Chained { char a; double b; char c; Chained() : a(1), b(a), c(0) {} };
struct Held { char a; double b; char c; };
struct Holder { Held held; int after; };
struct Uploaded { char a; double b; char c; };
void upload(Uploaded* to, const char* bytes) { cudaMemcpy(to, bytes, 24, cudaMemcpyHostToDevice); }
struct Sized { char a; double b; char c; };
void copy(Sized* to, const Sized* from, int n) { const int bytes = 24 * n; cudaMemcpy(to, from, bytes, cudaMemcpyDefault); }
struct Walked { float a; double b; float c; };
float third(const Walked& w) { return (&w.a)[4]; }

struct alignas(8) Cell { int a, b; };
__global__ void crossed(Cell* to, const Cell* from) {
  to[threadIdx.x].a = from[threadIdx.x].b; to[threadIdx.x].b = from[threadIdx.x].a;
}

struct Point { float x, y, z; };
__global__ void sparse(const Point* from, Point* to, const int* wanted) {
  if (wanted[threadIdx.x] != 0) to[threadIdx.x] = from[threadIdx.x];
}
__host__ __device__ void anywhere(const Point* from, Point* to, int i) { to[i] = from[i]; }

__global__ void flattened(float* out) {
  __shared__ float flat[32][32];
  out[0] = (&flat[0][0])[threadIdx.x];
}
__global__ void launched(float* out) {
  extern __shared__ float sized_later[][32];
  out[0] = sized_later[threadIdx.x][0];
}

struct Table { float entries[64]; };
__global__ void scratch(Table changed, float* out) { changed.entries[threadIdx.x] = 1; out[0] = changed.entries[1]; }
