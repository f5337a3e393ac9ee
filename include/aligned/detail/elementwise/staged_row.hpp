#pragma once

// Hands one struct of a stage to the user's function. Left to itself, the compiler would use accesses as
// narrow as the fields, which collide on shared memory's banks.

#include <aligned/detail/elementwise/shift.hpp>
#include <aligned/detail/elementwise/stage.hpp>

namespace aligned::detail {

// A struct at any byte of shared memory, moved in 4-byte words.
template <std::size_t Size>
class unaligned_row {
  static constexpr unsigned count = (Size + 3) / 4;

 public:
  __device__ explicit unaligned_row(unsigned char* row)
      : row_(row), shift_(static_cast<unsigned>(__cvta_generic_to_shared(row) % 4)) {}

  // The words at the two ends hold bytes of the neighbours. If those are being written, reading them would
  // be reported as a race.
  template <bool MayReadNeighbours>
  __device__ __forceinline__ void read(void* value) const {
    const unsigned char* start = row_ - shift_;
    std::uint32_t stored[count + 1] = {};
    ALIGNED_DETAIL_UNROLL
    for (unsigned k = 0; k <= count; ++k) {
      const bool is_whole = MayReadNeighbours ? 4 * k < Size + 3 : k != 0 && 4 * k + 4 <= Size;
      if (is_whole) stored[k] = at<std::uint32_t>(4 * k - shift_);
      ALIGNED_DETAIL_UNROLL
      for (unsigned i = 4 * k; i < 4 * k + 4; ++i) {
        if (!is_whole && i - shift_ < Size) stored[k] |= std::uint32_t{start[i]} << i % 4 * 8;
      }
    }
    ALIGNED_DETAIL_UNROLL
    for (unsigned k = 0; k < count; ++k) stored[k] = bytes_from(stored[k], stored[k + 1], shift_);
    copy_by_words(value, stored);
  }

  // Up to three bytes, then whole words, then up to three bytes.
  __device__ __forceinline__ void write(const void* value) const {
    std::uint32_t parts[count + 1] = {};
    copy_by_words(parts, value);
    const unsigned head = (4 - shift_) % 4;
    if (head % 2 != 0) at<std::uint8_t>(0) = static_cast<std::uint8_t>(parts[0]);
    if (head >= 2) at<std::uint16_t>(head % 2) = static_cast<std::uint16_t>(parts[0] >> head % 2 * 8);
    ALIGNED_DETAIL_UNROLL
    for (unsigned k = 0; k < Size / 4; ++k) {
      if (head + 4 * k + 4 <= Size)
        at<std::uint32_t>(head + 4 * k) = bytes_from(parts[k], parts[k + 1], head);
    }
    const unsigned tail = (Size - head) % 4;
    const std::uint32_t last = bytes_from(parts[Size / 4 - 1], parts[Size / 4], Size % 4);
    if (tail >= 2) at<std::uint16_t>(Size - tail) = static_cast<std::uint16_t>(last >> (4 - tail) * 8);
    if (tail % 2 != 0) at<std::uint8_t>(Size - 1) = static_cast<std::uint8_t>(last >> 24U);
  }

 private:
  // After one memcpy of an odd size, nvcc can leave both sides in local memory.
  __device__ __forceinline__ static void copy_by_words(void* to, const void* from) {
    auto* target = static_cast<unsigned char*>(to);
    const auto* source = static_cast<const unsigned char*>(from);
    ALIGNED_DETAIL_UNROLL
    for (unsigned at = 0; at + 4 <= Size; at += 4) std::memcpy(target + at, source + at, 4);
    ALIGNED_DETAIL_UNROLL
    for (unsigned at = Size / 4 * 4; at < Size; ++at) target[at] = source[at];
  }

  template <class Part>
  __device__ Part& at(unsigned offset) const {
    return *reinterpret_cast<Part*>(row_ + static_cast<int>(offset));
  }

  unsigned char* row_;
  unsigned shift_;
};

// A small struct is copied into registers and back.
template <class Operand, class Layout,
          bool IsSmall = sizeof(typename Operand::element) <= largest_in_registers>
class staged_row {
  using element = typename Operand::element;
  static constexpr std::size_t width = Layout::row_alignment;
  static constexpr bool is_shifted = width < 4 && sizeof(element) > 6 * width;
  using row_words = words_of<element, width>;

 public:
  __device__ __forceinline__ explicit staged_row(unsigned char* row) : row_(row) {
    if constexpr (!Operand::is_read) {
      const row_words zeros{};
      std::memcpy(static_cast<void*>(&copy_), &zeros, sizeof(element));
    } else if constexpr (is_shifted) {
      unaligned_row<sizeof(element)>(row).template read<!Operand::is_written>(&copy_);
    } else {
      row_words value;
      ALIGNED_DETAIL_UNROLL
      for (std::size_t i = 0; i < sizeof(element) / width; ++i) value.at[i] = stored_words()[i];
      std::memcpy(static_cast<void*>(&copy_), &value, sizeof(element));
    }
  }

  __device__ typename Operand::reference get() { return copy_.value; }

  __device__ __forceinline__ void put_back() const {
    if constexpr (Operand::is_written && is_shifted) {
      unaligned_row<sizeof(element)>(row_).write(&copy_);
    } else if constexpr (Operand::is_written) {
      const auto value = detail::bit_cast<row_words>(copy_);
      ALIGNED_DETAIL_UNROLL
      for (std::size_t i = 0; i < sizeof(element) / width; ++i) stored_words()[i] = value.at[i];
    }
  }

 private:
  __device__ word<width>* stored_words() const { return reinterpret_cast<word<width>*>(row_); }

  unsigned char* row_;
  unconstructed<element> copy_;
};

// A large one is used where it is.
template <class Operand, class Layout>
class staged_row<Operand, Layout, false> {
  using element = typename Operand::element;

 public:
  __device__ explicit staged_row(unsigned char* row) : row_(row) {}

  __device__ typename Operand::reference get() const {
    return *static_cast<element*>(__builtin_assume_aligned(row_, Layout::row_alignment));
  }

  __device__ void put_back() const {}

 private:
  unsigned char* row_;
};

// Small structs of odd sizes, as many as fill whole words. They are moved as if they were one struct.
template <class Operand, unsigned Count>
class staged_run {
  struct run {
    typename Operand::element at[Count];
  };
  struct as_operand {
    using element = run;
    using reference = run&;
    enum : bool { is_read = Operand::is_read, is_written = Operand::is_written };
  };
  using layout = stage_layout<run>;

 public:
  __device__ static bool may_start_at(const unsigned char* row) {
    return __cvta_generic_to_shared(row) % layout::row_alignment == 0;
  }

  __device__ __forceinline__ explicit staged_run(unsigned char* row) : row_(row) {}
  __device__ typename Operand::reference get(unsigned index) { return row_.get().at[index]; }
  __device__ __forceinline__ void put_back() const { row_.put_back(); }

 private:
  staged_row<as_operand, layout> row_;
};

}  // namespace aligned::detail
