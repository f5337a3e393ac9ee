#include <gmock/gmock.h>

#include <aligned/access.hpp>
#include <aligned/allocator.hpp>
#include <aligned/detail/warp_transpose.hpp>
#include <aligned/layout.hpp>
#include <aligned/pointer_cast.hpp>
#include <aligned/shared_tile.hpp>
#include <aligned/vec.hpp>
#include <aligned/with_alignment.hpp>

#include <list>
#include <set>

#include "support/records.hpp"

namespace {

using aligned::vec3;
using testing::ElementsAre;

TEST(Vec, ComputesComponentByComponent) {
  aligned::vec4<int> a{1, 2, 3, 4};
  a += a * aligned::vec4<int>{1, 0, 2, 1};
  a /= 2;
  EXPECT_EQ(a, (aligned::vec4<int>{1, 1, 4, 4}));
  EXPECT_NE(a, (aligned::vec4<int>{1, 1, 4, 5}));
  EXPECT_EQ((-(2 * aligned::vec2<float>{1, 2} - 1)), (aligned::vec2<float>{-1, -3}));
}

TEST(Vec, ThreeComponentsIgnoreTheirPadding) {
  vec3<double> a{2, 3, 6};
  a.padding = 99;
  EXPECT_EQ(length(a), 7);
  EXPECT_EQ(a / a, vec3<double>(1, 1, 1));
  auto [x, y, z] = cross(a, {1, 0, 2});
  EXPECT_THAT((std::array{x, y, z}), ElementsAre(6, 2, -3));
}

TEST(WithAlignment, KeepsMembersAndConstructorsAndConvertsBothWays) {
  const aligned::padded<Point> wrapped = Point{1, 2, 3};
  const Point plain = wrapped;
  EXPECT_EQ(plain, (Point{1, 2, 3}));
  EXPECT_EQ(aligned::best_aligned<Tracer>(plain, Point{4, 5, 6}).origin.y, 5);
}

struct Ray {
  explicit Ray(float from = 7, float to = 8) : start(from), end(to) {}
  float span() const { return end - start; }
  float start, end, weight = 9;
};

// An array of them must not pass for an array of T, whose elements are closer together.
template <class T, class Wrapped = aligned::padded<T>>
constexpr bool grows_and_hides_its_address =
    sizeof(Wrapped) > sizeof(T) &&
    !std::is_convertible_v<Wrapped*, const T*> && std::is_trivially_copyable_v<Wrapped>;
static_assert(grows_and_hides_its_address<Point> && grows_and_hides_its_address<Ray> &&
              grows_and_hides_its_address<Tracer> &&
              grows_and_hides_its_address<Body, aligned::with_alignment<Body, 64>>);
static_assert(std::is_convertible_v<aligned::best_aligned<Tracer>*, Tracer*>);

TEST(WithAlignment, AGrownStructKeepsTheNamesThatAreKnown) {
  static constexpr aligned::padded<Point> origin = Point{1, 2, 3};
  aligned::padded<Point> point = origin;
  Point& plain = point;
  plain.z += point.y;
  EXPECT_EQ(point.z, 5);
  EXPECT_EQ(Point(point), (Point{1, 2, 5}));
  const Point& kept = aligned::padded<Point>(plain);
  EXPECT_EQ(kept.x, 1);
  const aligned::padded<Tracer> listed(Point{1, 2, 3}, Point{4, 5, 6});
  EXPECT_EQ(listed.origin.y, 5);
  EXPECT_EQ(listed->y, 2);
}

TEST(WithAlignment, AGrownStructIsConstructedAsItsOwnAndReachedThroughAnArrow) {
  aligned::padded<Ray> rays[2];
  rays[1] = aligned::padded<Ray>(1.0F, 4.0F);
  EXPECT_EQ(rays[0]->weight, 9);
  EXPECT_EQ(rays[1]->span(), 3);
}

TEST(Allocator, AlignsEveryBlockAndSurvivesRebinding) {
  for (std::size_t size = 1; size < 20; ++size) {
    const std::vector<char, aligned::allocator<char, 4096>> bytes(size);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(bytes.data()) % 4096, 0U);
  }
  using wide = aligned::with_alignment<Point, 512>;
  for (const wide& node : std::list<wide, aligned::allocator<wide>>(9)) {
    EXPECT_TRUE(aligned::is_aligned_for<wide>(&node));
  }
  EXPECT_THROW(aligned::allocator<double>().allocate(SIZE_MAX / 4), std::length_error);
}

