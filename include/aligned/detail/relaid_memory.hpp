#pragma once

// The runtime's copies for soa_ptr and transposed_ptr, which an unqualified call finds by its arguments.
// Their other side is an ordinary array, and their counts are its bytes.

#include <aligned/detail/relaid_conversion.hpp>
#include <aligned/detail/relaid_ptr.hpp>

namespace aligned {
namespace relaid {

// Bytes of an array, counted as if it had its ordinary layout.
struct byte_range {
  table stored;
  std::size_t begin, bytes;

  bool has_all_rows() const { return begin == 0 && bytes >= stored.bytes(); }
};

template <class T, class Layout>
byte_range range_at(const position<const T, Layout>& at, std::size_t bytes) {
  return {at.aligned_layout.table_in(const_cast<T*>(at.aligned_storage)),
          static_cast<std::size_t>(at.aligned_index) * sizeof(T), bytes};
}

// A copy works from any device, but a kernel must run where the memory is.
class on_device_of {
 public:
  explicit on_device_of(const void* memory) {
    cudaPointerAttributes owner{};
    has_moved_ = cudaGetDevice(&before_) == cudaSuccess &&
                 cudaPointerGetAttributes(&owner, memory) == cudaSuccess &&
                 owner.type == cudaMemoryTypeDevice && owner.device != before_;
    if (has_moved_) cudaSetDevice(owner.device);
  }
  on_device_of(const on_device_of&) = delete;
  on_device_of& operator=(const on_device_of&) = delete;
  ~on_device_of() {
    if (has_moved_) cudaSetDevice(before_);
  }

 private:
  int before_ = 0;
  bool has_moved_ = false;
};

// Calls use(address) with a stand-in for the range that has the ordinary layout.
template <class Use>
cudaError_t through_plain(const byte_range& range, bool writes, cudaStream_t stream, bool waits, Use use) {
  const table& stored = range.stored;
  if (range.bytes == 0 || range.begin >= stored.bytes()) return use(stored.storage + range.begin);
  const on_device_of device(stored.storage);
  const std::size_t end = range.begin + range.bytes, tail = end > stored.bytes() ? end - stored.bytes() : 0;
  const std::size_t first = range.begin / stored.row_bytes, skipped = range.begin % stored.row_bytes;
  const std::size_t rows = (end - tail + stored.row_bytes - 1) / stored.row_bytes - first;
  const scratch plain(rows * stored.row_bytes + tail, stream);
  if (plain.data() == nullptr) return cudaErrorMemoryAllocation;
  const auto move = [&](bool stores) -> cudaError_t {
    unsigned char *kept = stored.storage + stored.bytes(), *shown = plain.data() + rows * stored.row_bytes;
    const cudaError_t error = tail == 0 ? cudaSuccess
                                        : cudaMemcpyAsync(stores ? kept : shown, stores ? shown : kept, tail,
                                                          cudaMemcpyDefault, stream);
    return error != cudaSuccess ? error : convert(stored, first, rows, plain.data(), stores, stream);
  };
  const bool replaces_all = writes && range.bytes == rows * stored.row_bytes + tail;
  cudaError_t error = replaces_all ? cudaSuccess : move(false);
  if (error == cudaSuccess) error = use(plain.data() + skipped);
  if (error == cudaSuccess && writes) error = move(true);
  return error == cudaSuccess && waits ? cudaStreamSynchronize(stream) : error;
}

inline cudaError_t copy(const byte_range& to, const void* from, cudaStream_t stream, bool waits) {
  return through_plain(to, true, stream, waits, [&](void* plain) {
    return cudaMemcpyAsync(plain, from, to.bytes, cudaMemcpyDefault, stream);
  });
}

inline cudaError_t copy(void* to, const byte_range& from, cudaStream_t stream, bool waits) {
  return through_plain(from, false, stream, false, [&](const void* plain) {
    return waits ? cudaMemcpy(to, plain, from.bytes, cudaMemcpyDefault)
                 : cudaMemcpyAsync(to, plain, from.bytes, cudaMemcpyDefault, stream);
  });
}

inline cudaError_t copy(const byte_range& to, const byte_range& from, cudaStream_t stream, bool waits) {
  if (to.has_all_rows() && from.has_all_rows() && to.stored.rows == from.stored.rows &&
      to.stored.row_bytes == from.stored.row_bytes) {
    return waits
               ? cudaMemcpy(to.stored.storage, from.stored.storage, to.bytes, cudaMemcpyDefault)
               : cudaMemcpyAsync(to.stored.storage, from.stored.storage, to.bytes, cudaMemcpyDefault, stream);
  }
  return through_plain(from, false, stream, false,
                       [&](const void* plain) { return copy(to, plain, stream, waits); });
}

template <class T, class Layout>
cudaError_t cudaMemcpy(pointer<T, Layout> to, const void* from, std::size_t bytes, cudaMemcpyKind) {
  return relaid::copy(range_at(to, bytes), from, nullptr, true);
}
template <class T, class Layout>
cudaError_t cudaMemcpy(void* to, pointer<T, Layout> from, std::size_t bytes, cudaMemcpyKind) {
  return relaid::copy(to, range_at(from, bytes), nullptr, true);
}
template <class T, class U, class Layout>
cudaError_t cudaMemcpy(pointer<T, Layout> to, pointer<U, Layout> from, std::size_t bytes, cudaMemcpyKind) {
  return relaid::copy(range_at(to, bytes), range_at(from, bytes), nullptr, true);
}

template <class T, class Layout>
cudaError_t cudaMemcpyAsync(pointer<T, Layout> to, const void* from, std::size_t bytes, cudaMemcpyKind,
                            cudaStream_t stream = nullptr) {
  return relaid::copy(range_at(to, bytes), from, stream, false);
}
template <class T, class Layout>
cudaError_t cudaMemcpyAsync(void* to, pointer<T, Layout> from, std::size_t bytes, cudaMemcpyKind,
                            cudaStream_t stream = nullptr) {
  return relaid::copy(to, range_at(from, bytes), stream, false);
}
template <class T, class U, class Layout>
cudaError_t cudaMemcpyAsync(pointer<T, Layout> to, pointer<U, Layout> from, std::size_t bytes, cudaMemcpyKind,
                            cudaStream_t stream = nullptr) {
  return relaid::copy(range_at(to, bytes), range_at(from, bytes), stream, false);
}

template <class T, class Layout>
cudaError_t cudaMemsetAsync(pointer<T, Layout> to, int byte, std::size_t bytes,
                            cudaStream_t stream = nullptr) {
  const byte_range range = range_at(to, bytes);
  const auto fill = [&](void* plain) { return ::cudaMemsetAsync(plain, byte, bytes, stream); };
  return range.has_all_rows() ? fill(to.storage()) : through_plain(range, true, stream, false, fill);
}
template <class T, class Layout>
cudaError_t cudaMemset(pointer<T, Layout> to, int byte, std::size_t bytes) {
  const byte_range range = range_at(to, bytes);
  const auto fill = [&](void* plain) { return ::cudaMemset(plain, byte, bytes); };
  return range.has_all_rows() ? fill(to.storage()) : through_plain(range, true, nullptr, true, fill);
}

template <class T, class Layout>
cudaError_t cudaFree(pointer<T, Layout> array) {
  return ::cudaFree(const_cast<void*>(static_cast<const void*>(array.storage())));
}

// It waits for the device, and converts all of an ordinary array where it lies.
inline void convert_in_place(const table& stored) {
  if (stored.bytes() == 0) return;
  const on_device_of device(stored.storage);
  cudaDeviceSynchronize();
  copy(byte_range{stored, 0, stored.bytes()}, stored.storage, nullptr, true);
}

// A plain pointer for a helper to set. What it allocates is converted at the end of the statement.
template <class T, class Layout>
class awaited_array {
 public:
  using adopter = pointer<T, Layout> (*)(T*, std::uint64_t);

