#pragma once

// Facts about a type that take in its nested structs and arrays.

#include <aligned/fields.hpp>

#include <cstdint>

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

// Changes with any size, alignment, offset or kind of scalar. A nested type whose fields are not known counts
// by its size and alignment alone.
template <class T>
constexpr std::uint64_t fingerprint() {
  static_assert(!std::is_same_v<T, long double>,
                "aligned: device code treats a long double field as a double, so host and device disagree");
  constexpr std::uint64_t outline = mix(mix(0xcbf29ce484222325U, field<T, 0>::size), alignof(T));
  if constexpr (std::is_array_v<T>) {
    return mix(outline, fingerprint<std::remove_extent_t<T>>());
  } else if constexpr (has_fields_v<T>) {
    return mix(outline, detail::fingerprint_of(fields_t<T>{}));
  } else {
    return mix(outline, std::is_floating_point_v<T> + 2 * std::is_signed_v<T> + 4 * std::is_pointer_v<T>);
  }
}

template <class T>
struct fingerprint_constant {
  static constexpr std::uint64_t value = mix(fingerprint<T>(), detail::fingerprint_of(fields_t<T>{}));
};

#if defined(__NVCC__)
// nvcc writes a kernel's host stub from the device pass, and compiles it in the host pass. If the passes
// disagree on a parameter's type, the stub matches no kernel, and the error quotes these names.
template <class T, std::uint64_t Fingerprint>
struct layout_in_device_pass {};

// The number must be spelled out in the signature: behind an alias, a mismatch builds silently.
template <class T>
__global__ void host_and_device_layouts_differ(layout_in_device_pass<T, fingerprint_constant<T>::value>) {}
#endif

}  // namespace aligned::detail
