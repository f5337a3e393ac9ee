// flags: --target=x86_64-linux-gnu
#include <complex>

__global__ void by_value(long double scale, double* out) { *out = scale; } // expect: layout-mismatch
__global__ void by_pointer(const long double* in, double* out) { *out = *in; } // expect: layout-mismatch
__global__ void in_a_library_type(std::complex<long double>* data) {} // expect: layout-mismatch

template <class T>
__global__ void halve(T* data) { *data /= 2; } // expect: layout-mismatch

template <class T>
__global__ void negate(T* data) { *data = -*data; }

long double only_on_the_host(long double* sums, double* data) {
  halve<<<1, 1>>>(sums);
  negate<<<1, 1>>>(data);
  return sums[0];
}
