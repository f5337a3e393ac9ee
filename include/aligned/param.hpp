#pragma once

#include <aligned/align.hpp>

namespace aligned {
namespace detail {

// Whether T may carry a requested alignment above `Limit`, the thing that MSVC's error C2719 is about.
// C++ cannot tell a request from a class's natural alignment, so any class aligned above the limit counts.
template <class T, std::size_t Limit, bool IsClass = std::is_class<T>::value || std::is_union<T>::value>
struct exceeds_alignment : std::false_type {};

template <class T, std::size_t Limit>
struct exceeds_alignment<T, Limit, true> : std::integral_constant<bool, (alignof(T) > Limit)> {};

// Visual Studio 2015 and older, for 32-bit code: the strictest compiler.
constexpr std::size_t oldest_parameter_limit = 4;

}  // namespace detail

// How to take a T as a parameter: const T& if some MSVC could refuse the value, and T otherwise.
// Never use it for a kernel: a reference would hand the GPU a host address.
template <class T>
using param = typename std::conditional<detail::exceeds_alignment<T, detail::oldest_parameter_limit>::value,
                                        const T&, T>::type;

}  // namespace aligned
