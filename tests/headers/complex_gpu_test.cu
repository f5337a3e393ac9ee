#include <cublas_v2.h>
#include <thrust/complex.h>

#include <aligned/complex_half.hpp>
#include <aligned/complex_view.hpp>
#include <aligned/cu_complex.hpp>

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

}  // namespace
