// The same literal numbers must hold under every compiler, target and pass that reads this file.

#include <aligned/c2719.hpp>
#include <aligned/complex.hpp>
#include <aligned/layout.hpp>
#include <aligned/tensor_map.hpp>
#include <aligned/uninitialized_array.hpp>
#include <aligned/vec.hpp>
#include <aligned/with_alignment.hpp>

using aligned::complex;
using aligned::has_fields_v;
using aligned::has_padding_v;
using aligned::param;

ALIGNED_ASSERT_LAYOUT(complex<float>, 8, 8, 0, 4);
ALIGNED_ASSERT_LAYOUT(complex<double>, 16, 16, 0, 8);
static_assert(offsetof(complex<double>, im) == 8 && offsetof(aligned::vec3<float>, z) == 8);
ALIGNED_ASSERT_LAYOUT(aligned::vec2<float>, 8, 8, 0, 4);
ALIGNED_ASSERT_LAYOUT(aligned::vec3<float>, 16, 16, 0, 4, 8);
ALIGNED_ASSERT_LAYOUT(aligned::vec3<unsigned char>, 4, 4, 0, 1, 2);
ALIGNED_ASSERT_LAYOUT(aligned::vec4<double>, 32, 16, 0, 8, 16, 24);
static_assert(alignof(aligned::uninitialized_array<complex<double>, 3>) == 16);

struct ALIGNED_AS(32) Particle {
  float x, y, z;
  complex<double> phase;
};
ALIGNED_ASSERT_LAYOUT(Particle, 32, 32, 0, 4, 8, 16);
ALIGNED_ASSERT_SAME_ON_HOST_AND_DEVICE(Particle);
static_assert(aligned::layout_of<Particle>.loads == 2);

struct Three {
  float a, b, c;
};
struct Six {
  Three first, second;
};
ALIGNED_ASSERT_LAYOUT(aligned::best_aligned<Three>, 12, 4, 0, 4, 8);
ALIGNED_ASSERT_LAYOUT(aligned::best_aligned<Six>, 24, 8, 0, 12);
ALIGNED_ASSERT_LAYOUT(aligned::padded<Three>, 16, 16, 0, 4, 8);
ALIGNED_ASSERT_LAYOUT(aligned::padded<Six>, 32, 16, 0, 12);

// The types alone would predict other offsets for these two.
struct Shifted {
  char a;
  alignas(2) char b;
  int c;
  bool d;
  alignas(256) char e;
};
ALIGNED_ASSERT_LAYOUT(Shifted, 512, 256, 0, 2, 4, 8, 256);

#pragma pack(push, 2)
struct Squeezed {
  char a;
  double b;
};
#pragma pack(pop)
ALIGNED_ASSERT_LAYOUT(Squeezed, 10, 2, 0, 2);
static_assert(aligned::layout_of<Squeezed>.fields[1].alignment == 2);

struct Listed : Three {
  short ids[3];
};
ALIGNED_FIELDS(Listed, a, b, c, ids);
ALIGNED_ASSERT_LAYOUT(Listed, 20, 4, 0, 4, 8, 12);

struct Nested {
  Listed inner;
  int count;
};
static_assert(aligned::layout_of<Nested>.padding == 0 && has_padding_v<Nested> && !has_padding_v<Six>);

struct OnlyAnArray {
  double values[3];
};
static_assert(aligned::layout_of<OnlyAnArray>.fields.size() == 1 && !has_padding_v<OnlyAnArray>);

struct UnlistedArrays {
  char tag;
  float matrix[30][3];
  Three corners[2];
};
ALIGNED_ASSERT_LAYOUT(UnlistedArrays, 388, 4, 0, 4, 364);

struct WithStandardArray {
  std::array<float, 3> position;
  float mass;
};
ALIGNED_ASSERT_NO_PADDING(WithStandardArray);
ALIGNED_ASSERT_SAME_ON_HOST_AND_DEVICE(WithStandardArray);

struct Swapped {
  int first, second;
};
template <>
struct std::tuple_size<Swapped> : std::integral_constant<std::size_t, 1> {};
static_assert(!has_fields_v<Swapped>);

struct Bits {
  int low : 16;
  int high : 16;
};
struct Referring {
  int& target;
};
static_assert(!has_fields_v<Bits> && !has_fields_v<Referring> && !has_fields_v<int> &&
              has_fields_v<const Six>);

static_assert(std::is_same_v<param<complex<float>>, const complex<float>&>);
static_assert(std::is_same_v<param<Three>, Three> && std::is_same_v<param<double>, double>);
static_assert(!aligned::is_c2719_safe<void(int, Particle)>::value);
static_assert(aligned::is_c2719_safe<void(int, Particle), aligned::msvc::vs2015_x64>::value);
static_assert(
    !aligned::is_c2719_safe<void (Six::*)(Shifted) const noexcept, aligned::msvc::vs2017_and_later>::value);
static_assert(aligned::is_c2719_safe<Shifted (*)(Shifted*, const Shifted&, double, Three)>::value);

static_assert(!aligned::is_c2719_safe<void (Six::*)(Particle) const&>::value);
static_assert(!aligned::is_c2719_safe<int(Particle, ...)>::value);

ALIGNED_ASSERT_LAYOUT(aligned::tensor_map, 128, 64, 0);
static_assert(aligned::is_c2719_safe<void(aligned::tensor_map), aligned::msvc::vs2017_and_later>::value);

#if defined(_WIN32)
void __stdcall exported(int, Three);
ALIGNED_ASSERT_NO_C2719(exported);
static_assert(!aligned::is_c2719_safe<void __stdcall(Particle)>::value);
static_assert(!aligned::is_c2719_safe<void(__fastcall*)(Particle) noexcept>::value);
static_assert(!aligned::is_c2719_safe<void (__stdcall Six::*)(Particle) const>::value);
#endif
#if defined(_MSC_VER) && defined(_M_X64)
static_assert(!aligned::is_c2719_safe<void __vectorcall(Particle)>::value);
#endif

// Shows that the Microsoft targets really are in force.
#if defined(EXPECTED_POINTER_SIZE)
struct Native {
  long number;
  void* pointer;
};
static_assert(aligned::layout_of<Native>.fields[0].size == 4);
ALIGNED_ASSERT_LAYOUT(Native, 2 * EXPECTED_POINTER_SIZE, EXPECTED_POINTER_SIZE, 0, EXPECTED_POINTER_SIZE);
#endif
