// What people write with a complex type, one idiom a line. bench/headers/idioms.py counts the lines that each
// library takes.

#include <cuComplex.h>
#include <thrust/complex.h>

#include <algorithm>
#include <aligned/complex.hpp>
#include <complex>
#include <cuda/std/complex>
#include <vector>

#if !defined(LIBRARY)
#define LIBRARY aligned
#endif
namespace library = LIBRARY;
using Narrow = library::complex<float>;
using Wide = library::complex<double>;
using Standard = std::complex<float>;

// clang-format off
__device__ Wide multiply_precisions(Narrow a, Wide b) { return a * b; }
__device__ auto scale_by_double(Narrow a, double n) { return a * (1.0 / n); }
__device__ Wide polar_of_two_precisions(float angle) { return library::polar(1.0, angle); }
__device__ Narrow polar_of_integer(float angle) { return library::polar(1, angle); }
__device__ auto pow_of_precisions(Narrow a, Wide b) { return pow(a, b); }
__device__ bool compare_precisions(Narrow a, Wide b) { return a == b; }
__device__ float read_volatile(volatile Narrow* z) { return z->real(); }
__device__ void write_volatile(volatile Narrow* z, Narrow value) { *z = value; }
Wide widen_standard(Standard s) { return Wide(s); }
Narrow narrow_standard(std::complex<double> s) { return Narrow(s); }
void add_standard(Narrow& a, Standard s) { a += s; }
Narrow multiply_standard(Narrow a, Standard s) { return a * s; }
bool compare_standard(Narrow a, Standard s) { return a == s; }
void assign_to_standard(Standard& s, Narrow a) { s = a; }
void assign_from_standard(Narrow& a, Standard s) { a = s; }
Standard construct_standard(Narrow a) { return Standard(a); }
Standard cast_to_standard(Narrow a) { return static_cast<Standard>(a); }
void copy_to_standard(const std::vector<Narrow>& a, Standard* s) { std::copy(a.begin(), a.end(), s); }
auto range_to_standard(const std::vector<Wide>& a) { return std::vector<std::complex<double>>(a.begin(), a.end()); }
__device__ void assign_to_libcudacxx(cuda::std::complex<float>& s, Narrow a) { s = a; }
__device__ auto construct_libcudacxx(Narrow a) { return cuda::std::complex<float>(a); }
__device__ Narrow from_cu_complex(cuComplex c) { return c; }
__device__ float functions_of_scalar(float x) { return library::real(x) + library::norm(x); }
__device__ Narrow load_read_only(const Narrow* z) { return __ldg(z); }
__device__ Narrow shuffle(Narrow z) { return __shfl_down_sync(~0U, z, 1); }
__device__ void add_atomically(Narrow* sum, Narrow z) { atomicAdd(sum, z); }
__device__ void add_one_part(Narrow* sum, Narrow z) { atomicAdd(reinterpret_cast<float*>(sum), z.real()); }
__constant__ Narrow table[4] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
__constant__ Wide blank_table[64];
__device__ Wide total;
__managed__ Narrow managed_total;
__global__ void static_tile(Narrow* z) { __shared__ Narrow tile[32][33]; tile[0][threadIdx.x] = *z; __syncthreads(); *z = tile[0][1]; }
__global__ void dynamic_tile(Wide* z) { extern __shared__ Wide row[]; row[threadIdx.x] = *z; *z = row[0]; }
library::complex<long double> reference_on_host;
library::complex<int> gaussian_integer;
#if defined(WITH_REFUSED_IDIOMS)
__device__ void assign_to_thrust(thrust::complex<float>& t, Narrow a) { t = a; }
#endif
// clang-format on
