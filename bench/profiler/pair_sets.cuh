// The sets of before/after pairs: which kernels, on how much data, and the fix that lies between them.
#pragma once

#include <string>
#include <vector>

#include "loop_kernels.cuh"

constexpr std::size_t in_dram = std::size_t{256} << 20U;
constexpr std::size_t in_l2 = std::size_t{8} << 20U;
constexpr unsigned block = 256;

struct Side {
  const void* kernel;
  dim3 grid;
  unsigned count;
  dim3 threads = block;
};

struct Pair {
  std::string name;
  const char* fix;  // that `after` applies, as the JSON report names it
  Side before, after;
};

template <class In, class Out>
Side side(void (*kernel)(const In*, Out*, unsigned), std::size_t count, std::size_t per_thread = 1) {
  return {reinterpret_cast<const void*>(kernel), static_cast<unsigned>(count / per_thread / block),
          static_cast<unsigned>(count)};
}

template <class T>
std::size_t fitting(std::size_t bytes) {
  return bytes / sizeof(T) / block * block;
}

template <class Before, class After, int Work = 1>
Pair aligning(const char* name, std::size_t bytes) {
  return {name, alignof(Before) == alignof(After) ? "move-whole" : "align",
          side(plain<Before, Work>, fitting<Before>(bytes)), side(whole<After, Work>, fitting<After>(bytes))};
}

template <class Scalar, int Count, int Alignment, int Work = 1>
Pair aligning(const char* name, std::size_t bytes) {
  using Before = Record<Scalar, Count>;
  using After = Record<Scalar, Count, Alignment>;
  // The report advises aligned::load and store only where alignas is not enough.
  if constexpr (sizeof(Scalar) < 4) {
    return aligning<Before, After, Work>(name, bytes);
  } else {
    return {name, alignof(Before) == alignof(After) ? "move-whole" : "align",
            side(plain<Before, Work>, fitting<Before>(bytes)),
            side(plain<After, Work>, fitting<After>(bytes))};
  }
}

template <class T, int Work = 1>
Pair cooperating(const char* name, std::size_t bytes) {
  return {name, "warp-access", side(plain<T, Work>, fitting<T>(bytes)),
          side(by_warp<T, Work>, fitting<T>(bytes))};
}

template <class Scalar, int Count, int Used>
Pair reading_part(const char* name, std::size_t bytes) {
  const std::size_t count = fitting<Record<Scalar, Count>>(bytes);
  return {name, "split-fields", side(some_fields<Scalar, Count, Used>, count),
          side(some_arrays<Scalar, Count, Used>, count)};
}

template <class Scalar, int Count>
Pair writing_part(const char* name, std::size_t bytes) {
  const std::size_t count = fitting<Record<Scalar, Count>>(bytes);
  return {name, "split-fields", side(set_field<Scalar, Count>, count),
          side(shifted<Scalar, 0, Count>, count)};
}

template <class Scalar, int Offset>
Pair offset(const char* name, std::size_t bytes) {
  return {name, "align-rows", side(shifted<Scalar, Offset>, fitting<Scalar>(bytes)),
          side(shifted<Scalar, 0>, fitting<Scalar>(bytes))};
}

template <class Scalar, int Width>
Pair columns(const char* name, std::size_t bytes) {
  const std::size_t count = fitting<Scalar>(bytes);
  return {name, "follow-contiguous", side(scale_matrix<Scalar, Width, true>, count),
          side(scale_matrix<Scalar, Width, false>, count)};
}

template <class Scalar, int Width>
Pair row_sums(const char* name, std::size_t bytes) {
  const std::size_t count = fitting<Scalar>(bytes);
  return {name, "warp-per-row", side(thread_per_row<Scalar, Width>, count, Width),
          side(warp_per_row<Scalar, Width>, count, Width / 32)};
}

template <class Scalar, int Every>
Pair idle(const char* name, std::size_t bytes) {
  const std::size_t count = fitting<Scalar>(bytes);
  return {name, "compact", side(sparse_lanes<Scalar, Every>, count),
          side(shifted<Scalar, 0, -Every>, count, Every)};
}

