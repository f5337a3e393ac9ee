#pragma once

#include <aligned/cuda_error.hpp>
#include <aligned/detail/array_bytes.hpp>

namespace aligned {

// Page-locked host memory, for asynchronous copies. Throws cuda_error.
template <class T>
struct pinned_allocator {
  using value_type = T;

  pinned_allocator() = default;
  template <class U>
  constexpr pinned_allocator(const pinned_allocator<U>&) noexcept {}

  T* allocate(std::size_t count) {
    static_assert(alignof(T) <= detail::cuda_allocation_alignment,
                  "cudaMallocHost aligns to 256 bytes at most");
    void* memory = nullptr;
    check_cuda(cudaMallocHost(&memory, detail::array_bytes(count, sizeof(T))), "cudaMallocHost");
    return static_cast<T*>(memory);
  }

  // Ignores failure: at exit the runtime may already be gone.
  void deallocate(T* memory, std::size_t) noexcept { static_cast<void>(cudaFreeHost(memory)); }
};

template <class T, class U>
constexpr bool operator==(const pinned_allocator<T>&, const pinned_allocator<U>&) noexcept {
  return true;
}

template <class T, class U>
constexpr bool operator!=(const pinned_allocator<T>&, const pinned_allocator<U>&) noexcept {
  return false;
}

}  // namespace aligned
