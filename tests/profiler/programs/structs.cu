// Kernels whose diagnosis depends on their types or on two-level patterns. The tests find a line by the
// kernel's name in its closing comment.

#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include <complex>

#ifdef STRUCTS_FIXED
#define PAIR_ALIGNMENT alignas(8)
#else
#define PAIR_ALIGNMENT
#endif

namespace lattice {
struct Colour {
  double re, im;
};
struct Matrix {
  Colour e[3][3];
};
struct Site {
  int parity;
  Matrix link[2];
};
}  // namespace lattice

struct Range {
  double low, high;
};
struct Bin {
  double centre;
  Range range;
};
struct alignas(16) Quad {
  float a, b, c, d;
};
struct Padded {
  double time;
  float energy;
};
struct Row {
  float cell[12];
};
struct Body {
  float x, y, z, mass;
};
struct PAIR_ALIGNMENT Pair {
  float first, second;
};
struct Buffers {
  int count;
  const Pair* in;
  Pair* out;
};

constexpr int side = 256;
constexpr int count = side * side;

__device__ inline int thread_index() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }

template <class T>
__device__ inline T fetch(const T* array, int i) {
  return array[i];  // inlined
}

__global__ void trace(const lattice::Site* sites, double* out) {
  const lattice::Matrix& m = sites[thread_index()].link[1];
  double sum = 0;
  for (int k = 0; k < 3; ++k) sum += m.e[k][k].re * m.e[k][k].im;  // trace
  out[thread_index()] = sum;
}

__global__ void widths(const Range* ranges, double* out) {
  const Range r = fetch(ranges, thread_index());
  out[thread_index()] = r.high - r.low;
}

__global__ void centres(const Bin* bins, double* out) { out[thread_index()] = bins[thread_index()].centre; }

// Each store might change what the next load reads, so the compiler cannot merge them.
__global__ void field_by_field(const Quad* in, Quad* out) {
  const int i = thread_index();
  out[i].a = in[i].b;
  out[i].b = in[i].c;
  out[i].c = in[i].d;
  out[i].d = in[i].a;
}

__global__ void padded(const Padded* in, double* out) {
  out[thread_index()] = in[thread_index()].time * in[thread_index()].energy;
}

__global__ void rolled(const Row* rows, float* out) {
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < 12; ++k) sum += rows[thread_index()].cell[k];
  out[thread_index()] = sum;
}

__global__ void standard(const std::complex<double>* in, double* out) {
  const auto* parts = reinterpret_cast<const double*>(in + thread_index());
  out[thread_index()] = parts[0] * parts[1];
}

__global__ void through_struct(Buffers buffers) {
  if (thread_index() < buffers.count) buffers.out[thread_index()] = buffers.in[thread_index()];
}

__global__ void n_body(const Body* bodies, float* out) {
  float sum = 0;
  for (int j = 0; j < 64; ++j) sum += bodies[j].mass * (bodies[j].x + bodies[j].y + bodies[j].z);
  out[thread_index()] = sum;
}

__global__ void three_of_four(const float4* in, float* out) {
  const float4 v = in[thread_index()];
  out[thread_index()] = v.x * v.y * v.z;
}

__global__ void ragged(const float* in, float* out, int n) {
  if (thread_index() < n) out[thread_index()] = in[thread_index()];
}

__global__ void shared_elements(const float* in, float* out) {
  out[thread_index()] = in[thread_index() / 4 * 16];
}

template <int Pitch>
__global__ void tile(const float* in, float* out) {
  const unsigned at = (blockIdx.y * blockDim.y + threadIdx.y) * Pitch + blockIdx.x * blockDim.x + threadIdx.x;
  out[at] = in[at];
}

__global__ void hashed(const float* in, float* out) {
  unsigned hash = thread_index() * 2654435761U;
  hash = (hash ^ hash >> 15U) * 2246822519U;
  out[thread_index()] = in[(hash ^ hash >> 13U) % count];
}

void swap_pairs(Pair* pairs) {
  thrust::for_each_n(thrust::device, thrust::counting_iterator<int>(0), count,
                     [=] __device__(int i) {     // call
                       const Pair p = pairs[i];  // lambda
                       pairs[i] = {p.second, p.first};
                     });
}

template <class T>
T* allocate() {
  void* memory = nullptr;
  cudaMalloc(&memory, 4 * count * sizeof(T));
  cudaMemset(memory, 0x3c, 4 * count * sizeof(T));
  return static_cast<T*>(memory);
}

int main() {  // NOLINT(bugprone-exception-escape): a failure of Thrust should end the test
  auto* doubles = allocate<double>();
  auto* floats = allocate<float>();
  auto* out = allocate<float>();
  trace<<<side, side>>>(allocate<lattice::Site>(), doubles);
  widths<<<side, side>>>(allocate<Range>(), doubles);
  centres<<<side, side>>>(allocate<Bin>(), doubles);
  field_by_field<<<side, side>>>(allocate<Quad>(), allocate<Quad>());
  padded<<<side, side>>>(allocate<Padded>(), doubles);
  rolled<<<side, side>>>(allocate<Row>(), out);
  standard<<<side, side>>>(allocate<std::complex<double>>(), doubles);
  through_struct<<<side, side>>>({count, allocate<Pair>(), allocate<Pair>()});
  n_body<<<side, side>>>(allocate<Body>(), out);
  three_of_four<<<side, side>>>(allocate<float4>(), out);
  ragged<<<side, side>>>(floats, out, count - 13);
  shared_elements<<<side, side>>>(floats, out);
  tile<side><<<dim3(side / 16, side / 16), dim3(16, 16)>>>(floats, out);
  tile<side + 1><<<dim3(side / 16, side / 16), dim3(16, 16)>>>(floats, out);
  tile<2 * side><<<dim3(side / 4, side / 64), dim3(4, 64)>>>(floats, out);
  hashed<<<side, side>>>(floats, out);
  swap_pairs(allocate<Pair>());
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
