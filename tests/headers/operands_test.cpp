// Each operator of complex and vec, for every pair of operand types.

#if defined(HAVE_CUDA_HEADERS)
#include <aligned/complex_half.hpp>
#endif
#include <aligned/complex.hpp>
#include <aligned/vec.hpp>

#include <limits>

#include "support/wide_reference.hpp"

namespace operands_test {

using aligned::complex;
using aligned::vec2;
using aligned::vec3;
using namespace wide_reference;

template <class T>
constexpr bool is_16_bit_float = std::is_class_v<T>;

template <class T>
T narrowed(number x) {
  return static_cast<T>(static_cast<std::conditional_t<is_16_bit_float<T>, float, number>>(x));
}

template <class T>
number widened(T x) {
  return static_cast<std::conditional_t<is_16_bit_float<T>, float, number>>(x);
}

template <class T>
number rounded(number x) {
  return widened(narrowed<T>(x));
}

template <class T>
const kind kind_of{typeid(T).name(),
                   std::numeric_limits<T>::lowest(),
                   (std::numeric_limits<T>::max)(),
                   std::numeric_limits<T>::epsilon(),
                   (std::numeric_limits<T>::min)(),
                   rounded<T>};
#if defined(HAVE_CUDA_HEADERS)
template <>
const kind kind_of<__half>{"__half", -65504, 65504, 0x1p-10, 0x1p-14, rounded<__half>};
template <>
const kind kind_of<__nv_bfloat16>{"bfloat16", -0x1.fep127, 0x1.fep127,
                                  0x1p-7,     0x1p-126,    rounded<__nv_bfloat16>};
#endif

struct recorder {
  std::vector<outcome>& outcomes;
  const char* form;
  pair left, right;
  bool by_component = false;
  bool is_assignment = false;

  template <template <class> class Complex, class T>
  void add(char operation, const Complex<T>& got) const {
    add(operation, {widened(got.re), widened(got.im)}, kind_of<T>);
  }

  template <class T>
  void add(char operation, const vec2<T>& got) const {
    add(operation, {widened(got.x), widened(got.y)}, kind_of<T>);
  }

  void add_comparison(bool equal, bool unequal) const {
    add('=', equal == unequal ? -1 : equal, kind_of<int>);
  }

  void add(char operation, pair got, const kind& result) const {
    outcomes.push_back({form, operation, left, right, got, &result, by_component, is_assignment});
  }

  // To convert what the parts cannot hold is undefined, so such an assignment is not made.
  bool may_assign(char operation, const kind& part) const {
    const pair wanted = exact_result({form, operation, left, right, {}, nullptr, by_component});
    return fits(wanted * 1.001L, part);
  }
};

template <bool Divides, class Left, class Right>
void operate(const recorder& record, const Left& a, const Right& b) {
  record.add('+', a + b);
  record.add('-', a - b);
  record.add('*', a * b);
  if constexpr (Divides) record.add('/', a / b);
}

template <bool Divides, class Left, class Right>
void assign(recorder record, const Left& a, const Right& b) {
  using part = typename Left::value_type;
  record.is_assignment = true;
  Left copy = a;
  if (record.may_assign('+', kind_of<part>)) record.add('+', (copy = a) += b);
  if (record.may_assign('-', kind_of<part>)) record.add('-', (copy = a) -= b);
  if (record.may_assign('*', kind_of<part>)) record.add('*', (copy = a) *= b);
  if constexpr (Divides) {
    if (record.may_assign('/', kind_of<part>)) record.add('/', (copy = a) /= b);
  }
}

template <class A, class B>
void compute(pair left, pair right, std::vector<outcome>& outcomes) {
  constexpr bool divides = !std::is_integral_v<A> || !std::is_integral_v<B>;
  const complex<A> z(narrowed<A>(left.real()), narrowed<A>(left.imag()));
  const complex<B> w(narrowed<B>(right.real()), narrowed<B>(right.imag()));
  const B x = w.re;

  const recorder both{outcomes, "complex", left, right};
  operate<divides>(both, z, w);
  assign<divides>(both, z, w);
  both.add_comparison(z == w, z != w);

  const recorder scalar{outcomes, "complex and scalar", left, right.real()};
  operate<true>(scalar, z, x);
  assign<true>(scalar, z, x);
  scalar.add_comparison(z == x, x != z);
  operate<divides>({outcomes, "scalar and complex", right.real(), left}, x, z);

  if constexpr (std::is_floating_point_v<B> && (std::is_floating_point_v<A> || sizeof(A) == 2)) {
    operate<true>({outcomes, "complex and std::complex", left, right}, z, std::complex<B>(w));
    operate<true>({outcomes, "std::complex and complex", right, left}, std::complex<B>(w), z);
  }
  if constexpr (std::is_same_v<A, B>) {
    recorder{outcomes, "negation", 0, left}.add('-', -z);
    recorder{outcomes, "conj", left, {1, -1}, true}.add('*', conj(z));
    recorder{outcomes, "norm", left, std::conj(left)}.add('*', {widened(norm(z))},
                                                          kind_of<decltype(norm(z))>);
  }

  const vec2<A> u{z.re, z.im};
  const vec2<B> v{w.re, w.im};
  const recorder vectors{outcomes, "vec", left, right, true};
  operate<true>(vectors, u, v);
  assign<true>(vectors, u, v);
  vectors.add_comparison(u == v, u != v);

  const recorder spread{outcomes, "vec and scalar", left, {right.real(), right.real()}, true};
  operate<true>(spread, u, x);
  assign<true>(spread, u, x);
  spread.add('*', x * u);
}

template <class... Types>
struct every_pair {
  template <class A>
  static void expect_right_with() {
    (expect_right(kind_of<A>, kind_of<Types>, compute<A, Types>), ...);
  }

