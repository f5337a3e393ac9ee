#pragma once

// Finds, on any compiler, the by-value parameters that MSVC may refuse with error C2719. C++11.

#include <aligned/param.hpp>

namespace aligned {

// Each value is the largest requested alignment that the compiler takes by value, going by public reports.
enum class msvc : std::size_t {
  vs2015_x86 = detail::oldest_parameter_limit,
  vs2015_x64 = 32,
  vs2017_and_later = 64,
};

namespace detail {

template <bool... Conditions>
struct condition_list {};

template <bool... Conditions>
using none_of = std::is_same<condition_list<false, Conditions...>, condition_list<Conditions..., false>>;

template <class... Parameters>
struct parameter_list {
  template <std::size_t Limit>
  using all_within = none_of<exceeds_alignment<Parameters, Limit>::value...>;
  using all_values = none_of<std::is_reference<Parameters>::value...>;
};

// Overloads, rather than specialisations, so that noexcept functions match too. A calling convention is part
// of a function's type, though 64-bit Windows has only two.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are keywords
#define ALIGNED_DETAIL_MEMBER_OVERLOADS(convention)                \
  template <class Result, class Class, class... Parameters>        \
  ALIGNED_HOST_DEVICE parameter_list<Parameters...> parameters_of( \
      Result (convention Class::*)(Parameters...));                \
  template <class Result, class Class, class... Parameters>        \
  ALIGNED_HOST_DEVICE parameter_list<Parameters...> parameters_of( \
      Result (convention Class::*)(Parameters...) const);
#define ALIGNED_DETAIL_OVERLOADS(convention)                                                           \
  template <class Result, class... Parameters>                                                         \
  ALIGNED_HOST_DEVICE parameter_list<Parameters...> parameters_of(Result(convention*)(Parameters...)); \
  ALIGNED_DETAIL_MEMBER_OVERLOADS(convention)
// NOLINTEND(bugprone-macro-parentheses)

#if defined(_WIN32) && (defined(_M_IX86) || defined(__i386__))
ALIGNED_DETAIL_OVERLOADS(__cdecl)
ALIGNED_DETAIL_OVERLOADS(__stdcall)
ALIGNED_DETAIL_OVERLOADS(__fastcall)
ALIGNED_DETAIL_MEMBER_OVERLOADS(__thiscall)
#elif defined(_MSC_VER)
ALIGNED_DETAIL_OVERLOADS(__cdecl)
#else
ALIGNED_DETAIL_OVERLOADS()
#endif
#if defined(_MSC_VER) && (defined(_M_X64) || (defined(_M_IX86_FP) && _M_IX86_FP >= 2)) && \
    !defined(_M_CEE) && !defined(_M_ARM64EC)
ALIGNED_DETAIL_OVERLOADS(__vectorcall)
#endif
#undef ALIGNED_DETAIL_OVERLOADS
#undef ALIGNED_DETAIL_MEMBER_OVERLOADS

template <class Result, class... Parameters>
ALIGNED_HOST_DEVICE parameter_list<Parameters...> parameters_of(Result (*)(Parameters..., ...));
template <class Result, class Class, class... Parameters>
ALIGNED_HOST_DEVICE parameter_list<Parameters...> parameters_of(Result (Class::*)(Parameters...) &);
template <class Result, class Class, class... Parameters>
ALIGNED_HOST_DEVICE parameter_list<Parameters...> parameters_of(Result (Class::*)(Parameters...) const&);
template <class Result, class Class, class... Parameters>
ALIGNED_HOST_DEVICE parameter_list<Parameters...> parameters_of(Result (Class::*)(Parameters...) &&);

template <class Function>
using parameters_t = decltype(parameters_of(typename std::decay<Function>::type()));

}  // namespace detail

// Function is the type of a function, of a pointer to one, or of a pointer to a member function.
template <class Function, msvc Compiler = msvc::vs2015_x86>
struct is_c2719_safe
    : detail::parameters_t<Function>::template all_within<static_cast<std::size_t>(Compiler)> {};

}  // namespace aligned

#define ALIGNED_ASSERT_NO_C2719(...)                                                        \
  static_assert(::aligned::is_c2719_safe<decltype(&__VA_ARGS__)>::value, #__VA_ARGS__       \
                " takes a class aligned above 4 by value, which 32-bit Visual Studio 2015 " \
                "refuses if the alignment was requested (C2719): take aligned::param<T> instead")

// A kernel is held to the limit of the compilers that nvcc supports today, and must not take references.
#define ALIGNED_ASSERT_KERNEL_NO_C2719(...)                                                                 \
  static_assert(::aligned::is_c2719_safe<decltype(&__VA_ARGS__), ::aligned::msvc::vs2017_and_later>::value, \
                #__VA_ARGS__                                                                                \
                " takes a parameter aligned above 64, which MSVC refuses (C2719): lower the "               \
                "alignment, or pass a device pointer. For a CUtensorMap, take aligned::tensor_map");        \
  static_assert(::aligned::detail::parameters_t<decltype(&__VA_ARGS__)>::all_values::value, #__VA_ARGS__    \
                " takes a reference, which hands the GPU a host address: pass the value, or a "             \
                "device pointer")
