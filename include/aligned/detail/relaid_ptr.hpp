#pragma once

// What soa_ptr and transposed_ptr share. A namespace of its own, because its overloads of cudaMalloc and the
// like would hide the runtime's from the rest of the library.

#include <aligned/detail/config.hpp>

#include <cstddef>
#include <type_traits>

namespace aligned {
namespace relaid {

template <class T, class Layout>
struct position {
  T* aligned_storage;
  std::ptrdiff_t aligned_index;
  Layout aligned_layout;
};

template <class Number>
using if_index =
    typename std::enable_if<std::is_integral<Number>::value || std::is_enum<Number>::value>::type;

template <class T, class Layout>
class pointer;

// Deriving from the pointer to const lets a template deduce T from `pointer<const T>`.
template <class T, class Layout>
using pointer_base =
    typename std::conditional<std::is_const<T>::value, position<T, Layout>, pointer<const T, Layout>>::type;

// It is used as a T* is, but `Layout` decides where each element lies in the storage.
template <class T, class Layout>
class pointer : public pointer_base<T, Layout> {
  using base = pointer_base<T, Layout>;
  using reference = typename Layout::template reference<T>;

 public:
  pointer() = default;
  ALIGNED_HOST_DEVICE constexpr pointer(std::nullptr_t) : base() {}
  ALIGNED_HOST_DEVICE constexpr explicit pointer(const position<const T, Layout>& at) : base(at) {}
  // Where elements are ordinary objects, an ordinary array is one in which none has moved.
  template <class U, class = typename std::enable_if<std::is_same<const U&, reference>::value>::type>
  ALIGNED_HOST_DEVICE constexpr pointer(U* plain) : base{plain, 0, Layout()} {}

  // The start of the allocation, wherever in it this points.
  ALIGNED_HOST_DEVICE T* storage() const { return const_cast<T*>(this->aligned_storage); }
  ALIGNED_HOST_DEVICE explicit operator bool() const { return storage() != nullptr; }

  ALIGNED_HOST_DEVICE reference operator[](std::ptrdiff_t index) const {
    return this->aligned_layout.element(storage(), this->aligned_index + index);
  }
  ALIGNED_HOST_DEVICE reference operator*() const { return (*this)[0]; }
  ALIGNED_HOST_DEVICE typename Layout::template arrow<T> operator->() const {
    return Layout::arrow_to(**this);
  }

  ALIGNED_HOST_DEVICE pointer& operator+=(std::ptrdiff_t count) {
    this->aligned_index += count;
    return *this;
  }
  ALIGNED_HOST_DEVICE pointer& operator-=(std::ptrdiff_t count) { return *this += -count; }
  ALIGNED_HOST_DEVICE pointer& operator++() { return *this += 1; }
  ALIGNED_HOST_DEVICE pointer& operator--() { return *this -= 1; }
  ALIGNED_HOST_DEVICE pointer operator++(int) { return ++*this - 1; }
  ALIGNED_HOST_DEVICE pointer operator--(int) { return --*this + 1; }

  template <class Number, class = if_index<Number>>
  ALIGNED_HOST_DEVICE pointer operator+(Number count) const {
    return pointer(*this) += static_cast<std::ptrdiff_t>(count);
  }
  template <class Number, class = if_index<Number>>
  ALIGNED_HOST_DEVICE pointer operator-(Number count) const {
    return pointer(*this) -= static_cast<std::ptrdiff_t>(count);
  }
};

template <class T, class Layout>
ALIGNED_HOST_DEVICE std::ptrdiff_t operator-(const position<T, Layout>& a, const position<T, Layout>& b) {
  return a.aligned_storage - b.aligned_storage + (a.aligned_index - b.aligned_index);
}

#define ALIGNED_DETAIL_COMPARE(op)                                                                   \
  template <class T, class Layout>                                                                   \
  ALIGNED_HOST_DEVICE bool operator op(const position<T, Layout>& a, const position<T, Layout>& b) { \
    return a.aligned_storage + a.aligned_index op b.aligned_storage + b.aligned_index;               \
  }                                                                                                  \
  template <class T, class Layout>                                                                   \
  ALIGNED_HOST_DEVICE bool operator op(const position<T, Layout>& a, std::nullptr_t) {               \
    return a op position<T, Layout>();                                                               \
  }                                                                                                  \
  template <class T, class Layout>                                                                   \
  ALIGNED_HOST_DEVICE bool operator op(std::nullptr_t, const position<T, Layout>& b) {               \
    return position<T, Layout>() op b;                                                               \
  }
ALIGNED_DETAIL_COMPARE(==)
ALIGNED_DETAIL_COMPARE(!=)
ALIGNED_DETAIL_COMPARE(<)
ALIGNED_DETAIL_COMPARE(<=)
ALIGNED_DETAIL_COMPARE(>)
ALIGNED_DETAIL_COMPARE(>=)
#undef ALIGNED_DETAIL_COMPARE

}  // namespace relaid
}  // namespace aligned

// A file that only holds such a pointer needs none of CUDA's headers.
#if defined(__CUDACC__) || defined(CUDART_VERSION)
#define ALIGNED_DETAIL_HAS_RUNTIME
#elif defined(__has_include)
#if __has_include(<cuda_runtime.h>)
#define ALIGNED_DETAIL_HAS_RUNTIME
#endif
#endif
