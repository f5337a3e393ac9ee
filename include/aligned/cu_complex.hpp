#pragma once

// To and from cuComplex and cuDoubleComplex, the types of cuFFT and cuBLAS.

#include <cuComplex.h>

#include <aligned/complex.hpp>
#include <aligned/pointer_cast.hpp>

namespace aligned {

// as_complex checks the address because 32-bit MSVC gives CUDA's vector types less alignment in a .cpp file.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define ALIGNED_DETAIL_CU_COMPLEX(T, Cu)                                                                   \
  ALIGNED_HOST_DEVICE inline Cu to_cu(const complex<T>& z) { return {z.re, z.im}; }                        \
  ALIGNED_HOST_DEVICE inline complex<T> from_cu(const Cu& z) { return {z.x, z.y}; }                        \
  ALIGNED_HOST_DEVICE inline Cu* as_cu(complex<T>* array) { return reinterpret_cast<Cu*>(array); }         \
  ALIGNED_HOST_DEVICE inline const Cu* as_cu(const complex<T>* array) {                                    \
    return reinterpret_cast<const Cu*>(array);                                                             \
  }                                                                                                        \
  ALIGNED_HOST_DEVICE inline complex<T>* as_complex(Cu* array) { return pointer_cast<complex<T>>(array); } \
  ALIGNED_HOST_DEVICE inline const complex<T>* as_complex(const Cu* array) {                               \
    return pointer_cast<complex<T>>(array);                                                                \
  }
// NOLINTEND(bugprone-macro-parentheses)

ALIGNED_DETAIL_CU_COMPLEX(float, cuComplex)
ALIGNED_DETAIL_CU_COMPLEX(double, cuDoubleComplex)

#undef ALIGNED_DETAIL_CU_COMPLEX

}  // namespace aligned
