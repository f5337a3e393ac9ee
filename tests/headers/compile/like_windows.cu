// The device code as Windows would show it to nvcc, as far as Linux can: after the macros of <windows.h>, and
// over a standard library whose <cmath> is for the host alone. Under MSVC only some of it is.

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <dlfcn.h>

// Microsoft's library is written to survive the macros, and libstdc++ is not.
#include <array>
#include <charconv>
#include <complex>
#include <memory>
#include <tuple>
#include <vector>

// The library's `std::` means this namespace, in which these names hide those of ::std.
namespace aligned::std {
using namespace ::std;

#define HOST_ONLY(name)             \
  template <class T, class... Rest> \
  T name(T, Rest...);
#define WITH_INVERSES(name) HOST_ONLY(name) HOST_ONLY(name##h) HOST_ONLY(a##name) HOST_ONLY(a##name##h)
// clang-format off
WITH_INVERSES(sin) WITH_INVERSES(cos) WITH_INVERSES(tan)
HOST_ONLY(abs) HOST_ONLY(atan2) HOST_ONLY(cbrt) HOST_ONLY(ceil) HOST_ONLY(copysign) HOST_ONLY(exp) HOST_ONLY(exp2)
HOST_ONLY(expm1) HOST_ONLY(fabs) HOST_ONLY(floor) HOST_ONLY(fma) HOST_ONLY(fmax) HOST_ONLY(fmin) HOST_ONLY(fmod)
HOST_ONLY(fpclassify) HOST_ONLY(frexp) HOST_ONLY(hypot) HOST_ONLY(ilogb) HOST_ONLY(isfinite) HOST_ONLY(isinf)
HOST_ONLY(isnan) HOST_ONLY(isnormal) HOST_ONLY(ldexp) HOST_ONLY(log) HOST_ONLY(log10) HOST_ONLY(log1p)
HOST_ONLY(log2) HOST_ONLY(logb) HOST_ONLY(pow) HOST_ONLY(round) HOST_ONLY(scalbn) HOST_ONLY(signbit)
HOST_ONLY(sqrt) HOST_ONLY(trunc)
// clang-format on
}  // namespace aligned::std

#ifdef MISTAKE_std_in_device_code
namespace aligned {
template <class T>
__host__ __device__ bool planted(T x) {
  return std::isnan(x);
}
__global__ void call_planted(float* x) { *x = planted(*x); }
}  // namespace aligned
#else
#include "windows_macros.h"

#if !defined(min) || !defined(near)
#error "windows_macros.h lacks the macros of <windows.h>"
#endif

// As in C's <complex.h>, in X11, and in many an FFT.
#define I (__extension__ 1.0iF)
#define None 0L
#define N 1024

#include "device_code.cu"
#endif