template <class Scalar>
Pair shuffled(const char* name, std::size_t bytes) {
  return {name, "sort-indices", side(gather<Scalar, true>, fitting<Scalar>(bytes)),
          side(gather<Scalar, false>, fitting<Scalar>(bytes))};
}

template <class Scalar, int Rows, int Width, RowWork Work, Owner After>
Pair rows(const char* name) {
  return {name, After == Owner::warp ? "warp-per-row" : "interleave",
          side(over_rows<Scalar, Rows, Width, Work, Owner::thread>, Rows * Width, Width),
          side(over_rows<Scalar, Rows, Width, Work, After>, Rows * Width,
               After == Owner::warp ? Width / 32 : Width)};
}

template <class Scalar, int Rows, int Width>
Pair summed_along(const char* name) {
  return {name, "interleave", side(running_sums<Scalar, Rows, false>, Rows * Width, Width),
          side(running_sums<Scalar, Rows, true>, Rows * Width, Width)};
}

inline Side in_blocks(Side side, dim3 grid, dim3 threads = block) {
  return {side.kernel, grid, side.count, threads};
}

template <class Before, class After, int Blocks>
Pair striding(const char* name, std::size_t bytes) {
  constexpr bool by_warp = alignof(Before) == alignof(After);
  return {name, by_warp ? "warp-access" : "align",
          in_blocks(side(grid_stride<Before, Blocks, false>, fitting<Before>(bytes)), Blocks),
          in_blocks(side(grid_stride<After, Blocks, by_warp>, fitting<After>(bytes)), Blocks)};
}

template <class T, int Blocks>
Pair looping(const char* name, std::size_t bytes) {
  const std::size_t count = fitting<T>(bytes);
  return {name, "element-loop", in_blocks(side(grid_stride<T, Blocks, false>, count), Blocks),
          in_blocks(side(element_loop<T>, count), aligned::elementwise_blocks<T, T>(count, block))};
}

template <class Scalar, int Count, int Blocks>
Pair striding_fields(const char* name, std::size_t bytes) {
  const std::size_t count = fitting<Record<Scalar, Count>>(bytes);
  return {name, "split-fields", in_blocks(side(two_fields<Scalar, Count, Blocks, false>, count), Blocks),
          in_blocks(side(two_fields<Scalar, Count, Blocks, true>, count), Blocks)};
}

template <class Scalar, int Count, int Threads>
Pair owning(const char* name) {
  return {name, "interleave", side(own_elements<Scalar, Count, Threads, false>, Threads),
          side(own_elements<Scalar, Count, Threads, true>, Threads)};
}

template <class Scalar, int Count, int Threads>
Pair joining(const char* name) {
  return {name, "one-access", side(own_elements<Scalar, Count, Threads, false>, Threads),
          side(several_a_thread<Scalar, Threads, Count>, Threads)};
}

template <class Scalar, int Length, int BlockX, int BlockY, bool XPicksRow>
Pair reshaping(const char* name) {
  return {name, XPicksRow ? "swap-x-and-y" : "widen-block",
          in_blocks(side(update_square<Scalar, Length, BlockX, XPicksRow>, 0),
                    {Length / BlockX, Length / BlockY}, {BlockX, BlockY}),
          in_blocks(side(update_square<Scalar, Length, 32, false>, 0), {Length / 32, Length / 8}, {32, 8})};
}

template <class Scalar, int Bytes>
Pair widening(const char* name) {
  constexpr int several = 16 / sizeof(Scalar);
  return {name, "more-per-thread", side(shifted<Scalar, 0, Bytes>, Bytes / sizeof(Scalar)),
          side(several_a_thread<Scalar, Bytes, several>, Bytes / sizeof(Scalar), several)};
}

