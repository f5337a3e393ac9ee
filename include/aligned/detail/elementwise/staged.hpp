#pragma once

// The loop for structs: the block fills a stage from each array, works on it, and writes it back.

#include <aligned/detail/elementwise/realigned_stage.hpp>
#include <aligned/detail/elementwise/staged_row.hpp>

namespace aligned::detail {

// A stage has room for either layout.
template <class T>
using roomiest_layout = stage_layout<T, may_be_realigned<T>>;

// The structs in a stage.
template <class... Elements>
ALIGNED_HOST_DEVICE constexpr unsigned stage_rows() {
  constexpr unsigned row_bytes = (roomiest_layout<Elements>::pitch + ...);
  // Enough to keep the memory busy, and two calls still fit into a kernel's 48 KiB. Structs that fill a
  // thread's registers leave room for few blocks, so each block needs two warps at work.
  constexpr bool fills_registers =
      row_bytes > 368 && row_bytes <= 512 && ((sizeof(Elements) <= largest_in_registers) && ...);
  constexpr unsigned shared_bytes = (fills_registers ? 32 : 23) * 1024;
  static_assert(row_bytes <= shared_bytes,
                "aligned::elementwise keeps one element of each array in shared memory, and these are too "
                "large. Loop over their scalars instead");
  constexpr unsigned rows = shared_bytes / row_bytes;
  return rows < 32 ? rows : rows / 32 * 32;
}

// The neighbouring structs that a thread takes at once, so that they begin and end on a 4-byte word.
template <class... Elements>
ALIGNED_HOST_DEVICE constexpr unsigned run_length() {
  constexpr std::size_t longest_run = 128;  // bytes
  constexpr std::size_t sizes = (sizeof(Elements) | ...);
  constexpr unsigned length = sizes % 2 != 0 ? 4 : sizes % 4 != 0 ? 2 : 1;
  return ((length * sizeof(Elements) <= longest_run) && ...) ? length : 1;
}

// An array each, so that the compiler knows that the stages do not overlap.
template <std::size_t Position, class T, unsigned Rows>
__device__ __forceinline__ unsigned char* stage_memory() {
  using layout = roomiest_layout<T>;
  constexpr unsigned room_for_offset = 3;
  __shared__ word<layout::alignment> memory[Rows * layout::pitch / layout::alignment + room_for_offset];
  return reinterpret_cast<unsigned char*>(memory);
}

template <class Function, class... Operands>
class staged_loop {
  static constexpr unsigned rows = stage_rows<typename Operands::element...>();
  static constexpr unsigned length = run_length<typename Operands::element...>();

  // Realigning pays for a function that sets whole structs, and costs one that changes a few fields.
  static constexpr bool sets_whole_structs = (!Operands::is_read || ...);
  template <class Operand>
  using stage_for = std::conditional_t<sets_whole_structs && may_be_realigned<typename Operand::element>,
                                       realigned_stage<Operand>, stage<Operand>>;
  template <class Operand>
  using row_for = staged_row<Operand, typename stage_for<Operand>::layout>;

 public:
  __device__ __forceinline__ static void run(const team& who, std::size_t count, Function& function,
                                             const Operands&... operands) {
    run(std::make_index_sequence<sizeof...(Operands)>{}, who, count, function, operands...);
  }

 private:
  template <std::size_t... Position>
  __device__ __forceinline__ static void run(std::index_sequence<Position...>, const team& who,
                                             std::size_t count, Function& function,
                                             const Operands&... operands) {
    for (std::size_t first = who.block * rows; first < count; first += who.blocks * rows) {
      const unsigned used = count - first < rows ? static_cast<unsigned>(count - first) : rows;
      run_stages(who, first, used, function,
                 stage_for<Operands>(stage_memory<Position, typename Operands::element, rows>(), operands,
                                     first, used)...);
    }
  }

  __device__ __forceinline__ static void run_stages(const team& who, std::size_t first, unsigned used,
                                                    Function& function,
                                                    const stage_for<Operands>&... stages) {
    (stages.start_reading(who), ...);
    finish_copies();
    unsigned in_runs = 0;
    if constexpr (length > 1) {
      if ((staged_run<Operands, length>::may_start_at(stages.row(0)) && ...))
        in_runs = used / length * length;
#pragma unroll 1
      for (unsigned row = who.thread * length; row < in_runs; row += who.threads * length) {
        run_rows(first + row, function, staged_run<Operands, length>(stages.row(row))...);
      }
    }
#pragma unroll 1
    for (unsigned row = in_runs + who.thread; row < used; row += who.threads) {
      run_row(first + row, function, row_for<Operands>(stages.row(row))...);
    }
    __syncthreads();
    (stages.write_back(who), ...);
    __syncthreads();
  }

  __device__ __forceinline__ static void run_rows(std::size_t first, Function& function,
                                                  staged_run<Operands, length>&&... run) {
    ALIGNED_DETAIL_UNROLL
    for (unsigned k = 0; k < length; ++k) function(first + k, run.get(k)...);
    (run.put_back(), ...);
  }

  __device__ __forceinline__ static void run_row(std::size_t index, Function& function,
                                                 row_for<Operands>&&... row) {
    function(index, row.get()...);
    (row.put_back(), ...);
  }
};

}  // namespace aligned::detail
