#pragma once

// The loop for scalars. A pack is the adjacent elements that one thread moves in one access.

#include <aligned/detail/elementwise/operand.hpp>
#include <aligned/detail/elementwise/shift.hpp>

namespace aligned::detail {

inline constexpr unsigned packs_in_flight = 2;

template <class... Elements>
inline constexpr bool are_packable =
    ((sizeof(Elements) == alignof(Elements) && sizeof(Elements) <= widest_access) && ...);

// The largest elements fill the widest access.
template <class... Elements>
ALIGNED_HOST_DEVICE constexpr unsigned pack_length() {
  std::size_t largest = 1;
  ((largest = larger(largest, sizeof(Elements))), ...);
  return static_cast<unsigned>(widest_access / largest);
}

// One array's share of a pack. An input that lies across two words is cut out of both.
template <class Operand, unsigned Length>
class pack {
  using element = typename Operand::element;
  static constexpr std::size_t bytes = Length * sizeof(element);
  struct elements {
    element at[Length];
  };

 public:
  __device__ static unsigned shift_of(const Operand& from, std::size_t first) {
    return static_cast<unsigned>(from.address_of(first) % bytes);
  }

  __device__ __forceinline__ void fetch(const Operand& from, std::size_t first, unsigned shift) {
    if constexpr (Operand::is_read) {
      const auto* source = reinterpret_cast<const unsigned char*>(from.array + first) - shift;
      low_ = load_global<bytes>(source);
      if (shift != 0) high_ = load_global<bytes>(source + bytes);
    }
  }

  __device__ __forceinline__ elements unpack(unsigned shift) const {
    return detail::bit_cast<elements>(word_from(low_, high_, shift));
  }

  __device__ __forceinline__ static void put(const Operand& to, std::size_t first, const elements& values) {
    if constexpr (Operand::is_written) store_global(to.array + first, detail::bit_cast<word<bytes>>(values));
  }

 private:
  word<bytes> low_{};
  word<bytes> high_{};
};

template <class Function, class... Operands>
class packed_loop {
  static constexpr unsigned length = pack_length<typename Operands::element...>();

  template <class Operand>
  struct in_flight {
    unsigned shift;
    pack<Operand, length> at[packs_in_flight];
  };

 public:
  // The elements before the first line, and after the last whole pack, go one at a time.
  __device__ __forceinline__ static void run(const team& who, std::size_t count, Function& function,
                                             const Operands&... operands) {
    std::size_t head = elements_before_line(operands...);
    const bool is_shifted = ((pack<Operands, length>::shift_of(operands, head) != 0) || ...);
    const bool can_pack =
        ((__isGlobal(operands.array) &&
          !(Operands::is_written && pack<Operands, length>::shift_of(operands, head) != 0)) &&
         ...);
    // The words around a shifted pack must be inside the array too.
    const unsigned margin = is_shifted ? length : 0;
    if (head < margin) head += cache_line;
    const std::size_t packs = can_pack && count > head + margin ? (count - head - margin) / length : 0;

    const std::size_t per_block = std::size_t{who.threads} * packs_in_flight;
    for (std::size_t next = who.block * per_block + who.thread; next < packs;
         next += who.blocks * per_block) {
      run_packs(head, next, packs, who.threads, function, operands...,
                in_flight<Operands>{
                    Operands::is_written ? 0 : pack<Operands, length>::shift_of(operands, head), {}}...);
    }
    const std::size_t packed = packs * length;
#pragma unroll 1
    for (std::size_t k = who.block * who.threads + who.thread; k < count - packed;
         k += who.blocks * who.threads) {
      const std::size_t i = k < head ? k : k + packed;
      function(i, static_cast<typename Operands::reference>(single_element(operands, i))...);
    }
  }

 private:
  // An input is copied, as it is in a pack, since it may be the array that the function writes.
  template <class Operand>
  __device__ static std::conditional_t<Operand::is_written, typename Operand::reference,
                                       typename Operand::element>
  single_element(const Operand& from, std::size_t index) {
    return from.array[index];
  }

  // A store cannot be shifted, so an array that is written sets the boundary. Failing that, any will do.
  __device__ static std::size_t elements_before_line(const Operands&... operands) {
    constexpr bool none_written = (!Operands::is_written && ...);
    std::size_t head = 0;
    ((head = Operands::is_written || none_written
                 ? (0 - operands.address_of(0)) % cache_line / sizeof(typename Operands::element)
                 : head),
     ...);
    return head;
  }

  // Every load is under way before the first result is needed.
  __device__ __forceinline__ static void run_packs(std::size_t head, std::size_t next, std::size_t packs,
                                                   unsigned stride, Function& function,
                                                   const Operands&... operands, in_flight<Operands>... held) {
    ALIGNED_DETAIL_UNROLL
    for (unsigned k = 0; k < packs_in_flight; ++k) {
      const std::size_t index = next + k * stride;
      if (index < packs) (held.at[k].fetch(operands, head + index * length, held.shift), ...);
    }
    ALIGNED_DETAIL_UNROLL
    for (unsigned k = 0; k < packs_in_flight; ++k) {
      const std::size_t index = next + k * stride;
      if (index < packs)
        run_pack(head + index * length, function, operands..., held.at[k].unpack(held.shift)...);
    }
  }

  template <class... Values>
  __device__ __forceinline__ static void run_pack(std::size_t first, Function& function,
                                                  const Operands&... operands, Values... values) {
    ALIGNED_DETAIL_UNROLL
    for (unsigned j = 0; j < length; ++j) {
      function(first + j, static_cast<typename Operands::reference>(values.at[j])...);
    }
    (pack<Operands, length>::put(operands, first, values), ...);
  }
};

}  // namespace aligned::detail