inline std::vector<Pair> loops() {
  constexpr std::size_t past_l2 = in_dram / 4;
  return {
      rows<float, 4096, 4096, RowWork::sum, Owner::warp>("sums of 4,096 long rows"),
      rows<float, 1024, 1000, RowWork::sum, Owner::thread_of_column>("sums of 1,024 rows, transposed"),
      rows<float, 2048, 512, RowWork::sum, Owner::warp>("sums of 2,048 rows in L2"),
      rows<double, 32768, 160, RowWork::sum, Owner::warp>("sums of 32,768 rows"),
      rows<float, 131072, 96, RowWork::sum, Owner::warp>("sums of 131,072 short rows"),
      rows<float, 8192, 2016, RowWork::sum, Owner::thread_of_column>("sums of 8,192 long rows, transposed"),
      rows<float, 4096, 2048, RowWork::sum_in_memory, Owner::warp>("sums kept in memory"),
      rows<float, 16384, 800, RowWork::sum_in_memory, Owner::thread_of_column>(
          "sums kept in memory, transposed"),
      rows<float, 8192, 1024, RowWork::normalise, Owner::warp>("normalising 8,192 rows"),
      rows<float, 512, 1504, RowWork::normalise, Owner::warp>("normalising 512 rows"),
      rows<double, 65536, 128, RowWork::normalise, Owner::warp>("normalising 65,536 rows"),
      summed_along<float, 2048, 480>("running sums of 2,048 rows"),
      summed_along<double, 16384, 512>("running sums of 16,384 rows"),
      summed_along<float, 262144, 40>("running sums of 262,144 rows"),
      rows<float, 4096, 1024, RowWork::polynomial, Owner::warp>("polynomials over 4,096 rows"),
      rows<float, 4096, 992, RowWork::polynomial, Owner::thread_of_column>(
          "polynomials over 4,096 rows, transposed"),
      looping<Record<float, 3>, 64>("3 floats, 64 blocks", past_l2),
      striding<Record<float, 5>, Record<float, 5>, 528>("5 floats, 528 blocks", past_l2),
      looping<Record<float, 3>, 132>("3 floats in L2, 132 blocks", in_l2),
      looping<Record<float, 11>, 32>("11 floats, 32 blocks", past_l2),
      looping<Record<float, 8, 16>, 64>("8 aligned floats, 64 blocks", past_l2),
      striding<Record<float, 4>, Record<float, 4, 16>, 64>("4 floats, 64 blocks", past_l2),
      striding<Record<float, 2>, Record<float, 2, 8>, 16>("2 floats in L2, 16 blocks", in_l2),
      striding<Record<float, 8>, Record<float, 8, 16>, 16>("8 floats in L2, 16 blocks", in_l2),
      striding<Record<double, 6>, Record<double, 6, 16>, 132>("6 doubles, 132 blocks", past_l2),
      striding_fields<float, 8, 32>("2 of 8 floats, 32 blocks", past_l2),
      striding_fields<double, 16, 264>("2 of 16 doubles, 264 blocks", in_dram),
      striding_fields<float, 5, 64>("2 of 5 floats in L2, 64 blocks", in_l2),
      owning<double, 8, 1 << 20>("8 doubles a thread"),
      owning<float, 6, 1 << 14>("6 floats a thread, 64 blocks"),
      owning<float, 20, 1 << 16>("20 floats a thread in L2"),
      joining<float, 4, 1 << 22>("4 floats in one access"),
      joining<double, 2, 1 << 18>("2 doubles in one access, in L2"),
      joining<unsigned char, 4, 1 << 24>("4 bytes in one access"),
      reshaping<float, 1024, 4, 4, true>("x picks the row, 4 x 4 threads"),
      reshaping<float, 4096, 16, 16, true>("x picks the row, 16 x 16 threads"),
      reshaping<double, 512, 32, 8, true>("x picks the row, in L2"),
      reshaping<float, 2048, 4, 64, false>("blocks 4 threads wide"),
      widening<unsigned char, 4 << 20>("a byte a thread in L2"),
      widening<unsigned short, 64 << 20>("a short a thread"),
      widening<float, 8 << 20>("a float a thread in L2"),
      widening<float, 128 << 20>("a float a thread"),
  };
}