TEST(PointerCast, KeepsConstAndNamesTheMisalignment) {
  alignas(16) const float values[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  static_assert(std::is_same_v<decltype(aligned::pointer_cast<int>(values)), const int*>);
  EXPECT_EQ(aligned::pointer_cast<aligned::vec4<float>>(values + 4), static_cast<const void*>(values + 4));
  EXPECT_FALSE(aligned::is_aligned_for<aligned::vec4<float>>(values + 1));
  EXPECT_THAT([&] { aligned::pointer_cast<aligned::vec4<float>>(values + 1); },
              testing::ThrowsMessage<aligned::alignment_error>(
                  testing::HasSubstr("a multiple of 16, and this one is 4 bytes past one")));
}

TEST(Layout, CountsPaddingAndLoadsAndFindsTheBestOrder) {
  constexpr auto mixed = aligned::layout_of<Mixed>;
  EXPECT_EQ(mixed.padding, 13U);
  EXPECT_THAT(mixed.best_order, ElementsAre(1, 2, 3, 0));
  EXPECT_EQ(mixed.best_size, 24U);
  EXPECT_EQ(mixed.loads, 4U);
  EXPECT_EQ(mixed.best_loads, 2U);
  EXPECT_EQ(mixed.fields[0].name, nullptr);
  EXPECT_STREQ(aligned::layout_of<Tracer>.fields[3].name, "origin");
}

TEST(Layout, DrawsFieldsPaddingAndAdvice) {
  EXPECT_EQ(aligned::layout_diagram<Mixed>(),
            "32 bytes, aligned to 8, 13 bytes of padding, 4 loads\n"
            "offset  size\n"
            "     0     1  |#                               |  field 0\n"
            "     1     7  | .......                        |  padding\n"
            "     8     8  |        ########                |  field 1\n"
            "    16     8  |                ########        |  field 2\n"
            "    24     2  |                        ##      |  field 3\n"
            "    26     6  |                          ......|  padding\n"
            "24 bytes in this order: field 1, field 2, field 3, field 0\n"
            "2 loads if aligned to 16\n");
}

TEST(Layout, ScalesTheMapOfALargeStruct) {
  EXPECT_THAT((aligned::layout_diagram<aligned::with_alignment<Body, 1024>>()),
              testing::HasSubstr("    32   992  |  " + std::string(62, '.') + "|  padding\n"));
}

// The most distinct words in one bank, over the lanes that shared memory serves together.
template <class T, class Address>
std::size_t worst_conflict(unsigned lanes, const Address& address_of) {
  const unsigned together = 128 / std::max<unsigned>(alignof(T), 4);
  std::size_t worst = 0;
  for (unsigned first = 0; first < lanes; first += together) {
    std::set<std::uintptr_t> banks[32];
    for (unsigned lane = first; lane < std::min(lanes, first + together); ++lane) {
      const std::uintptr_t word = reinterpret_cast<std::uintptr_t>(address_of(lane)) / 4;
      banks[word % 32].insert(word);
      worst = std::max(worst, banks[word % 32].size());
    }
  }
  return worst;
}

template <class T, unsigned Columns, class Tile>
void expect_no_conflicts() {
  alignas(128) static Tile tile;
  std::set<const T*> cells;
  for (unsigned k = 0; k < 32 * Columns; ++k) {
    const T* cell = &tile[k / Columns][k % Columns];
    ASSERT_LE(static_cast<const void*>(cell + 1), static_cast<const void*>(&tile + 1));
    cells.insert(cell);
  }
  EXPECT_EQ(cells.size(), 32 * Columns);
  for (unsigned k = 0; k < std::min(Columns, 32U); ++k) {
    EXPECT_EQ(worst_conflict<T>(32, [&](unsigned lane) { return &tile[lane][k]; }), 1U)
        << sizeof(T) << ' ' << Columns;
    EXPECT_EQ(worst_conflict<T>(std::min(Columns, 32U), [&](unsigned lane) { return &tile[k][lane]; }), 1U);
  }
}

template <class T, unsigned... Columns>
void expect_both_tiles_have_no_conflicts() {
  (expect_no_conflicts<T, Columns, aligned::padded_tile<T, 32, Columns>>(), ...);
  (expect_no_conflicts<T, Columns, aligned::swizzled_tile<T, 32, Columns>>(), ...);
  static_assert(((sizeof(aligned::swizzled_tile<T, 32, Columns>) == 32 * Columns * sizeof(T)) && ...));
}

TEST(SharedTile, SpreadsRowsAndColumnsOverTheBanks) {
  expect_both_tiles_have_no_conflicts<char, 8, 64>();
  expect_both_tiles_have_no_conflicts<short, 32, 128>();
  expect_both_tiles_have_no_conflicts<float, 8, 32>();
  expect_both_tiles_have_no_conflicts<double, 32>();
  expect_both_tiles_have_no_conflicts<aligned::complex<double>, 4>();
  expect_no_conflicts<Point, 20, aligned::padded_tile<Point, 32, 20>>();
  static aligned::padded_tile<float, 32, 32, 32> unpadded;
  EXPECT_EQ(worst_conflict<float>(32, [](unsigned lane) { return &unpadded[lane][0]; }), 32U);
}

TEST(Access, CopiesOnTheHost) {
  Point target{};
  aligned::store(&target, Point{1, 2, 3});
  EXPECT_EQ(aligned::load(&target), (Point{1, 2, 3}));
}

// Plays all 32 lanes, with each word holding its own place in memory.
template <unsigned Count>
void expect_transposes() {
  using plan = aligned::detail::warp_transpose<Count>;
  aligned::detail::word<4> held[32][Count];
  for (unsigned lane = 0; lane < 32; ++lane) {
    for (unsigned j = 0; j < Count; ++j) {
      held[lane][j] = {{plan(lane).word_in(j)}};
      ASSERT_EQ(held[lane][j].part[0] / 32, j) << "not coalesced";
    }
    plan(lane).to_shuffle_order(held[lane]);
  }
  for (unsigned word = 0; word < 32 * Count; ++word) {
    const unsigned k = word % Count;
    const unsigned accessor = plan(word / Count).accessor_of(k);
    ASSERT_EQ(held[accessor][plan::slot(k)].part[0], word) << Count << " words a row";
    ASSERT_EQ(plan(accessor).owner_of(k), word / Count) << Count << " words a row";
  }
  for (unsigned lane = 0; lane < 32; ++lane) {
    plan(lane).to_access_order(held[lane]);
    for (unsigned j = 0; j < Count; ++j) ASSERT_EQ(held[lane][j].part[0], plan(lane).word_in(j));
  }
}

TEST(WarpTranspose, HandsEveryWordToItsLaneAndBackForEveryRowLength) {
  []<unsigned... Count>(std::integer_sequence<unsigned, Count...>) {
    (expect_transposes<Count + 1>(), ...);
  }(std::make_integer_sequence<unsigned, 63>{});
}

}  // namespace
