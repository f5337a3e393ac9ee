#include <aligned/complex.hpp>
#include <aligned/complex_struct.hpp>
#include <aligned/complex_view.hpp>

#include <iomanip>
#include <sstream>

#include "support/complex_checks.hpp"

// As an FFT code declares it.
struct dcomplex {
  double real, imag;
};
ALIGNED_COMPLEX_STRUCT(dcomplex, real, imag);

namespace {

using namespace aligned::literals;
using cd = aligned::complex<double>;
using cf = aligned::complex<float>;

const auto on_host = [](accuracy::function id, const auto& in) { return accuracy::on_host(id, in); };

static_assert(std::is_trivially_copyable_v<cd> && std::is_standard_layout_v<cd>);
static_assert(std::is_convertible_v<cf, cd> && !std::is_convertible_v<cd, cf> &&
              std::is_constructible_v<cf, cd>);
static_assert(!std::is_convertible_v<std::complex<double>, cf>);
static_assert((1.0 + 2_i) * (3.0 + 4_i) / (3.0 + 4_i) == cd(1, 2));
static_assert(pow(1.0_if, 6) == -1 && norm(conj(cd(3, 4))) == 25);

TEST(Complex, FloatErrorsStayWithinTheDocumentedBounds) {
  accuracy::expect_errors_within_bounds<float>(on_host, 20'000);
}

// Under MSVC, long double is only a double.
#if LDBL_MANT_DIG >= 64
TEST(Complex, DoubleErrorsStayWithinTheDocumentedBounds) {
  accuracy::expect_errors_within_bounds<double>(on_host, 20'000);
}

TEST(Complex, TheErrorMeasureNoticesOverflowAndLostBits) {
  const auto id = accuracy::function::divide;
  const accuracy::inputs<double> in{{{DBL_MAX, 0}, {DBL_MAX, 0}}};
  EXPECT_EQ(accuracy::worst_error<double>(id, in, {{1 + 8 * DBL_EPSILON, 0}}), 8);
  EXPECT_EQ(accuracy::worst_error<double>(id, in, {{NAN, 0}}), INFINITY);
}
#endif

// Windows has no complex functions that follow C's rules to compare with.
#if !defined(_WIN32)
TEST(Complex, SpecialValuesAndBranchCutsAreAsInC) {
  accuracy::expect_special_values_as_in_c<float>(on_host);
  accuracy::expect_special_values_as_in_c<double>(on_host);
}
#endif

TEST(Complex, DivisionAndAbsReachTheEdgesOfTheRange) { accuracy::expect_hard_quotients(on_host); }

TEST(Complex, MultiplicationDoesNotRecoverInfinities) {
  const cd product = cd(INFINITY, INFINITY) * cd(1, 0);
  EXPECT_TRUE(std::isnan(product.re) && std::isnan(product.im));
}

// One generic expression, so that both types must offer the same interface.
template <class Complex>
std::vector<cd> exercise(const Complex& z, const Complex& w) {
  const double x = w.real();
  Complex sum;
  (((sum += z) -= x) *= w) /= x;
  (((sum -= w) += x) *= x) /= z;
  Complex edited = z;
  edited.real(imag(w));
  edited.imag(real(w));
  return {sum,   edited, +z,    -z,    z + w,   z - w,   z + x,   x + z,          z - x,       x - z,
          z * x, x * z,  z / x, x / z, conj(z), proj(z), norm(z), pow(z, x / 16), pow(2.0, w), pow(z, -3)};
}

TEST(Complex, MixedAndCompoundOperatorsMatchTheStandardOnes) {
  for (const auto& [z, w] : accuracy::draw<double>({}, accuracy::range::ordinary, 2000)) {
    const auto wanted = exercise<std::complex<double>>(z, w);
    const auto got = exercise(z, w);
    for (std::size_t i = 0; i < got.size(); ++i) {
      ASSERT_LE(abs(got[i] - wanted[i]), 1e-11 * abs(wanted[i])) << "expression " << i << " of " << z << w;
    }
  }
}

TEST(Complex, StartsAtZeroAndAssignsAcrossPrecisions) {
  cf z;
  EXPECT_EQ(z, 0);
  z = cd(0.1, 2);
  EXPECT_EQ(z, cf(0.1F, 2));
  z = 3;
  EXPECT_EQ(z, cf(3, 0));
}

TEST(Complex, ComparesBothParts) {
  EXPECT_TRUE(cd(2) == 2 && 2 == cd(2));
  EXPECT_TRUE(cd(2, 1) != 2 && 3 != cd(2) && cd(1, 2) != cd(1, 3));
}

TEST(Complex, PowersOfZeroAndWholePowersAreExact) {
  EXPECT_EQ(pow(cd(), cd()), 1);
  EXPECT_EQ(pow(cd(), cd(2, 1)), 0);
  EXPECT_EQ(pow(cd(), 0), 1);
  EXPECT_EQ(pow(cd(1, 1), 10U), 32_i);
  EXPECT_EQ(pow(1_i, LLONG_MIN), 1);
  EXPECT_EQ(pow(cd(9), 0.5), 3);
}

TEST(Complex, FusedMultiplyAddKeepsWhatRoundingWouldLose) {
  const cd z(1 + 0x1p-30, 0);
  EXPECT_EQ(fma(z, z, cd(-1 - 0x1p-29, 5)), cd(0x1p-60, 5));
  EXPECT_EQ(fma(cd(1, 2), cd(3, 4), cd(10, 20)), cd(5, 30));
}

TEST(Complex, PolarProjAndBindings) {
  const auto [re, im] = aligned::polar(2.0, std::atan2(3.0, 4.0));
  EXPECT_DOUBLE_EQ(re, 1.6);
  EXPECT_DOUBLE_EQ(im, 1.2);
  EXPECT_EQ(proj(cd(NAN, -INFINITY)), INFINITY);
  EXPECT_TRUE(std::signbit(proj(cd(NAN, -INFINITY)).im));
}

template <class Complex>
std::string formatted(const Complex& z) {
  std::ostringstream out;
  out << z << std::setw(14) << z << std::left << std::setfill('*') << std::setw(16) << std::fixed
      << std::setprecision(2) << z << std::setw(2) << z << '|';
  return out.str();
}

TEST(Complex, WritesAsTheStandardOneDoes) {
  EXPECT_EQ(formatted(cd(1.5, -2)), formatted(std::complex<double>(1.5, -2)));
  std::wostringstream wide;
  wide << cf(1, 2);
  EXPECT_EQ(wide.str(), L"(1,2)");
}

TEST(Complex, ReadsAllThreeFormsAndRefusesTheRest) {
  std::istringstream in(" 1.5 (2) ( 3 , -4 )");
  cd a, b, c;
  EXPECT_TRUE(in >> a >> b >> c);
  EXPECT_EQ((std::vector{a, b, c}), (std::vector<cd>{1.5, 2, {3, -4}}));
  for (const char* text : {"", "x", "(1", "(1;2)", "(1,2", "(,2)"}) {
    std::istringstream bad(text);
    EXPECT_FALSE(bad >> a) << text;
    EXPECT_EQ(a, 1.5) << text;
  }
}

TEST(Complex, ViewsAStandardArrayOnlyIfItIsAligned) {
  struct alignas(16) {
    std::complex<double> good{1, 2};
    double gap = 0;
    std::complex<double> bad;
  } memory;
  EXPECT_EQ(*aligned::as_complex(&std::as_const(memory.good)), cd(1, 2));
  EXPECT_EQ(aligned::as_std(aligned::as_complex(&memory.good)), &memory.good);
  EXPECT_THROW(aligned::as_complex(&memory.bad), aligned::alignment_error);
}

TEST(Complex, MixedPrecisionsComputeInTheWider) {
  const cf narrow(1, 2);
  const cd wide(0.1, 3);
  static_assert(std::is_same_v<decltype(narrow * wide), cd> && std::is_same_v<decltype(narrow * 0.1), cf>);
  static_assert(cf(1, 2) + cd(0.1, 0) == cd(1.1, 2));
  EXPECT_EQ(wide - narrow, cd(0.1 - 1, 1));
  EXPECT_EQ(narrow / wide, cd(1, 2) / wide);
  EXPECT_EQ(pow(narrow, wide), pow(cd(1, 2), wide));
  EXPECT_TRUE(narrow == cd(1, 2) && cf(wide) != wide);
}

TEST(Complex, IntegerSamplesMultiplyAndWiden) {
  using sample = aligned::complex<short>;
  static_assert(sizeof(sample) == 4 && alignof(sample) == 4);
  EXPECT_EQ(sample(1, 2) * conj(sample(3, -4)) - sample(1), sample(-6, 10));
  EXPECT_EQ(norm(sample(3, 4)), 25);
  EXPECT_EQ(sample(1, 2) * cf(0.5F), cf(0.5F, 1));
}

TEST(Complex, MixesWithTheStandardOne) {
  std::complex<float> standard(3, 4);
  cf z(1, 2);
  EXPECT_EQ(z * standard, cf(-5, 10));
  EXPECT_EQ(standard - cd(0.1), cd(2.9, 4));
  EXPECT_EQ(z += std::complex<double>(1, 1), cf(2, 3));
  EXPECT_EQ(standard *= z, std::complex<float>(-6, 17));
  EXPECT_TRUE(standard == cd(-6, 17) && z != standard);
  EXPECT_EQ(z = std::complex<double>(0.1, 5), cf(0.1F, 5));
}

TEST(Complex, HasTheFieldsOfFloat2Too) {
  cf z;
  z.x = 1;
  z.y = z.re + 2;
  EXPECT_EQ(z, cf(1, 3));
  auto& [re, im] = z;
  im = re;
  EXPECT_EQ(z.y, 1);
}

dcomplex old_sum(dcomplex a, const dcomplex& b) { return {a.real + b.real, a.imag + b.imag}; }

TEST(Complex, StandsBesideAStructOfTheProgramsOwn) {
  alignas(16) dcomplex old[2] = {{1, 2}, {3, 4}};
  const cd z = old[0];
  old[0] = z * old[1];
  old[1] += z;
  EXPECT_EQ(cd(old_sum(z, conj(z))), 2);
  EXPECT_EQ(aligned::as_complex(old)[0], cd(-5, 10));
  EXPECT_TRUE(old[1] == cd(4, 6));
  static_assert(cd(dcomplex{1, 2}).im == 2 && !std::is_convertible_v<dcomplex, cf>);
}

TEST(Complex, TakesPlainNumbers) {
  static_assert(std::is_same_v<decltype(aligned::polar(1, 2.0F)), cf>);
  static_assert(std::is_same_v<decltype(aligned::polar(1.0, 2.0F)), cd>);
  static_assert(std::is_same_v<decltype(aligned::polar(1, 2)), cd>);
  static_assert(std::is_same_v<decltype(aligned::polar<float>(1, 2.0)), cf>);
  static_assert(std::is_same_v<decltype(aligned::norm(3)), double> && aligned::norm(-3) == 9);
  static_assert(aligned::real(2.0F) == 2 && aligned::imag(2.0F) == 0 && aligned::conj(2.0F) == cf(2));
  EXPECT_EQ(aligned::polar(2, 0.5F), aligned::polar(2.0F, 0.5F));
  EXPECT_EQ(aligned::arg(-1), std::acos(-1));
  EXPECT_EQ(aligned::proj(-INFINITY), cf(INFINITY));
}

TEST(Complex, LeavesPlainNumbersToTheStandardWhereBothAreInScope) {
  using namespace aligned;
  using namespace std;
  static_assert(is_same_v<decltype(conj(1.0)), std::complex<double>>);
  EXPECT_EQ(norm(3.0F) + real(1) + imag(1.0) + arg(1.0), 10);
}

TEST(Complex, ReadsWritesAndAddsThroughVolatile) {
  volatile cf cells[2];
  cells[0] = cf(1, 2);
  cells[1] = cells[0];
  cells[1].imag(5);
  cells[0] += cells[1];
  cells[0] = cells[0] * 2 - cf(1);
  cf copy = cells[0];
  copy += cells[1];
  EXPECT_EQ(copy, cf(4, 19));
  EXPECT_EQ(cells[1].real(), 1);
}

#if !defined(_WIN32)
// A constant or a step in double would be off by a thousand epsilons where long double has 64 bits.
TEST(Complex, LongDoubleKeepsItsPrecisionAndRange) {
  using cl = aligned::complex<long double>;
  const auto all = [](const auto& z) {
    return std::vector<cl>{sqrt(z), log(z),  log10(z), abs(z),   arg(z),   tanh(z),
                           asin(z), acos(z), atanh(z), asinh(z), acosh(z), (z + 1.0L) / conj(z)};
  };
  const auto expect_close = [](const cl& got, const cl& wanted) {
    EXPECT_LE(abs(got - wanted), 8 * LDBL_EPSILON * abs(wanted)) << got << " is not " << wanted;
  };
  for (const cl& z :
       {cl(0.3L, -0.7L), cl(21, 1), cl(0, 3), cl(LDBL_MAX / 8, LDBL_MAX / 5), cl(LDBL_MIN, 3 * LDBL_MIN)}) {
    const auto got = all(z);
    const auto wanted = all(std::complex<long double>(z));
    for (std::size_t i = 0; i < got.size(); ++i) expect_close(got[i], wanted[i]);
  }
  expect_close(exp(700.1L + 2.0_il), exp(std::complex<long double>(700.1L, 2)));
}
#endif

}  // namespace
