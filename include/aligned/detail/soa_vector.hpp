#pragma once

#include <aligned/detail/soa_view.hpp>
#include <aligned/device_array.hpp>
#include <aligned/warp_access.hpp>

namespace aligned {
namespace detail {

// A column of structs needs the warp's help as much as the array does. Scalars do not, and without the
// branches their loads are all in flight at once.
template <class Cell>
inline constexpr bool needs_warp = field<Cell, 0>::size > widest_dividing(alignof(Cell));

template <class T>
__global__ void to_soa_kernel(const T* aos, soa_view<T> soa) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= soa.size()) return;
  const T row = aligned::warp_load(aos, i, soa.size());
  columns_of<T>::for_each(soa, [&](auto* cells, std::size_t offset) {
    using cell = std::remove_pointer_t<decltype(cells)>;
    if constexpr (needs_warp<cell>) {
      aligned::warp_store(cells, i, soa.size(), read_cell<cell>(row, offset));
    } else {
      cells[i] = read_cell<cell>(row, offset);
    }
  });
}

template <class T>
__global__ void to_aos_kernel(soa_view<const T> soa, T* aos) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= soa.size()) return;
  words_of<T, widest_dividing(alignof(T))> row{};
  columns_of<T>::for_each(soa, [&](const auto* cells, std::size_t offset) {
    if constexpr (needs_warp<std::remove_pointer_t<decltype(cells)>>) {
      write_cell(row, offset, aligned::warp_load(cells, i, soa.size()));
    } else {
      write_cell(row, offset, cells[i]);
    }
  });
  // Here cooperation pays even for 12 bytes, by 10% on an H100.
  detail::store_together(aos, i, soa.size(), detail::bit_cast<T>(row));
}

// A column, and how many bytes of each row come before it.
struct column_place {
  std::size_t packed;
  std::size_t cell_size;
};

template <class Columns, class... Fields>
std::vector<column_place> places_of(field_list<Fields...>) {
  std::vector<column_place> places;
  const auto add = [&](std::size_t packed, std::size_t size, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) places.push_back({packed + i * size, size});
  };
  (add(Columns::packed(Fields::offset), cell_size<Fields>, cell_count<Fields>), ...);
  return places;
}

template <class T>
void require_apart(const T* aos, soa_view<const T> soa) {
  const auto array = reinterpret_cast<std::uintptr_t>(aos);
  const auto storage = reinterpret_cast<std::uintptr_t>(soa.storage().address);
  const bool overlap = array < storage + soa.storage().pitch * columns_of<T>::row_bytes &&
                       storage < array + soa.size() * sizeof(T);
  if (overlap && soa.size() != 0)
    refuse(
        "aligned: to_soa and to_aos cannot convert in place. Give the array and the view memory of their "
        "own");
}

template <class From, class To>
void launch_conversion(void (*kernel)(From, To), From from, To to, std::size_t size, cudaStream_t stream) {
  constexpr unsigned threads = 128;
  if (size == 0) return;
  void* arguments[] = {static_cast<void*>(&from), static_cast<void*>(&to)};
  const dim3 blocks(static_cast<unsigned>((size + threads - 1) / threads));
  check_cuda(cudaLaunchKernel(kernel, blocks, threads, arguments, 0, stream),
             "aligned's SoA conversion kernel");
}

}  // namespace detail

// Both convert soa.size() elements in device memory, asynchronously. They throw if the two overlap.
template <class T>
void to_soa(const T* aos, soa_view<T> soa, cudaStream_t stream = nullptr) {
  detail::require_apart<T>(aos, soa);
  detail::launch_conversion(detail::to_soa_kernel<T>, aos, soa, soa.size(), stream);
}

template <class T>
void to_aos(soa_view<T> soa, std::remove_const_t<T>* aos, cudaStream_t stream = nullptr) {
  detail::require_apart<std::remove_const_t<T>>(aos, soa);
  detail::launch_conversion(detail::to_aos_kernel<std::remove_const_t<T>>, soa_view<const T>(soa), aos,
                            soa.size(), stream);
}

// Owns T's fields as separate arrays in device memory. Its members use the default stream, and wait for it.
template <class T>
class soa_vector {
 public:
  soa_vector() = default;

  // Every byte starts as zero.
  explicit soa_vector(std::size_t size) : storage_(checked_bytes(size)), size_(size) {
    if (size == 0) return;
    check_cuda(cudaMemset(storage_.data(), 0, storage_.size()), "cudaMemset");
    wait();
  }

  template <class Allocator>
  explicit soa_vector(const std::vector<T, Allocator>& host) : soa_vector(host.size()) {
    const device_array<T> aos(host);
    aligned::to_soa(aos.data(), view());
    wait();
  }

  soa_vector(soa_vector&& other) noexcept { *this = std::move(other); }

  soa_vector& operator=(soa_vector&& other) noexcept {
    storage_ = std::move(other.storage_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  std::size_t size() const { return size_; }
  soa_view<T> view() { return {storage_.data(), size_}; }
  soa_view<const T> view() const { return {storage_.data(), size_}; }

  // Keeps the first elements and adds zeros. Earlier views are no longer valid.
  void resize(std::size_t size) {
    soa_vector resized(size);
    const std::size_t kept = size < size_ ? size : size_;
    if (kept != 0) copy_rows(resized, kept);
    *this = std::move(resized);
  }

  std::vector<T> to_host() const {
    device_array<T> aos(size_);
    aligned::to_aos(view(), aos.data());
    return aos.to_host();
  }

 private:
  static std::size_t checked_bytes(std::size_t size) {
    static_cast<void>(detail::array_bytes(size, sizeof(T)));
    return soa_view<T>::storage_bytes(size);
  }

  static void wait() { check_cuda(cudaStreamSynchronize(nullptr), "cudaStreamSynchronize"); }

  void copy_rows(soa_vector& to, std::size_t rows) const {
    const std::size_t old_pitch = detail::column_pitch(size_);
    const std::size_t new_pitch = detail::column_pitch(to.size_);
    using columns = detail::columns_of<T>;
    for (const auto [packed, cell_size] : detail::places_of<columns>(typename columns::all{})) {
      check_cuda(cudaMemcpy(to.storage_.data() + packed * new_pitch, storage_.data() + packed * old_pitch,
                            rows * cell_size, cudaMemcpyDeviceToDevice),
                 "cudaMemcpy");
    }
    wait();
  }

  device_array<unsigned char> storage_;
  std::size_t size_ = 0;
};

}  // namespace aligned
