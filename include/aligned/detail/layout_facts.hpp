#pragma once

// Facts about a type that take in its nested structs and arrays.

#include <aligned/detail/complex/part.hpp>
#include <aligned/fields.hpp>

#include <cstdint>

struct dim3;

namespace aligned::detail {

template <class T>
constexpr std::size_t value_bytes();

template <class... Fields>
constexpr std::size_t value_bytes_of(field_list<Fields...>) {
  return (std::size_t{0} + ... + value_bytes<typename Fields::type>());
}

// The bytes of a T that are not padding at any depth.
template <class T>
constexpr std::size_t value_bytes() {
  if constexpr (std::is_array_v<T>) {
    return std::extent_v<T> * value_bytes<std::remove_extent_t<T>>();
  } else if constexpr (std::is_scalar_v<T> || is_half_pair<T> ||
                       std::has_unique_object_representations_v<T>) {
    return sizeof(T);  // NOLINT(bugprone-sizeof-expression): may be a pointer
  } else {
    return detail::value_bytes_of(fields_t<T>{});
  }
}

// One step of FNV-1a, a word at a time.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  return (hash ^ value) * 0x100000001b3U;
}

template <class T>
constexpr std::uint64_t fingerprint();

template <class... Fields>
constexpr std::uint64_t fingerprint_of(field_list<Fields...>) {
  std::uint64_t hash = sizeof...(Fields);
  ((hash = mix(mix(hash, Fields::offset), fingerprint<typename Fields::type>())), ...);
  return hash;
}

// Types whose fields are hidden, and the same in every pass. ALIGNED_TRUST_LAYOUT adds the user's.
template <class T>
struct has_trusted_layout
    : std::bool_constant<precision<T>::value == 1 || is_half_pair<T> || std::is_same_v<T, dim3>> {};

template <class T, class = void>
inline constexpr bool is_library_complex = false;
template <class T>
inline constexpr bool is_library_complex<T, std::void_t<typename interface_part<T>::type>> = true;

template <class T>
constexpr std::uint64_t fingerprint_of_hidden() {
  if constexpr (std::is_scalar_v<T>) {
    return std::is_floating_point_v<T> + 2 * std::is_signed_v<T> + 4 * std::is_pointer_v<T>;
  } else if constexpr (is_library_complex<T>) {
    return fingerprint<typename interface_part<T>::type>();
  } else {
    static_assert(
        has_trusted_layout<T>::value || std::is_empty_v<T>,
        "aligned cannot compare a nested struct whose fields it cannot see. List them at global scope: "
        "ALIGNED_FIELDS(Type, first, second, ...); or, if they are private or bit-fields, vouch for "
        "them: ALIGNED_TRUST_LAYOUT(Type);");
    return 8 + std::is_same_v<T, __half> + 2 * std::is_same_v<T, __half2>;
  }
}

// Asked only of a type that is not trusted: looking for the fields can stop the build, as an anonymous union
// does.
template <class T>
struct fields_are_known : std::bool_constant<has_fields_v<T>> {};

// Changes with any size, alignment, offset or kind of scalar, at any depth.
template <class T>
constexpr std::uint64_t fingerprint() {
  static_assert(!std::is_same_v<T, long double>,
                "aligned: device code treats a long double field as a double, so host and device disagree");
  constexpr std::uint64_t outline = mix(mix(0xcbf29ce484222325U, field<T, 0>::size), alignof(T));
  if constexpr (std::is_array_v<T>) {
    return mix(outline, fingerprint<std::remove_cv_t<std::remove_extent_t<T>>>());
  } else if constexpr (std::conjunction_v<std::negation<has_trusted_layout<T>>, fields_are_known<T>>) {
    return mix(outline, detail::fingerprint_of(fields_t<T>{}));
  } else {
    return mix(outline, fingerprint_of_hidden<T>());
  }
}

template <class T>
struct fingerprint_constant {
  static constexpr std::uint64_t value = mix(fingerprint<T>(), detail::fingerprint_of(fields_t<T>{}));
};

#if defined(ALIGNED_DETAIL_NVCC)
// nvcc writes a kernel's host stub from its last device pass, and compiles it in the host pass. If the two
// disagree on a parameter's type, the stub matches no kernel, and the error quotes these names.
template <class T, std::uint64_t Fingerprint>
struct layout_in_device_pass {};

// The number must be spelled out in the signature: behind an alias, a mismatch builds silently.
template <class T>
__global__ void host_and_device_layouts_differ(layout_in_device_pass<T, fingerprint_constant<T>::value>) {}
#endif

}  // namespace aligned::detail