inline std::vector<Pair> calibration() {
  return {
      aligning<double, 2, 16>("2 doubles", in_dram),
      aligning<float, 4, 16>("4 floats in L2", in_l2),
      aligning<float, 2, 8>("2 floats", in_dram),
      aligning<unsigned short, 2, 4>("2 shorts", in_dram),
      aligning<unsigned short, 8, 16>("8 shorts", in_dram),
      aligning<unsigned char, 8, 8>("8 bytes in L2", in_l2),
      aligning<float, 8, 16>("8 floats", in_dram),
      aligning<float, 10, 8>("10 floats", in_dram),
      aligning<double, 8, 16>("8 doubles", in_dram),
      aligning<double, 12, 16>("12 doubles", in_dram),
      aligning<double, 6, 16>("6 doubles in L2", in_l2),
      aligning<float, 32, 16>("32 floats", in_dram),
      aligning<float, 8, 16, 100>("8 floats, 100 steps", in_dram),
      aligning<double, 2, 16, 150>("2 doubles, 150 steps", in_dram),
      aligning<Hit<8>, Hit<16>>("mixed 16 bytes", in_dram),
      cooperating<Record<float, 3>>("3 floats", in_dram),
      cooperating<Record<float, 7>>("7 floats", in_dram),
      cooperating<Record<float, 9>>("9 floats in L2", in_l2),
      cooperating<Record<double, 9>>("9 doubles", in_dram),
      cooperating<Record<float, 16, 16>>("16 aligned floats", in_dram),
      cooperating<Record<float, 13>, 60>("13 floats, 60 steps", in_dram),
      reading_part<float, 8, 1>("1 of 8 floats", in_dram),
      reading_part<float, 4, 3>("3 of 4 floats", in_dram),
      reading_part<double, 16, 2>("2 of 16 doubles", in_dram),
      reading_part<float, 6, 2>("2 of 6 floats in L2", in_l2),
      writing_part<float, 4>("write 1 of 4 floats", in_dram),
      offset<float, 1>("floats off by 1", in_dram),
      columns<float, 4096>("columns of floats", in_dram),
      columns<double, 512>("columns of doubles in L2", in_l2),
      row_sums<float, 256>("rows of 256 floats", in_dram),
      idle<float, 2>("every 2nd float", in_dram),
      shuffled<float>("shuffled floats", in_dram),
      aligning<unsigned char, 4, 4>("4 bytes", in_dram),
      aligning<int, 4, 16>("4 ints", in_dram),
      aligning<double, 2, 16, 2>("2 doubles in L2", in_l2),
      aligning<float, 6, 8>("6 floats", in_dram),
      aligning<double, 4, 16>("4 doubles", in_dram),
      aligning<int, 8, 16>("8 ints in L2", in_l2),
      aligning<float, 12, 16>("12 floats", in_dram),
      aligning<double, 18, 16>("18 doubles", in_dram),
      aligning<float, 4, 16, 300>("4 floats, 300 steps", in_dram),
      aligning<double, 6, 16, 40>("6 doubles, 40 steps", in_dram),
      aligning<Track<8>, Track<16>>("mixed 32 bytes", in_dram),
      aligning<Hit<16>, Hit<16>, 2>("mixed 16 bytes, aligned", in_dram),
      cooperating<Record<double, 3>>("3 doubles", in_dram),
      cooperating<Record<float, 5>>("5 floats in L2", in_l2),
      cooperating<Record<float, 11>>("11 floats", in_dram),
      cooperating<Record<double, 18, 16>>("18 aligned doubles", in_dram),
      reading_part<float, 12, 3>("3 of 12 floats", in_dram),
      reading_part<double, 4, 1>("1 of 4 doubles", in_dram),
      writing_part<double, 6>("write 1 of 6 doubles", in_dram),
      offset<double, 3>("doubles off by 3", in_dram),
      columns<double, 2048>("columns of doubles", in_dram),
      row_sums<double, 128>("rows of 128 doubles", in_dram),
      idle<double, 4>("every 4th double", in_dram),
      shuffled<double>("shuffled doubles", in_dram),
      aligning<unsigned char, 4, 4, 2>("4 bytes in L2", in_l2),
      aligning<unsigned short, 4, 8>("4 shorts", in_dram),
      aligning<int, 2, 8>("2 ints in L2", in_l2),
      aligning<unsigned char, 16, 16>("16 bytes", in_dram),
      aligning<int, 14, 8>("14 ints", in_dram),
      aligning<int, 16, 16>("16 ints", in_dram),
      aligning<double, 10, 16>("10 doubles", in_dram),
      aligning<float, 20, 16>("20 floats in L2", in_l2),
      aligning<float, 36, 16>("36 floats", in_dram),
      aligning<float, 6, 8, 200>("6 floats, 200 steps", in_dram),
      aligning<double, 4, 16, 90>("4 doubles, 90 steps", in_dram),
      aligning<Track<8>, Track<16>, 2>("mixed 32 bytes in L2", in_l2),
      aligning<Hit<16>, Hit<16>, 3>("mixed 16 bytes, aligned, in L2", in_l2),
      cooperating<Record<int, 3>>("3 ints", in_dram),
      cooperating<Record<double, 5>>("5 doubles", in_dram),
      cooperating<Record<float, 15>>("15 floats", in_dram),
      cooperating<Record<double, 7>>("7 doubles in L2", in_l2),
      cooperating<Record<double, 14, 16>>("14 aligned doubles", in_dram),
      reading_part<float, 16, 5>("5 of 16 floats", in_dram),
      reading_part<double, 3, 2>("2 of 3 doubles", in_dram),
      writing_part<float, 10>("write 1 of 10 floats", in_dram),
      offset<int, 5>("ints off by 5", in_dram),
      columns<float, 1024>("columns of 1,024 floats", in_dram),
      row_sums<float, 512>("rows of 512 floats", in_dram),
      idle<float, 8>("every 8th float", in_dram),
      shuffled<int>("shuffled ints", in_dram),
  };
}

