#pragma once

// The stage for large structs of odd sizes. Each is shifted onto a word of shared memory, or the user's
// function would have to take it a byte at a time.

#include <aligned/detail/elementwise/shift.hpp>
#include <aligned/detail/elementwise/stage.hpp>

namespace aligned::detail {

template <class Operand>
class realigned_stage {
  using element = typename Operand::element;
  using byte = std::conditional_t<Operand::is_written, unsigned char, const unsigned char>;
  static constexpr unsigned width = widest_access;
  static constexpr unsigned size = sizeof(element);
  static constexpr unsigned words_in_row = (size + width - 1) / width;
  static constexpr unsigned words_in_flight = 2;
  using wide = word<width>;

 public:
  using layout = stage_layout<element, true>;

  __device__ realigned_stage(unsigned char* shared, const Operand& of, std::size_t first, unsigned rows)
      : array_(reinterpret_cast<byte*>(of.array + first)), rows_(rows), shared_(shared) {}

  __device__ __forceinline__ void start_reading(const team& who) const {
    if constexpr (Operand::is_read) {
      request_lines(who);
      read_inner_words(who);
      read_outer_bytes(who);
    }
  }

  __device__ __forceinline__ void write_back(const team& who) const {
    if constexpr (Operand::is_written) {
      write_words(who);
      write_outer_bytes(who);
    }
  }

  __device__ unsigned char* row(unsigned index) const { return shared_ + index * layout::pitch; }

 private:
  // The words of the array around these might reach outside it: the stage's first, and its last three.
  static constexpr unsigned outer_words = 4;

  __device__ byte* source_of(unsigned index) const {
    return array_ + (index / words_in_row * size + index % words_in_row * width);
  }

  __device__ unsigned char* place_of(unsigned index) const {
    return row(index / words_in_row) + index % words_in_row * width;
  }

  __device__ static unsigned shift_of(const void* address) {
    return static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(address) % width);
  }

  __device__ unsigned bytes() const { return rows_ * size; }
  __device__ unsigned bytes_before_word() const { return (width - shift_of(array_)) % width; }

  // The words pass through registers, a few at a time. This way only the first few wait for DRAM.
  __device__ __forceinline__ void request_lines(const team& who) const {
#pragma unroll 1
    for (unsigned at = who.thread * cache_line; at < bytes() && __isGlobal(array_);
         at += who.threads * cache_line) {
      asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(array_ + at)));
    }
  }

  __device__ __forceinline__ void read_inner_words(const team& who) const {
    const unsigned last = rows_ * words_in_row - outer_words;
#pragma unroll 1
    for (unsigned next = 1 + who.thread; next <= last; next += words_in_flight * who.threads) {
      wide around[words_in_flight][2];
      ALIGNED_DETAIL_UNROLL
      for (unsigned k = 0; k < words_in_flight; ++k) {
        const byte* source = source_of((::min)(next + k * who.threads, last));
        const auto* low = reinterpret_cast<const wide*>(source - shift_of(source));
        around[k][0] = low[0];
        around[k][1] = low[1];
      }
      ALIGNED_DETAIL_UNROLL
      for (unsigned k = 0; k < words_in_flight; ++k) {
        const unsigned index = next + k * who.threads;
        const wide value = word_from(around[k][0], around[k][1], shift_of(source_of(index)));
        if (index <= last) *reinterpret_cast<wide*>(place_of(index)) = value;
      }
    }
  }

  __device__ __forceinline__ void read_outer_bytes(const team& who) const {
#pragma unroll 1
    for (unsigned k = who.thread; k < outer_words * width; k += who.threads) {
      const unsigned index = k < width ? 0 : rows_ * words_in_row - k / width;
      const byte* source = source_of(index) + k % width;
      if (source < array_ + bytes()) place_of(index)[k % width] = *source;
    }
  }

  // Whole words even where two structs meet: memory is slow to merge parts of a sector.
  __device__ __forceinline__ void write_words(const team& who) const {
#pragma unroll 1
    for (unsigned at = bytes_before_word() + who.thread * width; at + width <= bytes();
         at += who.threads * width) {
      const unsigned offset = at % size;
      const auto* low = reinterpret_cast<const wide*>(row(at / size)) + offset / width;
      // The last word of a row has none after it, and needs none.
      const auto* high = offset / width + 1 < words_in_row ? low + 1 : low;
      wide value = word_from(wide(*low), wide(*high), offset % width);
      if (offset + width > size) {
        value = joined(value, size - offset, wide(*reinterpret_cast<const wide*>(row(at / size + 1))));
      }
      *reinterpret_cast<wide*>(array_ + at) = value;
    }
  }

  // Up to 15 bytes come before the first whole word, and as many after the last.
  __device__ __forceinline__ void write_outer_bytes(const team& who) const {
    const unsigned head = bytes_before_word();
    const unsigned tail = (bytes() - head) % width;
#pragma unroll 1
    for (unsigned k = who.thread; k < head + tail; k += who.threads) {
      const unsigned at = k < head ? k : bytes() - tail + (k - head);
      array_[at] = row(at / size)[at % size];
    }
  }

  byte* array_;
  unsigned rows_;
  unsigned char* shared_;
};

}  // namespace aligned::detail
