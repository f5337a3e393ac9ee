#include "fixes/parts/kind.hpp"

namespace coalesce {
namespace {

// In bytes, since the accesses need not be of the type that the array is indexed in.
FixWords pitch_words(const common::PadIndex& fix) {
  const std::uint64_t row = fix.row_length * fix.size, pitch = row + fix.count * fix.size;
  return {.summary = fmt::format("pad its rows from {} to {} bytes", row, pitch),
          .steps = {fmt::format("index: in every access to {}, not only those at {}, step from row to row by "
                                "{} bytes in place of {}",
                                shared_array_text(fix), lines_text(fix), pitch, row),
                    fmt::format("array: give each row {} more; if the memory is extern, do so at every "
                                "launch, and move what lies behind the rows",
                                counted(pitch - row, "byte"))},
          .needs = indexed_in_one_way};
}

}  // namespace

template <>
Behaviour behaviour_of_kind(const common::PadIndex& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr, .space = MemorySpace::shared};
}

template <>
FixWords words_of_kind(const common::PadIndex& fix, const Places& /*places*/) {
  if (fix.has_pitch) return pitch_words(fix);
  FixWords words{
      .summary = fmt::format("pad the array with {} of {} after every {}, so that a row of {} takes up {}",
                             counted(fix.count, "element"), counted(fix.size, "byte"), fix.row_length,
                             fix.row_length, fix.row_length + fix.count),
      .steps =
          {fmt::format("index: every access to {}, not only those at {}, adds {} for each {} of its index, "
                       "counted in such elements from the array's start",
                       shared_array_text(fix), lines_text(fix), fix.count, fix.row_length),
           fmt::format(
               "array: make it {}/{} longer; if it is extern, at every launch, and move what comes after it",
               fix.count, fix.row_length)},
      .needs = indexed_in_one_way};
  add_sketch(words, fmt::format(R"(
template <int N>
__device__ float& example(int i) {{  /* was cells[i] */
  __shared__ float cells[N + N / {0} * {1}];
  return cells[i + i / {0} * {1}];
}})",
                                fix.row_length, fix.count));
  return words;
}

}  // namespace coalesce
