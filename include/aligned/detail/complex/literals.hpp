#pragma once

#include <aligned/detail/complex/type.hpp>

namespace aligned {
inline namespace literals {

ALIGNED_HOST_DEVICE constexpr complex<double> operator""_i(long double x) {
  return {0, static_cast<double>(x)};
}

ALIGNED_HOST_DEVICE constexpr complex<double> operator""_i(unsigned long long x) {
  return {0, static_cast<double>(x)};
}

ALIGNED_HOST_DEVICE constexpr complex<float> operator""_if(long double x) {
  return {0, static_cast<float>(x)};
}

ALIGNED_HOST_DEVICE constexpr complex<float> operator""_if(unsigned long long x) {
  return {0, static_cast<float>(x)};
}

#if !defined(__CUDACC_RTC__)
constexpr complex<long double> operator""_il(long double x) { return {0, x}; }
constexpr complex<long double> operator""_il(unsigned long long x) {
  return {0, static_cast<long double>(x)};
}
#endif

}  // namespace literals
}  // namespace aligned
