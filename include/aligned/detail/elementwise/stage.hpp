#pragma once

// A stage is a run of one array's structs in shared memory. The block copies it as plain words, so neither
// the size of a struct nor its address narrows an access.

#include <aligned/detail/elementwise/operand.hpp>

namespace aligned::detail {

// Larger structs are used where they lie in the stage.
inline constexpr std::size_t largest_in_registers = 256;

template <class T>
inline constexpr bool may_be_realigned = sizeof(T) > largest_in_registers && sizeof(T) % 4 != 0;

template <class T, bool IsRealigned = false>
struct stage_layout {
  static constexpr unsigned alignment = larger(widest_access, alignof(T));
  // Each struct is aligned this well, whatever the address of its array.
  static constexpr unsigned row_alignment = IsRealigned ? widest_access : widest_dividing(sizeof(T));
  // An odd number of words from struct to struct puts neighbouring lanes on different banks. But a gap inside
  // a line slows the copy more than a small struct's conflicts do.
  static constexpr bool is_spaced =
      row_alignment == widest_access && (sizeof(T) > largest_in_registers || sizeof(T) % cache_line == 0);
  static constexpr unsigned pitch =
      is_spaced ? ((sizeof(T) + alignment - 1) / alignment | 1U) * alignment : sizeof(T);
  static constexpr unsigned gap = pitch - sizeof(T);
};

template <std::size_t Bytes>
__device__ __forceinline__ void start_copy(unsigned char* shared, const unsigned char* source) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (Bytes >= 4) {
    if (__isGlobal(source)) {
      const auto to = static_cast<unsigned>(__cvta_generic_to_shared(shared));
      const std::size_t from = __cvta_generic_to_global(source);
      if constexpr (Bytes == 16) {
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
      } else {
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(from), "n"(Bytes) : "memory");
      }
      return;
    }
  }
#endif
  *reinterpret_cast<word<Bytes>*>(shared) = *reinterpret_cast<const word<Bytes>*>(source);
}

__device__ inline void finish_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads();
}

template <class Operand>
class stage {
  using element = typename Operand::element;
  using byte = std::conditional_t<Operand::is_written, unsigned char, const unsigned char>;

 public:
  using layout = stage_layout<element>;

  // The copy keeps the array's offset within a word, so that its words are aligned on both sides.
  __device__ stage(unsigned char* shared, const Operand& of, std::size_t first, unsigned rows)
      : array_(reinterpret_cast<byte*>(of.array + first)),
        bytes_(rows * static_cast<unsigned>(sizeof(element))),
        is_wide_(alignof(element) >= layout::row_alignment ||
                 of.address_of(first) % layout::row_alignment == 0),
        shared_(shared + (is_wide_ ? of.address_of(first) % widest_access / layout::row_alignment *
                                         layout::row_alignment
                                   : 0)) {}

  __device__ __forceinline__ void start_reading(const team& who) const {
    if constexpr (Operand::is_read) copy<true>(who);
  }

  __device__ __forceinline__ void write_back(const team& who) const {
    if constexpr (Operand::is_written) copy<false>(who);
  }

  __device__ unsigned char* row(unsigned index) const { return shared_ + index * layout::pitch; }

 private:
  template <bool Inward>
  __device__ __forceinline__ void copy(const team& who) const {
    if (!is_wide_) return copy_words<Inward, widest_dividing(alignof(element))>(who, 0, bytes_);
    const auto before_word =
        static_cast<unsigned>((0 - reinterpret_cast<std::uintptr_t>(array_)) % widest_access);
    const unsigned begin = before_word < bytes_ ? before_word : bytes_;
    const unsigned end = bytes_ - (bytes_ - begin) % widest_access;
    copy_words<Inward, widest_access>(who, begin, end);
    if constexpr (layout::row_alignment < widest_access) {
      const unsigned body = end - begin;
#pragma unroll 1
      for (unsigned at = who.thread * layout::row_alignment; at < bytes_ - body;
           at += who.threads * layout::row_alignment) {
        copy_word<Inward, layout::row_alignment>(at < begin ? at : at + body);
      }
    }
  }

  // Thread 0 takes the first word of a line, even if that is before `begin` and so not copied.
  template <bool Inward, std::size_t Bytes>
  __device__ __forceinline__ void copy_words(const team& who, unsigned begin, unsigned end) const {
    const auto skipped = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(array_ + begin) % cache_line);
#pragma unroll 1
    for (unsigned at = who.thread * Bytes; at < end - begin + skipped; at += who.threads * Bytes) {
      if (at >= skipped) copy_word<Inward, Bytes>(begin + at - skipped);
    }
  }

  template <bool Inward, std::size_t Bytes>
  __device__ __forceinline__ void copy_word(unsigned at) const {
    unsigned char* staged = shared_ + at + at / static_cast<unsigned>(sizeof(element)) * layout::gap;
    if constexpr (Inward) {
      start_copy<Bytes>(staged, array_ + at);
    } else {
      *reinterpret_cast<word<Bytes>*>(array_ + at) = *reinterpret_cast<const word<Bytes>*>(staged);
    }
  }

  byte* array_;
  unsigned bytes_;
  bool is_wide_;
  unsigned char* shared_;
};

}  // namespace aligned::detail
