#pragma once

// As much of the standard library as these headers use, for NVRTC. It is aligned::std, which hides ::std from
// our code alone: CuPy, PyTorch and Jitify each put stand-ins of their own into ::std.

namespace aligned {
namespace std {

using size_t = decltype(sizeof(0));
using uintptr_t = size_t;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long long;

using ::memcpy;

template <class T>
__device__ T&& declval();

template <class T, T Value>
struct integral_constant {
  static constexpr T value = Value;
};
using true_type = integral_constant<bool, true>;
using false_type = integral_constant<bool, false>;

template <bool Condition, class T = void>
struct enable_if {};
template <class T>
struct enable_if<true, T> {
  using type = T;
};

template <bool Condition, class Then, class Else>
struct conditional : enable_if<true, Then> {};
template <class Then, class Else>
struct conditional<false, Then, Else> : enable_if<true, Else> {};

template <class T>
struct remove_const : enable_if<true, T> {};
template <class T>
struct remove_const<const T> : enable_if<true, T> {};

template <class T>
struct decay {
  template <class U>
  __device__ static U by_value(U);
  using type = decltype(by_value(std::declval<T>()));
};

template <class A, class B>
struct is_same : false_type {};
template <class A>
struct is_same<A, A> : true_type {};

template <class T>
struct is_const : is_same<T, const T> {};

template <class T>
struct is_reference : integral_constant<bool, is_same<T, T&>::value || is_same<T, T&&>::value> {};

template <class T>
struct is_floating_point : integral_constant<bool, is_same<T, float>::value || is_same<T, double>::value> {};

template <class T>
struct is_class : integral_constant<bool, __is_class(T)> {};

template <class T>
struct is_union : integral_constant<bool, __is_union(T)> {};

template <class T>
struct is_trivially_copyable : integral_constant<bool, __is_trivially_copyable(T)> {};

template <class T>
struct is_trivially_destructible : integral_constant<bool, __is_trivially_destructible(T)> {};

// Of the types that are built in, only integers have a remainder.
template <class T, class = void>
struct is_integral : false_type {};
template <class T>
struct is_integral<T, decltype(void(std::declval<T>() % 2))>
    : integral_constant<bool, !__is_class(T) && !__is_union(T) && !__is_enum(T)> {};

#if __cplusplus >= 201703L
template <class...>
using void_t = void;
template <bool Condition, class T = void>
using enable_if_t = typename enable_if<Condition, T>::type;
template <bool Condition, class Then, class Else>
using conditional_t = typename conditional<Condition, Then, Else>::type;
template <class T>
using remove_const_t = typename remove_const<T>::type;

template <class A, class B>
inline constexpr bool is_same_v = is_same<A, B>::value;
template <class T>
inline constexpr bool is_const_v = is_const<T>::value;
template <class T>
inline constexpr bool is_aggregate_v = __is_aggregate(T);
template <class T>
inline constexpr bool is_copy_assignable_v = __is_assignable(T&, const T&);
template <class T>
inline constexpr bool is_trivially_copyable_v = is_trivially_copyable<T>::value;
template <class T>
inline constexpr bool is_trivially_destructible_v = is_trivially_destructible<T>::value;

template <size_t... Indices>
struct index_sequence {
  template <bool Odd>
  using doubled =
      conditional_t<Odd,
                    index_sequence<Indices..., (sizeof...(Indices) + Indices)..., 2 * sizeof...(Indices)>,
                    index_sequence<Indices..., (sizeof...(Indices) + Indices)...>>;
};

template <size_t Count>
struct indices_below {
  using type = typename indices_below<Count / 2>::type::template doubled<Count % 2 != 0>;
};
template <>
struct indices_below<0> {
  using type = index_sequence<>;
};
template <size_t Count>
using make_index_sequence = typename indices_below<Count>::type;
#endif

}  // namespace std
}  // namespace aligned
