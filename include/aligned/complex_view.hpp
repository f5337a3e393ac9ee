#pragma once

// Arrays of one complex type seen as another, without a copy.

#include <aligned/complex.hpp>
#include <aligned/pointer_cast.hpp>

#if !defined(__CUDACC_RTC__)
#include <complex>
#endif

namespace aligned {

// From std::, cuda::std:: or thrust::complex, or a struct named in ALIGNED_COMPLEX_STRUCT. These may promise
// only half the alignment, so this checks the address as pointer_cast does.
template <class Other, class T = typename detail::foreign_part<typename std::remove_const<Other>::type>::type>
ALIGNED_HOST_DEVICE inline auto as_complex(Other* array)
    -> decltype(aligned::pointer_cast<complex<T>>(array)) {
  return aligned::pointer_cast<complex<T>>(array);
}

#if !defined(__CUDACC_RTC__)
template <class T>
ALIGNED_HOST_DEVICE inline std::complex<T>* as_std(complex<T>* array) {
  return reinterpret_cast<std::complex<T>*>(array);
}

template <class T>
ALIGNED_HOST_DEVICE inline const std::complex<T>* as_std(const complex<T>* array) {
  return reinterpret_cast<const std::complex<T>*>(array);
}
#endif

}  // namespace aligned