inline std::vector<Pair> held_out() {
  return {
      aligning<short, 2, 4>("2 signed shorts in L2", in_l2),
      aligning<unsigned char, 8, 8, 2>("8 bytes", in_dram),
      aligning<float, 2, 8, 2>("2 floats in L2", in_l2),
      aligning<unsigned, 4, 16>("4 words in L2", in_l2),
      aligning<long long, 2, 16>("2 longs", in_dram),
      aligning<short, 12, 8>("12 shorts", in_dram),
      aligning<long long, 4, 16>("4 longs in L2", in_l2),
      aligning<unsigned, 18, 8>("18 words", in_dram),
      aligning<unsigned, 24, 16>("24 words", in_dram),
      aligning<long long, 16, 16>("16 longs", in_dram),
      aligning<float, 12, 16, 150>("12 floats, 150 steps", in_dram),
      aligning<double, 8, 16, 20>("8 doubles, 20 steps", in_dram),
      aligning<Hit<8>, Hit<16>, 4>("padded 16 bytes in L2", in_l2),
      aligning<Track<8>, Track<16>, 3>("padded 32 bytes", in_dram),
      aligning<Hit<16>, Hit<16>, 5>("padded 16 bytes, aligned", in_dram),
      cooperating<Record<unsigned, 3>>("3 words in L2", in_l2),
      cooperating<Record<unsigned, 5>>("5 words", in_dram),
      cooperating<Record<long long, 11>>("11 longs", in_dram),
      cooperating<Record<unsigned, 17>>("17 words in L2", in_l2),
      cooperating<Record<unsigned, 36, 16>>("36 aligned words", in_dram),
      reading_part<unsigned, 10, 2>("2 of 10 words", in_dram),
      reading_part<long long, 8, 3>("3 of 8 longs", in_dram),
      writing_part<long long, 3>("write 1 of 3 longs", in_dram),
      offset<long long, 1>("longs off by 1", in_dram),
      columns<unsigned, 256>("columns of words in L2", in_l2),
      row_sums<double, 64>("rows of 64 doubles", in_dram),
      idle<long long, 2>("every 2nd long", in_dram),
      shuffled<long long>("shuffled longs", in_dram),
  };
}
