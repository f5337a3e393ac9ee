#include <cublas_v2.h>
#include <thrust/complex.h>

#include <aligned/complex_half.hpp>
#include <aligned/complex_view.hpp>
#include <aligned/cu_complex.hpp>
#include <aligned/uninitialized_array.hpp>
#include <aligned/vec.hpp>

#include <cuda/std/complex>

#include "support/accuracy_on_device.hpp"
#include "support/complex_checks.hpp"
#include "support/need_gpu.hpp"

namespace {

using accuracy::function;
using namespace aligned::literals;
using cd = aligned::complex<double>;
using cf = aligned::complex<float>;

const auto on_device = [](function id, const auto& in) {
  return accuracy::on_device(accuracy::by_id{id}, in);
};

TEST(DeviceComplex, ErrorsStayWithinTheDocumentedBounds) {
  ALIGNED_NEED_GPU();
  accuracy::expect_errors_within_bounds<float>(on_device, 20'000);
  accuracy::expect_errors_within_bounds<double>(on_device, 20'000);
}

TEST(DeviceComplex, SpecialValuesAndBranchCutsAreAsInC) {
  ALIGNED_NEED_GPU();
  accuracy::expect_special_values_as_in_c<float>(on_device);
  accuracy::expect_special_values_as_in_c<double>(on_device);
}

TEST(DeviceComplex, DivisionAndAbsReachTheEdgesOfTheRange) {
  ALIGNED_NEED_GPU();
  accuracy::expect_hard_quotients(on_device);
}

struct through_every_library {
  ALIGNED_HOST_DEVICE cd operator()(const cd& z, const cd& w) const {
    const cd sum = thrust::complex<double>(z) + thrust::complex<double>(w);
    const cd conjugate = cuda::std::conj(cuda::std::complex<double>(sum));
    const std::complex<double> standard = aligned::from_cu(cuCmul(to_cu(conjugate), to_cu(w)));
    const auto [re, im] = cd(standard);
    return re + im * 2.0_i;
  }
};

TEST(DeviceComplex, ConvertsWithOtherLibrariesOnBothSides) {
  ALIGNED_NEED_GPU();
  EXPECT_EQ(through_every_library{}({1, 2}, {3, 4}), cd(36, -4));
  EXPECT_EQ(accuracy::on_device<double>(through_every_library{}, {{{1, 2}, {3, 4}}})[0], cd(36, -4));
}

// Half way through a port from cuComplex.
struct partly_ported {
  ALIGNED_HOST_DEVICE cf operator()(const cf& z, const cf& w) const {
    cuComplex old[2];
    old[0] = cuCmulf(z, w);
    old[1] = z;
    old[1] += w;
    cf sum = old[0] * w + old[1];
    sum.y += cuCrealf(z) + w.x;
    return sum;
  }
};

TEST(DeviceComplex, StandsBesideCuComplex) {
  ALIGNED_NEED_GPU();
  EXPECT_EQ(partly_ported{}({1, 2}, {3, 4}), cf(-51, 20));
  EXPECT_EQ(accuracy::on_device<float>(partly_ported{}, {{{1, 2}, {3, 4}}})[0], cf(-51, 20));
}

// The imaginary part of w chooses the parts that z is given, and its real part is the scalar.
struct with_a_double {
  __device__ cd operator()(const cd& z, const cd& w) const {
    switch (static_cast<int>(w.im)) {
      case 0: return cf(z) * w.re;
      case 1: return w.re / cf(z);
      case 2: return cf(z) - w.re;
      case 3: return aligned::complex<__half>(z) / static_cast<int>(w.re);
      case 4: return aligned::complex<short>(z) * w.re;
      case 5: return static_cast<double>(norm(aligned::complex<short>(z)));
      default: {
        const auto scaled = aligned::vec2<float>{cf(z).re, cf(z).im} / w.re;
        return {scaled.x, scaled.y};
      }
    }
  }
};

TEST(DeviceComplex, ScalarsAreNotNarrowedFirst) {
  ALIGNED_NEED_GPU();
  const accuracy::inputs<double> in{{{3, 5}, {0.5, 0}},           {{0x1p100, 0}, {0x1p-200, 0}},
                                    {{0, 0x1p100}, {0x1p200, 1}}, {{1, 2}, {1 + 0x1p-40, 2}},
                                    {{1024, 0}, {65536, 3}},      {{1001, -2000}, {0.5, 4}},
                                    {{-32768, -32768}, {0, 5}},   {{3, 5}, {2, 6}},
                                    {{0x1p100, 0}, {0x1p200, 6}}};
  const accuracy::results<double> wanted{{1.5, 2.5},    {0x1p-100, 0}, {0, -0x1p100},
                                         {-0x1p-40, 2}, {0.015625, 0}, {500.5, -1000},
                                         {0x1p31, 0},   {1.5, 2.5},    {0x1p-100, 0}};
  EXPECT_EQ(accuracy::on_device(with_a_double{}, in), wanted);
}

TEST(DeviceComplex, ArraysGoToCublasWithoutACopy) {
  ALIGNED_NEED_GPU();
  const aligned::device_array<cd> array(std::vector<cd>{{1, 2}, {3, 4}});
  cublasHandle_t handle = nullptr;
  ASSERT_EQ(cublasCreate(&handle), CUBLAS_STATUS_SUCCESS);
  cd dot;
  EXPECT_EQ(cublasZdotu(handle, 2, as_cu(array.data()), 1, as_cu(array.data()), 1, as_cu(&dot)),
            CUBLAS_STATUS_SUCCESS);
  cublasDestroy(handle);
  EXPECT_EQ(dot, cd(-10, 28));
  EXPECT_EQ(aligned::as_complex(as_cu(array.data())), array.data());
}

template <class Half>
struct in_16_bits {
  function id;

  ALIGNED_HOST_DEVICE cf operator()(const cf& z, const cf& w) const {
    const aligned::complex<Half> a(z);
    const aligned::complex<Half> b(w);
    switch (id) {
      case function::multiply: return a * b;
      case function::divide: return a / b;
      case function::abs: return aligned::complex<Half>(abs(a));
      case function::sqrt: return sqrt(a);
      default: return exp(a);
    }
  }
};

// The inputs and the exact results are representable. 300 squared is not, in __half.
template <class Half>
void expect_half_arithmetic() {
  using ch = aligned::complex<Half>;
  static_assert(sizeof(ch) == 4 && alignof(ch) == 4 && std::is_trivially_copyable_v<ch>);
  const auto check = [](function id, const cf& z, const cf& w, const cf& wanted) {
    EXPECT_EQ(in_16_bits<Half>{id}(z, w), wanted);
    EXPECT_EQ(accuracy::on_device<float>(in_16_bits<Half>{id}, {{z, w}})[0], wanted);
  };
  check(function::multiply, {1, 2}, {3, 4}, {-5, 10});
  check(function::divide, {-500, 1000}, {300, 400}, {1, 2});
  check(function::abs, {300, 400}, {}, 500);
  check(function::sqrt, {-5, 12}, {}, {2, 3});
  check(function::exp, {1, 1}, {}, ch(exp(cf(1, 1))));

  ch z(cf(1, 2));
  z *= Half(2.0F);
  z -= conj(z);
  EXPECT_TRUE(z != Half(0.0F));
  EXPECT_EQ(cf(fma(z, z, pow(-z, 3))), cf(-64, 512));
}

TEST(DeviceComplex, SixteenBitTypesComputeInFloatAndRoundOnce) {
  ALIGNED_NEED_GPU();
  expect_half_arithmetic<__half>();
  expect_half_arithmetic<__nv_bfloat16>();
}

// The warp's sum by shuffles, and by atomics in both memories.
template <class T>
__global__ void sum_a_warp(const aligned::complex<T>* in, aligned::complex<T>* out) {
  using Z = aligned::complex<T>;
  const unsigned lane = threadIdx.x;
  const Z mine = __ldg(in + lane);
  Z sum = mine;
  for (int step = 16; step != 0; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
  const Z neighbours =
      __shfl_up_sync(~0U, mine, 1) + __shfl_down_sync(~0U, mine, 2) + __shfl_sync(~0U, mine, 3, 4);

  __shared__ aligned::uninitialized_array<Z, 1> shared;
  if (lane == 5) shared[0] = Z();
  __syncwarp();
  atomicAdd(shared.data(), mine);
  ::atomicAdd(out, mine);
  __syncwarp();
  if (lane != 5) return;
  const volatile Z* total = shared.data();
  out[1] = *total;
  out[2] = sum;
  out[3] = neighbours;
  out[4] = atomicAdd(out + 2, mine);
}

template <class T>
void expect_warp_sums() {
  using Z = aligned::complex<T>;
  std::vector<Z> in(32);
  for (int lane = 0; lane < 32; ++lane) in[lane] = cd(lane % 8, -(lane % 3));
  const aligned::device_array<Z> device_in(in);
  aligned::device_array<Z> out{std::vector<Z>(5)};
  sum_a_warp<<<1, 32>>>(device_in.data(), out.data());
  const std::vector<Z> got = out.to_host();
  EXPECT_EQ(std::vector<cd>(got.begin(), got.end()),
            (std::vector<cd>{{112, -31}, {112, -31}, {117, -33}, {18, -3}, {112, -31}}));
}

TEST(DeviceComplex, ShufflesLoadsAndAddsAtomically) {
  ALIGNED_NEED_GPU();
  expect_warp_sums<float>();
  expect_warp_sums<double>();
  expect_warp_sums<__half>();
  expect_warp_sums<__nv_bfloat16>();
}

}  // namespace
