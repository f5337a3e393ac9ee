#include <aligned/device_array.hpp>
#include <aligned/uninitialized_array.hpp>
#include <aligned/warp_access.hpp>

#include <random>

#include "support/need_gpu.hpp"

namespace access_test {

// Has no default constructor, which warp_load must not need.
template <std::size_t Size, std::size_t Alignment>
struct alignas(Alignment) blob {
  blob() = delete;
  unsigned char bytes[Size];
};

enum class pattern { all_lanes, early_return, diverged, reversed, scattered, two_arrays, alone };

// Unless each lane really holds its own struct, the index lands in the wrong bytes.
ALIGNED_HOST_DEVICE unsigned char changed(unsigned char byte, std::size_t element, std::size_t position) {
  return static_cast<unsigned char>(byte + 3 * element + position);
}

template <class T>
__device__ __attribute__((noinline)) void update(const T* in, T* out, std::size_t i, std::size_t count,
                                                 bool alone) {
  T value = alone ? aligned::load(in + i) : aligned::warp_load(in, i, count);
#pragma unroll 1
  for (std::size_t k = 0; k < sizeof(T); ++k) {
    if (i >= count && value.bytes[k] != 0) __trap();
    value.bytes[k] = changed(value.bytes[k], i, k);
  }
  if (alone) {
    aligned::store(out + i, value);
  } else {
    aligned::warp_store(out, i, count, value);
  }
}

template <class T>
__global__ void update_all(const void* in_bytes, const void* twin, void* out_bytes, std::size_t count,
                           pattern how) {
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  std::size_t i = std::size_t{blockIdx.x} * blockDim.x * blockDim.y * blockDim.z + thread;
  const auto* in = static_cast<const T*>(how == pattern::two_arrays && i % 2 == 0 ? twin : in_bytes);
  auto* out = static_cast<T*>(out_bytes);
  if ((how == pattern::early_return || how == pattern::alone) && i >= count) return;
  if (how == pattern::reversed && i < count) i = count - 1 - i;
  if (how == pattern::scattered && i < count) i = i * 101 % count;
  if (how == pattern::diverged && i % 3 == 0) {
    update(in, out, i, count, false);
    return;
  }
  update(in, out, i, count, how == pattern::alone);
}

struct subject {
  void (*kernel)(const void*, const void*, void*, std::size_t, pattern);
  std::size_t size;
  std::size_t alignment;
};

template <std::size_t Size, std::size_t Alignment>
constexpr subject of{update_all<blob<Size, Alignment>>, Size, Alignment};

// The input ends with its allocation, for memcheck; the output has margins, which must stay as they were.
void expect_updated(const subject& type, dim3 block, std::size_t count, std::size_t offset, pattern how) {
  std::vector<unsigned char> before(offset + count * type.size);
  std::minstd_rand random(static_cast<unsigned>(count));
  for (auto& byte : before) byte = static_cast<unsigned char>(random() >> 8U);
  std::vector<unsigned char> wanted(before.size() + 64 * type.size, 0xee);
  aligned::device_array<unsigned char> out(wanted);
  for (std::size_t k = 0; k < count * type.size; ++k) {
    wanted[offset + k] = changed(before[offset + k], k / type.size, k % type.size);
  }
  const aligned::device_array<unsigned char> in(before);
  const aligned::device_array<unsigned char> twin(before);
  const auto blocks = static_cast<unsigned>(count / (block.x * block.y * block.z) + 1);
  type.kernel<<<blocks, block>>>(in.data() + offset, twin.data() + offset, out.data() + offset, count, how);
  aligned::check_cuda(cudaGetLastError(), "update_all");
  EXPECT_TRUE(out.to_host() == wanted)
      << type.size << " bytes aligned to " << type.alignment << ", block " << block.x << 'x' << block.y << 'x'
      << block.z << ", count " << count << ", offset " << offset << ", pattern " << static_cast<int>(how);
}

// Every word width; odd, even and power-of-two rows; and rows that go in slices, with and without a
// remainder.
const subject subjects[] = {of<1, 1>,   of<3, 1>,  of<9, 1>,    of<10, 2>,  of<12, 4>,  of<12, 2>,
                            of<16, 4>,  of<20, 4>, of<24, 8>,   of<44, 4>,  of<64, 32>, of<96, 16>,
                            of<144, 8>, of<67, 1>, of<384, 16>, of<1048, 8>};

TEST(WarpAccess, IsRightForAnyBlockShape) {
  ALIGNED_NEED_GPU();
  for (const subject& type : subjects) {
    for (const dim3 block : {dim3(1), dim3(32), dim3(50), dim3(256), dim3(16, 16), dim3(7, 5, 3)}) {
      expect_updated(type, block, 333, 0, pattern::all_lanes);
    }
  }
}

TEST(WarpAccess, IsRightForTailsAndMisalignedBases) {
  ALIGNED_NEED_GPU();
  for (const subject& type : subjects) {
    for (const std::size_t count : {0, 1, 31, 32, 33, 200}) {
      expect_updated(type, 64, count, type.alignment, pattern::all_lanes);
      expect_updated(type, 64, count, 48 * type.alignment, pattern::early_return);
    }
  }
}

TEST(WarpAccess, IsRightWhenLanesCannotCooperate) {
  ALIGNED_NEED_GPU();
  for (const subject& type : subjects) {
    for (const pattern how : {pattern::diverged, pattern::alone}) {
      expect_updated(type, 128, 333, 0, how);
    }
  }
}

TEST(WarpAccess, GathersFromAnywhere) {
  ALIGNED_NEED_GPU();
  for (const subject& type : subjects) {
    for (const pattern how : {pattern::reversed, pattern::scattered, pattern::two_arrays}) {
      expect_updated(type, 128, 333, 0, how);
      expect_updated(type, 128, 333, type.alignment, how);
    }
  }
}

struct triple {
  int a, b, c;
};

// Through shared and local memory, then in place, reading back what other lanes wrote.
__global__ void pass_through_every_space(triple* data) {
  __shared__ aligned::uninitialized_array<triple, 32> tile;
  const unsigned i = threadIdx.x;
  aligned::warp_store(tile.data(), i, 32, aligned::warp_load(data, i, 32));
  __syncthreads();
  triple local;
  aligned::store(&local, aligned::warp_load(tile.data(), 31 - i, 32));
  aligned::warp_store(data, i, 32, aligned::load(&local));
  data[i].c += data[i].a;
}

TEST(WarpAccess, WorksInPlaceAndOutsideGlobalMemory) {
  ALIGNED_NEED_GPU();
  std::vector<triple> rows(32);
  for (int i = 0; i < 32; ++i) rows[i] = {i, 100 + i, 200 + i};
  aligned::device_array<triple> data(rows);
  pass_through_every_space<<<1, 32>>>(data.data());
  rows = data.to_host();
  for (int i = 0; i < 32; ++i) {
    EXPECT_EQ((std::tuple{rows[i].a, rows[i].b, rows[i].c}), (std::tuple{31 - i, 131 - i, 262 - 2 * i}));
  }
}

__global__ void rotate_in_a_loop(triple* data, std::size_t count) {
  // It runs past the end, where a load gives zeros and a store does nothing.
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count + 64; i += gridDim.x * blockDim.x) {
    const triple old = aligned::warp_load(data, i, count);
    if (i >= count && old.a != 0) __trap();
    aligned::warp_store(data, i, count, triple{old.b, old.c, old.a});
  }
}

TEST(WarpAccess, IsRightOnAGridTooSmallToCooperate) {
  ALIGNED_NEED_GPU();
  std::vector<triple> rows(1001);
  for (int i = 0; i < 1001; ++i) rows[i] = {i + 1, 2 * i, 3 * i};
  aligned::device_array<triple> data(rows);
  rotate_in_a_loop<<<2, 64>>>(data.data(), 1000);
  rows = data.to_host();
  for (int i = 0; i < 1000; ++i) {
    ASSERT_EQ((std::tuple{rows[i].a, rows[i].b, rows[i].c}), (std::tuple{2 * i, 3 * i, i + 1}));
  }
  EXPECT_EQ(rows[1000].a, 1001);
}

}  // namespace access_test
