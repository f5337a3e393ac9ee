#pragma once

// A loop over arrays in the widest accesses, for any element, any length and any base.
//
//   aligned::elementwise(n, [&](size_t i, float x, float& y) { y += a * x; },
//                        aligned::reads(xs), aligned::updates(ys));

#if !defined(__CUDACC__)
#error "<aligned/elementwise.hpp> is for device code: compile this file as CUDA"
#endif

#include <aligned/detail/elementwise/overlap.hpp>
#include <aligned/detail/elementwise/packed.hpp>
#include <aligned/detail/elementwise/staged.hpp>

namespace aligned {
namespace detail {

template <class Function, class... Operands>
using elementwise_loop =
    std::conditional_t<are_packable<typename Operands::element...>, packed_loop<Function, Operands...>,
                       staged_loop<Function, Operands...>>;

}  // namespace detail

template <class T>
ALIGNED_HOST_DEVICE detail::operand<const T, true> reads(const T* array) {
  return {array};
}

template <class T>
ALIGNED_HOST_DEVICE detail::operand<T, true> updates(T* array) {
  static_assert(!std::is_const_v<T>, "aligned::updates needs an array that is not const: use aligned::reads");
  return {array};
}

// The old value is not read, so the function must set the whole element.
template <class T>
ALIGNED_HOST_DEVICE detail::operand<T, false> writes(T* array) {
  static_assert(!std::is_const_v<T>, "aligned::writes needs an array that is not const: use aligned::reads");
  return {array};
}

// Calls function(i, element i of each array) once for each i below count, somewhere in the grid. Every thread
// of the grid must make this call, with the same arrays. Any grid and any block shape are right.
template <class Function, class... T, bool... IsRead>
__device__ __forceinline__ void elementwise(std::size_t count, Function function,
                                            detail::operand<T, IsRead>... arrays) {
  detail::elementwise_loop<Function, detail::operand<T, IsRead>...>::run(detail::this_grid(), count, function,
                                                                         arrays...);
  detail::require_no_overlap(detail::this_grid(), count, arrays...);
}

// The same within one block, for kernels in which each block has a row of its own.
template <class Function, class... T, bool... IsRead>
__device__ __forceinline__ void block_elementwise(std::size_t count, Function function,
                                                  detail::operand<T, IsRead>... arrays) {
  detail::elementwise_loop<Function, detail::operand<T, IsRead>...>::run(detail::this_block(), count,
                                                                         function, arrays...);
  detail::require_no_overlap(detail::this_block(), count, arrays...);
}

// In place of a kernel's `if (i < count)` or grid-stride loop. It differs from elementwise in that a negative
// count is none, and that the arrays may overlap: then each thread takes one element at a time.
template <class Count, class Function, class... T, bool... IsRead>
__device__ __forceinline__ void for_each_element(Count count, Function function,
                                                 detail::operand<T, IsRead>... arrays) {
  const detail::team grid = detail::this_grid();
  const std::size_t all = count > 0 ? static_cast<std::size_t>(count) : 0;
  if (!detail::any_clash(all, arrays...))
    return detail::elementwise_loop<Function, detail::operand<T, IsRead>...>::run(grid, all, function,
                                                                                  arrays...);
#pragma unroll 1
  for (std::size_t i = grid.block * grid.threads + grid.thread; i < all; i += grid.blocks * grid.threads)
    function(i, arrays.array[i]...);
}

// The fastest grid for elementwise. Name the element type of each array.
template <class... Elements>
ALIGNED_HOST_DEVICE constexpr unsigned elementwise_blocks(std::size_t count, unsigned threads) {
  constexpr std::size_t largest_grid = 0x7fffffff;
  std::size_t per_block = threads;
  if constexpr (detail::are_packable<Elements...>) {
    per_block *= detail::packs_in_flight * detail::pack_length<Elements...>();
  } else {
    per_block = detail::stage_rows<Elements...>();
  }
  const std::size_t blocks = count == 0 ? 1 : (count - 1) / per_block + 1;
  return static_cast<unsigned>(blocks < largest_grid ? blocks : largest_grid);
}

}  // namespace aligned