  static void expect_all_right() { (expect_right_with<Types>(), ...); }
};

TEST(Operands, EveryOperatorOnEveryPairOfTypesAgreesWithLongDouble) {
#if defined(__clang_analyzer__)
  // These reach every branch, and all the pairs would take clang-tidy half a minute.
  every_pair<short, float, double>::expect_all_right();
#else
  every_pair<signed char, unsigned char, short, unsigned short, int, unsigned, long long, unsigned long long,
#if defined(HAVE_CUDA_HEADERS)
             __half, __nv_bfloat16,
#endif
             float, double, long double>::expect_all_right();
#endif
}

TEST(Operands, TheReferenceNoticesANarrowedScalar) {
  const kind& part = kind_of<float>;
  EXPECT_TRUE(is_right({"", '*', 0x1p100L, 0x1p-200L, 0x1p-100L, &part, false}, part, kind_of<double>));
  EXPECT_FALSE(is_right({"", '*', 0x1p100L, 0x1p-200L, 0, &part, false}, part, kind_of<double>));
  EXPECT_FALSE(is_right({"", '*', 1000, 0.5L, 0, &kind_of<short>, false}, kind_of<short>, kind_of<double>));
}

TEST(Operands, IntegerPartsTakeFractionsAndKeepTheirSign) {
  EXPECT_EQ(complex<short>(1001, -2000) * 0.5, complex<double>(500.5, -1000));
  EXPECT_EQ((vec2<int>{640, 481} * 0.5F), (vec2<float>{320, 240.5F}));
  EXPECT_EQ(complex<int>(-8, 8) / std::size_t{4}, complex<int>(-2, 2));
  complex<short> sample(1001, -2000);
  vec2<int> size{640, 481};
  EXPECT_EQ(sample *= 0.5, complex<short>(500, -1000));
  EXPECT_EQ(size *= 0.5F, (vec2<int>{320, 240}));
  EXPECT_EQ(vec2<int>(size * 1.5F), (vec2<int>{480, 360}));
}

TEST(Operands, FullScaleSamplesDoNotWrap) {
  const complex<short> clipped(-32768, -32768);
  EXPECT_EQ(norm(clipped), 1LL << 31U);
  EXPECT_EQ(clipped * conj(clipped), 1LL << 31U);
  EXPECT_EQ(-clipped, complex<int>(32768, 32768));
  EXPECT_EQ(norm(complex<signed char>(-128, -128)), 32768);
  EXPECT_EQ(norm(complex<int>(1 << 23, 1 << 23)), 1LL << 47U);
  const vec3<short> far_away{30000, -30000, 30000};
  EXPECT_EQ(dot(far_away, far_away), 2'700'000'000);
  EXPECT_EQ(cross(far_away, {30000, 30000, 0}), vec3<int>(-900'000'000, 900'000'000, 1'800'000'000));
  EXPECT_EQ(length(vec2<int>{50'000, 50'000}), std::sqrt(5e9));
}

TEST(Operands, IntegerResultsGoBackIntoTheirOperandsType) {
  const aligned::vec4<unsigned char> pixel{200, 255, 0, 1};
  const aligned::vec4<unsigned char> mean = (pixel + pixel) / 2;
  const complex<short> product = complex<short>(1, 2) * complex<short>(3, 4);
  EXPECT_EQ(mean, pixel);
  EXPECT_EQ(product, complex<short>(-5, 10));
  static_assert(!std::is_convertible_v<complex<double>, complex<short>> &&
                !std::is_convertible_v<vec2<float>, vec2<int>>);
}

TEST(Operands, FloatStaysFloatAndTakesAnythingThatIsANumber) {
  enum { length = 4 };
  const complex<float> z(8, 2);
  static_assert(std::is_same_v<decltype(z * 0.5), complex<float>> &&
                std::is_same_v<decltype(vec2<float>{} / 3.0), vec2<float>>);
  static_assert(complex<float>(8, 2) * 0.5 == complex<float>(4, 1));
  EXPECT_EQ(z / length, complex<float>(2, 0.5F));
  EXPECT_EQ((z / std::integral_constant<int, 2>{}), complex<float>(4, 1));
  EXPECT_EQ((vec2<complex<float>>{z, 0x1p100F} * 0x1p-160).y, 0x1p-60);
}

TEST(Operands, APowerKeepsItsBase) {
  EXPECT_NEAR(pow(1 + 0x1p-30, complex<float>(0x1p30F)).re, std::exp(1.0), 1e-6);
  EXPECT_FLOAT_EQ(pow(1e60, complex<float>(0.5F)).re, 1e30F);
  EXPECT_EQ(pow(complex<short>(9), 0.5), 3);
}

#if defined(HAVE_CUDA_HEADERS)
TEST(Operands, HalvesAreScaledByMoreThanTheyHold) {
  const complex<__half> z(complex<float>(1024, 0));
  EXPECT_EQ(z / 65536, 0.015625);
  EXPECT_EQ(norm(z), 1048576.0F);
  EXPECT_EQ(pow(z, 0.5), 32);
  const vec2<__half> side{300.0F, 400.0F};
  EXPECT_EQ(static_cast<float>(length(side)), 500);
  EXPECT_EQ(dot(side, side), 250'000.0F);
}
#endif

}  // namespace operands_test
