#pragma once

#include <aligned/align.hpp>
#include <aligned/detail/array_bytes.hpp>

#include <new>

namespace aligned {

// Host memory that starts on a multiple of Alignment, or of T's own alignment if that is larger.
template <class T, std::size_t Alignment = detail::widest_access>
struct allocator {
  static_assert(Alignment != 0 && (Alignment & (Alignment - 1)) == 0,
                "aligned::allocator: the alignment must be a power of two");

  using value_type = T;

  template <class U>
  struct rebind {
    using other = allocator<U, Alignment>;
  };

  allocator() = default;
  template <class U>
  constexpr allocator(const allocator<U, Alignment>&) noexcept {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(detail::array_bytes(count, sizeof(T)), boundary()));
  }

  void deallocate(T* memory, std::size_t) noexcept { ::operator delete(memory, boundary()); }

  template <class U>
  constexpr bool operator==(const allocator<U, Alignment>&) const noexcept {
    return true;
  }

  template <class U>
  constexpr bool operator!=(const allocator<U, Alignment>&) const noexcept {
    return false;
  }

 private:
  static constexpr std::align_val_t boundary() {
    return std::align_val_t{detail::larger(alignof(T), Alignment)};
  }
};

}  // namespace aligned
