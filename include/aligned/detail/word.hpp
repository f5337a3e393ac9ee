#pragma once

// A word is what one load or store instruction moves.

#include <aligned/align.hpp>
#include <aligned/byte_copyable.hpp>
#include <aligned/detail/bit_cast.hpp>

namespace aligned::detail {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 1000 && \
    __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1209
inline constexpr std::size_t widest_access_here = 32;
#else
inline constexpr std::size_t widest_access_here = widest_access;
#endif

template <std::size_t Bytes>
struct ALIGNED_AS(Bytes) word {
  using part_type = std::conditional_t<Bytes == 1, std::uint8_t,
                                       std::conditional_t<Bytes == 2, std::uint16_t, std::uint32_t>>;
  static constexpr int parts = Bytes / sizeof(part_type);
  part_type part[parts];
};

template <std::size_t Bytes, std::size_t Count>
struct words {
  word<Bytes> at[Count];
};

template <class T, std::size_t Bytes>
using words_of = words<Bytes, sizeof(T) / Bytes>;

// A loop over such a struct's words is unrolled whole, or they would go to local memory. A thread has 255
// registers, and a narrower word takes a whole one.
template <class T, std::size_t Bytes>
inline constexpr bool may_stay_in_registers = Bytes >= 4 && sizeof(T) <= 1024;

#if defined(__CUDACC__)
// Written in PTX because the compiler feels free to move a struct field by field.

template <std::size_t Bytes>
__device__ inline word<Bytes> load_global(const void* pointer) {
  const std::size_t address = __cvta_generic_to_global(pointer);
  word<Bytes> w;
  auto& p = w.part;
  if constexpr (Bytes == 32) {
    asm volatile("ld.global.v8.b32 {%0, %1, %2, %3, %4, %5, %6, %7}, [%8];"
                 : "=r"(p[0]), "=r"(p[1]), "=r"(p[2]), "=r"(p[3]), "=r"(p[4]), "=r"(p[5]), "=r"(p[6]),
                   "=r"(p[7])
                 : "l"(address)
                 : "memory");
  } else if constexpr (Bytes == 16) {
    asm volatile("ld.global.v4.b32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(p[0]), "=r"(p[1]), "=r"(p[2]), "=r"(p[3])
                 : "l"(address)
                 : "memory");
  } else if constexpr (Bytes == 8) {
    asm volatile("ld.global.v2.b32 {%0, %1}, [%2];" : "=r"(p[0]), "=r"(p[1]) : "l"(address) : "memory");
  } else if constexpr (Bytes == 4) {
    asm volatile("ld.global.b32 %0, [%1];" : "=r"(p[0]) : "l"(address) : "memory");
  } else if constexpr (Bytes == 2) {
    asm volatile("ld.global.b16 %0, [%1];" : "=h"(p[0]) : "l"(address) : "memory");
  } else {
    p[0] = *static_cast<const std::uint8_t*>(pointer);
  }
  return w;
}

template <std::size_t Bytes>
__device__ inline void store_global(void* pointer, const word<Bytes>& w) {
  const std::size_t address = __cvta_generic_to_global(pointer);
  const auto& p = w.part;
  if constexpr (Bytes == 32) {
    asm volatile("st.global.v8.b32 [%0], {%1, %2, %3, %4, %5, %6, %7, %8};" ::"l"(address), "r"(p[0]),
                 "r"(p[1]), "r"(p[2]), "r"(p[3]), "r"(p[4]), "r"(p[5]), "r"(p[6]), "r"(p[7])
                 : "memory");
  } else if constexpr (Bytes == 16) {
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(p[0]), "r"(p[1]), "r"(p[2]),
                 "r"(p[3])
                 : "memory");
  } else if constexpr (Bytes == 8) {
    asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(address), "r"(p[0]), "r"(p[1]) : "memory");
  } else if constexpr (Bytes == 4) {  // NOLINT(bugprone-branch-clone): the asm differs
    asm volatile("st.global.b32 [%0], %1;" ::"l"(address), "r"(p[0]) : "memory");
  } else if constexpr (Bytes == 2) {
    asm volatile("st.global.b16 [%0], %1;" ::"l"(address), "h"(p[0]) : "memory");
  } else {
    *static_cast<std::uint8_t*>(pointer) = p[0];
  }
}

// ptxas cuts a vector load down to the parts that are used. This uses them all, in a store that never runs
// (the pointer was just read, so it is not null). A volatile load would do too, but it bypasses L1.
template <std::size_t Bytes>
__device__ inline void keep_whole(const word<Bytes>& w, const void* loaded_from) {
  if constexpr (Bytes >= 8) {
    constexpr int step = Bytes == 8 ? 2 : 4;
    ALIGNED_DETAIL_UNROLL
    for (int i = 0; i < word<Bytes>::parts; i += step) {
      asm volatile(
          "{ .reg .pred never; setp.eq.u64 never, %0, 0; @never st.shared.v4.b32 [%5], {%1, %2, %3, %4}; }"
          :
          : "l"(__cvta_generic_to_global(loaded_from)), "r"(w.part[i]), "r"(w.part[i + 1]),
            "r"(w.part[i + step - 2]), "r"(w.part[i + step - 1]), "r"(0));
    }
  }
}
#endif

}  // namespace aligned::detail
