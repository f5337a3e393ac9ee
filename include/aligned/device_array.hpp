#pragma once

#include <aligned/byte_copyable.hpp>
#include <aligned/cuda_error.hpp>
#include <aligned/detail/array_bytes.hpp>
#include <aligned/detail/bit_cast.hpp>

#include <array>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace aligned {

// Owns a fixed number of elements in device memory.
template <class T>
class device_array {
  static_assert(detail::require_byte_copyable<T>());
  static_assert(alignof(T) <= detail::cuda_allocation_alignment, "cudaMalloc aligns to 256 bytes at most");

 public:
  device_array() = default;

  // The elements are left uninitialised.
  explicit device_array(std::size_t size) : size_(size) {
    if (size == 0) return;
    void* memory = nullptr;
    check_cuda(cudaMalloc(&memory, detail::array_bytes(size, sizeof(T))), "cudaMalloc");
    data_.reset(static_cast<T*>(memory));
  }

  template <class Allocator>
  explicit device_array(const std::vector<T, Allocator>& host) : device_array(host.size()) {
    copy(data(), host.data(), cudaMemcpyHostToDevice);
  }

  device_array(device_array&& other) noexcept
      : data_(std::move(other.data_)), size_(std::exchange(other.size_, 0)) {}

  device_array& operator=(device_array&& other) noexcept {
    data_ = std::move(other.data_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  T* data() { return data_.get(); }
  const T* data() const { return data_.get(); }
  std::size_t size() const { return size_; }

  // Waits for the default stream.
  std::vector<T> to_host() const {
    std::vector<T> host(size_, detail::bit_cast<T>(std::array<unsigned char, sizeof(T)>{}));
    copy(host.data(), data(), cudaMemcpyDeviceToHost);
    return host;
  }

 private:
  // Ignores failure: at exit the runtime may already be gone.
  struct release {
    void operator()(T* memory) const { static_cast<void>(cudaFree(memory)); }
  };

  void copy(T* to, const T* from, cudaMemcpyKind kind) const {
    if (size_ != 0) check_cuda(cudaMemcpy(to, from, size_ * sizeof(T), kind), "cudaMemcpy");
  }

  std::unique_ptr<T, release> data_;
  std::size_t size_ = 0;
};

}  // namespace aligned
