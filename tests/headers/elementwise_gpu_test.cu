#include <cuda_fp16.h>

#include <aligned/device_array.hpp>
#include <aligned/elementwise.hpp>

#include <random>

#include "support/need_gpu.hpp"

namespace elementwise_test {

template <std::size_t Size, std::size_t Alignment>
struct alignas(Alignment) blob {
  unsigned char bytes[Size];
};

// Every byte depends on its index, its position and both inputs, so none can be swapped for another unseen.
ALIGNED_HOST_DEVICE void combine(std::size_t index, const unsigned char* read, std::size_t read_size,
                                 unsigned char* updated, unsigned char* written, std::size_t size) {
  for (std::size_t k = 0; k < size; ++k) {
    written[k] = static_cast<unsigned char>(updated[k] + 3 * index + k);
    updated[k] = static_cast<unsigned char>(5 * updated[k] + read[(k + index) % read_size]);
  }
}

template <class In, class Out>
__global__ void combine_all(const void* read, void* updated, void* written, std::size_t count) {
  aligned::elementwise(
      count,
      [](std::size_t i, const In& a, Out& b, Out& c) {
        combine(i, a.bytes, sizeof(In), b.bytes, c.bytes, sizeof(Out));
      },
      aligned::reads(static_cast<const In*>(read)), aligned::updates(static_cast<Out*>(updated)),
      aligned::writes(static_cast<Out*>(written)));
}

struct subject {
  void (*kernel)(const void*, void*, void*, std::size_t);
  unsigned (*blocks)(std::size_t, unsigned);
  std::size_t in_size, in_alignment, out_size, out_alignment;
};

template <class In, class Out = In>
constexpr subject of{combine_all<In, Out>, aligned::elementwise_blocks<In, Out, Out>,
                     sizeof(In),           alignof(In),
                     sizeof(Out),          alignof(Out)};

// Packs of every width; then stages of narrow, grouped, shifted, padded, large and realigned structs.
const subject subjects[] = {of<blob<1, 1>>,
                            of<blob<2, 2>, blob<4, 4>>,
                            of<blob<1, 1>, blob<8, 8>>,
                            of<blob<16, 16>, blob<2, 2>>,
                            of<blob<3, 1>, blob<12, 4>>,
                            of<blob<5, 1>, blob<7, 1>>,
                            of<blob<6, 2>, blob<62, 2>>,
                            of<blob<18, 2>, blob<11, 1>>,
                            of<blob<9, 1>, blob<22, 2>>,
                            of<blob<64, 32>, blob<32, 4>>,
                            of<blob<1023, 1>, blob<512, 8>>,
                            of<blob<260, 4>, blob<257, 1>>};

std::vector<unsigned char> random_bytes(std::size_t size, unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<unsigned char> bytes(size);
  for (auto& byte : bytes) byte = static_cast<unsigned char>(random() >> 8U);
  return bytes;
}

// Offsets count alignments. The input ends with its allocation, for memcheck; the outputs have margins.
void expect_combined(const subject& type, dim3 grid, dim3 block, std::size_t count, uint3 offsets) {
  const std::size_t in = offsets.x * type.in_alignment;
  const std::size_t both = offsets.y * type.out_alignment;
  const std::size_t out = offsets.z * type.out_alignment;
  const auto read = random_bytes(in + count * type.in_size, 1);
  auto updated = random_bytes(both + count * type.out_size + 64, 2);
  auto written = random_bytes(out + count * type.out_size + 64, 3);
  const aligned::device_array<unsigned char> device_read(read);
  aligned::device_array<unsigned char> device_updated(updated);
  aligned::device_array<unsigned char> device_written(written);
  type.kernel<<<grid, block>>>(device_read.data() + in, device_updated.data() + both,
                               device_written.data() + out, count);
  aligned::check_cuda(cudaGetLastError(), "combine_all");
  for (std::size_t i = 0; i < count; ++i) {
    combine(i, &read[in + i * type.in_size], type.in_size, &updated[both + i * type.out_size],
            &written[out + i * type.out_size], type.out_size);
  }
  EXPECT_TRUE(device_updated.to_host() == updated && device_written.to_host() == written)
      << type.in_size << " and " << type.out_size << " bytes, count " << count << ", offsets " << in << ' '
      << both << ' ' << out << ", block " << block.x << 'x' << block.y << 'x' << block.z;
}

TEST(Elementwise, IsRightForAnyLengthAndBase) {
  ALIGNED_NEED_GPU();
  for (const subject& type : subjects) {
    for (const std::size_t count : {0, 1, 17, 160, 2111}) {
      for (const uint3 offsets :
           {uint3{0, 0, 0}, {1, 0, 0}, {7, 1, 1}, {0, 3, 3}, {14, 127, 127}, {2, 1, 2}}) {
        expect_combined(type, type.blocks(count, 64), 64, count, offsets);
      }
    }
  }
}

TEST(Elementwise, IsRightForEveryShiftOfAnInput) {
  ALIGNED_NEED_GPU();
  for (unsigned shift = 0; shift < 16; ++shift)
    expect_combined(subjects[0], 1, 32, 1000 + shift, {shift, 0, 0});
}

TEST(Elementwise, IsRightForAnyGridAndBlock) {
  ALIGNED_NEED_GPU();
  for (const subject& type : subjects) {
    expect_combined(type, 1, 1, 300, {1, 1, 1});
    expect_combined(type, {2, 3, 2}, {7, 5, 3}, 3001, {3, 1, 1});
    expect_combined(type, 100, 256, 700, {0, 0, 0});
  }
}

using large_and_odd = blob<301, 1>;

__global__ void swap_ends(large_and_odd* rows, std::size_t count) {
  const auto swap = [](std::size_t, large_and_odd& row) {
    const unsigned char first = row.bytes[0];
    row.bytes[0] = row.bytes[300];
    row.bytes[300] = first;
  };
  aligned::elementwise(count, swap, aligned::updates(rows));
}

// With no array that is only written, such a struct is used where the copy left it.
TEST(Elementwise, UpdatesALargeOddStructInPlace) {
  ALIGNED_NEED_GPU();
  auto bytes = random_bytes(5 + 200 * 301 + 5, 4);
  aligned::device_array<unsigned char> device_bytes(bytes);
  swap_ends<<<2, 96>>>(reinterpret_cast<large_and_odd*>(device_bytes.data() + 5), 200);
  for (std::size_t first = 5; first < 200 * 301; first += 301) std::swap(bytes[first], bytes[first + 300]);
  EXPECT_TRUE(device_bytes.to_host() == bytes);
}

constexpr int columns = 1001;

// Each block sums its own row, first from global memory and then from a copy in shared memory.
__global__ void sum_rows(const __half* rows, float* sums) {
  __shared__ float copy[columns];
  const __half* row = rows + blockIdx.x * columns;
  float sum = 0;
  const auto add = [&](std::size_t, float x) { sum += x; };
  aligned::block_elementwise(columns, add, aligned::reads(row));
  aligned::block_elementwise(
      columns, [](std::size_t, __half x, float& y) { y = x; }, aligned::reads(row), aligned::writes(copy));
  __syncthreads();
  aligned::block_elementwise(columns, add, aligned::reads(copy));
  atomicAdd(sums + blockIdx.x, sum);
}

TEST(Elementwise, ReducesARowInEachBlock) {
  ALIGNED_NEED_GPU();
  std::vector<__half> rows(5 * columns);
  std::vector<float> wanted(5);
  for (int i = 0; i < 5 * columns; ++i) {
    rows[i] = __int2half_rn(i % 97);
    wanted[i / columns] += static_cast<float>(2 * (i % 97));
  }
  const aligned::device_array<__half> device_rows(rows);
  aligned::device_array<float> sums(std::vector<float>(5));
  sum_rows<<<5, 64>>>(device_rows.data(), sums.data());
  EXPECT_EQ(sums.to_host(), wanted);
}

// It reads its input after it has written, which must not matter wherever the element lies.
template <class In>
__global__ void triple(const In* in, float* out, std::size_t count) {
  const auto step = [](std::size_t, const In& x, float& y) {
    y = 2 * static_cast<float>(x);
    y += static_cast<float>(x);
  };
  aligned::elementwise(count, step, aligned::reads(in), aligned::writes(out));
}

TEST(Elementwise, TakesTheSameArrayTwiceAndArraysThatTouch) {
  ALIGNED_NEED_GPU();
  aligned::device_array<float> array(std::vector<float>(2003, 1));
  triple<<<2, 64>>>(array.data() + 1, array.data() + 1, 1001);
  triple<<<2, 64>>>(array.data() + 1, array.data() + 1002, 1001);
  std::vector<float> wanted(2003, 9);
  std::fill_n(wanted.begin(), 1002, 3.0F);
  wanted[0] = 1;
  EXPECT_EQ(array.to_host(), wanted);
}

// A stopped kernel ruins its process's context.
template <class In>
[[noreturn]] void exit_with_outcome_of_overlap(int in, int out) {
  aligned::device_array<float> array(std::vector<float>(2000, 1));
  triple<<<2, 64>>>(reinterpret_cast<const In*>(array.data() + in), array.data() + out, 1000);
  std::_Exit(cudaDeviceSynchronize() == cudaErrorAssert ? 7 : 0);
}

TEST(ElementwiseDeathTest, ArraysThatOverlapStopTheKernel) {
  ALIGNED_NEED_GPU();
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const char* message = "an array that is written overlaps another";
  EXPECT_EXIT(exit_with_outcome_of_overlap<float>(1, 0), testing::ExitedWithCode(7), message);
  EXPECT_EXIT(exit_with_outcome_of_overlap<float>(0, 999), testing::ExitedWithCode(7), message);
  EXPECT_EXIT(exit_with_outcome_of_overlap<__half>(0, 0), testing::ExitedWithCode(7), message);
}

}  // namespace elementwise_test
