#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <aligned/pinned_allocator.hpp>
#include <aligned/pointer_cast.hpp>
#include <aligned/soa.hpp>
#include <aligned/vec.hpp>

#include "support/need_gpu.hpp"
#include "support/records.hpp"

struct Interval {
  explicit Interval(int middle) : low(middle - 1), high(middle + 1) {}
  const int low, high;
};
ALIGNED_FIELDS(Interval, low, high);

namespace {

template <class T>
std::vector<T> numbered(int size) {
  std::vector<T> rows(size);
  for (int i = 0; i < size; ++i) make(rows[i], i);
  return rows;
}

template <class T>
__global__ void reverse(aligned::soa_view<const T> from, aligned::soa_view<T> to) {
  for (std::size_t i = threadIdx.x; i < from.size(); i += blockDim.x)
    to.store(from.size() - 1 - i, from.load(i));
}

template <class T>
void expect_conversions_agree_with_views() {
  for (const int size : {0, 1, 256, 1001}) {
    const std::vector<T> rows = numbered<T>(size);
    const aligned::soa_vector<T> forward(rows);
    aligned::soa_vector<T> backward(rows.size());
    reverse<<<1, 128>>>(forward.view(), backward.view());
    EXPECT_TRUE(forward.to_host() == rows) << size;
    EXPECT_TRUE(backward.to_host() == std::vector<T>(rows.rbegin(), rows.rend())) << size;
  }
}

TEST(DeviceSoa, ConversionsAgreeWithViews) {
  ALIGNED_NEED_GPU();
  expect_conversions_agree_with_views<Mixed>();
  expect_conversions_agree_with_views<Body>();
  expect_conversions_agree_with_views<Tracer>();
  expect_conversions_agree_with_views<Numbered>();
}

__global__ void weigh(aligned::soa_view<Body> bodies) {
  const aligned::vec3<float> at{bodies.column(&Body::position, 0)[threadIdx.x],
                                bodies.column<0>(1)[threadIdx.x], 0};
  bodies.column(&Body::mass)[threadIdx.x] = dot(at, {1, 4, 9});
}

TEST(DeviceSoa, KernelsReachSingleColumnsOnAStream) {
  ALIGNED_NEED_GPU();
  const std::vector<Body> rows = numbered<Body>(100);
  std::vector<Body, aligned::pinned_allocator<Body>> pinned(rows.begin(), rows.end());
  aligned::soa_vector<Body> bodies(rows.size());
  aligned::to_soa(pinned.data(), bodies.view(), cudaStreamPerThread);
  weigh<<<1, 100, 0, cudaStreamPerThread>>>(bodies.view());
  aligned::to_aos(bodies.view(), pinned.data(), cudaStreamPerThread);
  ASSERT_EQ(cudaStreamSynchronize(cudaStreamPerThread), cudaSuccess);
  for (int i = 0; i < 100; ++i) EXPECT_EQ(pinned[i].mass, 5 * i + 1);
}

TEST(DeviceSoa, ResizeKeepsElementsAndAddsZeros) {
  ALIGNED_NEED_GPU();
  std::vector<Body> rows = numbered<Body>(300);
  aligned::soa_vector<Body> bodies(rows);
  for (const std::size_t size : {900, 200, 210, 0, 5}) {
    bodies.resize(size);
    rows.resize(size);
    EXPECT_TRUE(bodies.to_host() == rows) << size;
  }
}

TEST(DeviceSoa, ResizeKeepsAFieldThatIsNotListed) {
  ALIGNED_NEED_GPU();
  aligned::soa_vector<Numbered> rows(numbered<Numbered>(300));
  rows.resize(900);
  EXPECT_EQ(rows.to_host()[299].id(), 376);
}

TEST(DeviceSoa, ConvertsTheFirstRowsAndNeverInPlace) {
  ALIGNED_NEED_GPU();
  aligned::soa_vector<Body> bodies(numbered<Body>(1000));
  aligned::device_array<Body> first(10);
  aligned::to_aos(bodies.view().first(10), first.data());
  EXPECT_TRUE(first.to_host() == numbered<Body>(10));
  auto* same_memory = reinterpret_cast<Body*>(bodies.view().column<0>());
  EXPECT_THROW(aligned::to_aos(bodies.view(), same_memory), std::invalid_argument);
  EXPECT_THROW(aligned::to_soa(same_memory + 1, bodies.view()), std::invalid_argument);
}

TEST(DeviceSoa, NeedsNeitherDefaultConstructorNorAssignment) {
  ALIGNED_NEED_GPU();
  aligned::soa_vector<Interval> intervals(std::vector<Interval>(40, Interval(5)));
  intervals.resize(41);
  EXPECT_EQ(intervals.to_host()[39].high, 6);
  EXPECT_EQ(intervals.to_host()[40].high, 0);
}

// Not trivially copyable, because of the pairs.
struct Splat {
  __half2 x;
  __nv_bfloat162 vx;
  int id;
};

__global__ void drift(aligned::soa_view<Splat> splats, aligned::soa_view<Body> bodies) {
  const unsigned i = threadIdx.x;
  splats[i].x = __hadd2(splats[i].x, __float2half2_rn(__high2float(splats[i].vx)));
  // Each thread writes one field of two structs. Writing a whole struct back would lose the other's field.
  bodies[i].position[1] += 1;
  atomicAdd(&bodies[63 - i].position[2], 2.0F);
}

TEST(DeviceSoa, NamedMembersReachTheirColumnsAlone) {
  ALIGNED_NEED_GPU();
  std::vector<Body> rows = numbered<Body>(64);
  aligned::soa_vector<Body> bodies(rows);
  aligned::soa_vector<Splat> splats(
      std::vector<Splat>(64, {__floats2half2_rn(1, 2), __floats2bfloat162_rn(3, 4), 5}));
  drift<<<1, 64>>>(splats.view(), bodies.view());
  for (Body& row : rows) {
    row.position[1] += 1;
    row.position[2] += 2;
  }
  EXPECT_TRUE(bodies.to_host() == rows);
  const Splat last = splats.to_host()[63];
  EXPECT_EQ((std::tuple{__low2float(last.x), __high2float(last.x), last.id}), (std::tuple{5.0F, 6.0F, 5}));
}

// compute-sanitizer reports these deliberate failures, so its runs leave this suite out.
TEST(DeviceFailureDeathTest, AllocationsNameTheirCause) {
  ALIGNED_NEED_GPU();
  EXPECT_THROW(aligned::soa_vector<Body>(SIZE_MAX), std::length_error);
  try {
    const aligned::soa_vector<Body> too_large(std::size_t{1} << 45U);
    ADD_FAILURE() << "allocated " << too_large.size() << " elements";
  } catch (const aligned::cuda_error& error) {
    EXPECT_STREQ(error.what(), "cudaMalloc failed: out of memory");
  }
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

__global__ void cast_to_double(char* address) {
  *address = aligned::pointer_cast<double>(address) == nullptr ? 'n' : 'y';
}

// A stopped kernel ruins its process's context.
[[noreturn]] void exit_with_outcome_of_cast(int offset) {
  aligned::device_array<char> memory(16);
  cast_to_double<<<1, 1>>>(memory.data() + offset);
  std::_Exit(cudaDeviceSynchronize() == cudaSuccess ? 0 : 7);
}

TEST(DeviceFailureDeathTest, AMisalignedCastStopsTheKernel) {
  ALIGNED_NEED_GPU();
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exit_with_outcome_of_cast(8), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(exit_with_outcome_of_cast(4), testing::ExitedWithCode(7), "");
}

}  // namespace
