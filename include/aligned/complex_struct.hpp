#pragma once

// Lets a program's own complex struct stand beside aligned::complex, so that it can move over one function
// at a time. C++11.

#include <aligned/complex.hpp>

// ALIGNED_COMPLEX_STRUCT(dcomplex, real, imag);
// At global scope, before the first use here. The struct then converts to and from the aligned::complex of
// its parts, takes part in arithmetic with one, and as_complex views an array of it.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define ALIGNED_COMPLEX_STRUCT(Type, real_field, imag_field)                                            \
  template <>                                                                                           \
  struct aligned::detail::complex_struct<Type> {                                                        \
    using aligned_self = ::Type;                                                                        \
    using part = decltype(aligned_self::real_field);                                                    \
    ALIGNED_HOST_DEVICE static constexpr part real(const aligned_self& z) { return z.real_field; }      \
    ALIGNED_HOST_DEVICE static constexpr part imag(const aligned_self& z) { return z.imag_field; }      \
    static_assert(std::is_same<part, decltype(aligned_self::imag_field)>::value &&                      \
                      sizeof(aligned_self) == 2 * sizeof(part) &&                                       \
                      std::is_trivially_destructible<aligned_self>::value,                              \
                  #Type " must hold two numbers of one type and nothing else, and have no destructor"); \
    static_assert(ALIGNED_DETAIL_OFFSET_OF(aligned_self, real_field) == 0 &&                            \
                      ALIGNED_DETAIL_OFFSET_OF(aligned_self, imag_field) == sizeof(part),               \
                  #Type " must hold its real part first, as aligned::complex does");                    \
  }
// NOLINTEND(bugprone-macro-parentheses)