  awaited_array(pointer<T, Layout>& array, adopter adopt, std::uint64_t row_length)
      : array_(array), adopt_(adopt), row_length_(row_length) {}
  awaited_array(const awaited_array&) = delete;
  awaited_array& operator=(const awaited_array&) = delete;
  ~awaited_array() { array_ = adopt_(plain_, row_length_); }

  T*& get() { return plain_; }

 private:
  pointer<T, Layout>& array_;
  adopter adopt_;
  std::uint64_t row_length_;
  T* plain_ = nullptr;
};

// All of an allocation, with the ordinary layout.
template <class T>
class plain_loan {
 public:
  plain_loan(const byte_range& from, bool is_taken_back)
      : all_{from.stored, 0, bytes_behind(from.stored.storage)},
        first_(from.begin),
        is_taken_back_(is_taken_back),
        copy_(all_.bytes, nullptr) {
    cudaDeviceSynchronize();
    if (copy_.data() != nullptr) copy(copy_.data(), all_, nullptr, true);
  }
  ~plain_loan() {
    if (is_taken_back_ && copy_.data() != nullptr) copy(all_, copy_.data(), nullptr, true);
  }

  T* get() const { return reinterpret_cast<T*>(copy_.data() + first_); }

 private:
  byte_range all_;
  std::size_t first_;
  bool is_taken_back_;
  scratch copy_;
};

}  // namespace relaid

// For a function that reads an ordinary array: save(aligned::plain_copy(array).get()). The copy lasts until
// the end of the statement.
template <class T, class Layout>
relaid::plain_loan<T> plain_copy(relaid::pointer<T, Layout> array) {
  return {relaid::range_at(array, 0), false};
}

// For one that writes it too. The copy then replaces the array.
template <class T, class Layout>
relaid::plain_loan<T> as_plain(relaid::pointer<T, Layout> array) {
  return {relaid::range_at(array, 0), true};
}

}  // namespace aligned
