#include <gtest/gtest.h>

#include <aligned/allocator.hpp>
#include <aligned/layout.hpp>
#include <aligned/soa.hpp>
#include <aligned/with_alignment.hpp>

#include <algorithm>

#include "support/records.hpp"

template <class First, class Second>
struct Pair {
  First type;
  Second self[2];
};
ALIGNED_FIELDS((Pair<int, float>), type, self);
ALIGNED_ASSERT_LAYOUT((Pair<int, float>), 12, 4, 0, 4);

// Like Eigen's fixed vectors, it writes out a copy that the compiler would have made anyway.
template <class T, int Size>
struct Spelled {
  Spelled() = default;
  Spelled(const Spelled& other) { std::copy_n(other.at, Size, at); }
  Spelled& operator=(const Spelled&) = default;
  T at[Size];
};
ALIGNED_BYTE_COPYABLE(Spelled<float, 3>);

// Each has a field that its list leaves out, in a place where C++ cannot tell it from padding.
struct Charged : Point {
  double mass;
  float charge;
  int id;
};
ALIGNED_FIELDS(Charged, x, y, z, mass, charge);

struct Either {
  double weight;
  union {
    float narrow;
    double wide;
  };
};
ALIGNED_FIELDS(Either, weight, narrow);

struct Gappy {
  char tag;
  double mass;
  short ids[3];
};
ALIGNED_FIELDS(Gappy, tag, mass, ids);

namespace {

template <class T>
class HostSoa : public testing::Test {
 protected:
  static constexpr int size = 300;
  std::vector<char, aligned::allocator<char>> storage =
      std::vector<char, aligned::allocator<char>>(aligned::soa_view<T>::storage_bytes(size));
  aligned::soa_view<T> view{storage.data(), size};

  void fill_and_read_back() {
    std::vector<T> rows(size);
    for (int i = 0; i < size; ++i) {
      make(rows[i], i);
      view.store(i, rows[i]);
    }
    for (int i = 0; i < size; ++i) ASSERT_EQ(aligned::soa_view<const T>(view).load(i), rows[i]);
  }
};

using MixedSoa = HostSoa<Mixed>;
TEST_F(MixedSoa, KeepsEachFieldInItsOwnArrayWithoutThePadding) {
  fill_and_read_back();
  EXPECT_EQ(storage.size(), 512U * 19);
  EXPECT_EQ(view.column(&Mixed::mass)[7], 3.5);
  EXPECT_EQ(view.column<3>()[299], -299);
}

using BodySoa = HostSoa<Body>;
TEST_F(BodySoa, SplitsArrayFieldsByElement) {
  fill_and_read_back();
  EXPECT_EQ(view.column(&Body::position, 2)[10], 10.5);
  EXPECT_EQ(view.column<1>(2)[10], 10);
}

using TracerSoa = HostSoa<Tracer>;
TEST_F(TracerSoa, FindsInheritedFields) {
  fill_and_read_back();
  EXPECT_EQ(view.column(&Tracer::y)[4], 8);
  EXPECT_EQ(view.column(&Tracer::origin)[4].z, 5);
}

TEST_F(BodySoa, NamedMembersAreReferencesIntoTheColumns) {
  fill_and_read_back();
  EXPECT_EQ(&view[7].mass, view.column(&Body::mass) + 7);
  EXPECT_EQ(&view[7].position[2], view.column(&Body::position, 2) + 7);
  EXPECT_EQ(&view[7].grid[1][0], view.column(&Body::grid, 2) + 7);
  const aligned::soa_view<const Body> read_only = view;
  static_assert(std::is_same_v<decltype(read_only[0].position[0]), const float&>);
  static_assert(std::is_same_v<decltype(read_only[0].mass), const double&>);
  EXPECT_EQ(read_only[9].mass, -9);
}

TEST_F(TracerSoa, RowsAreReadAndAssignedWhole) {
  fill_and_read_back();
  const Tracer third = view[3];
  view[0] = third;
  view[1] = view[3];
  view[2] = aligned::soa_view<const Tracer>(view)[3];
  view[3].origin.z += view[3].y;
  for (int i = 0; i < 3; ++i) EXPECT_EQ(view.load(i), third);
  EXPECT_EQ(view.load(3).origin.z, 10);
}

template <class T>
struct Holder {
  int id;
  T x;
};

TEST(Soa, NamesMembersOfUnlistedTemplateAndWrappedStructs) {
  alignas(16) unsigned char storage[256 * 16] = {};
  EXPECT_EQ(&aligned::soa_view<Point>(storage, 9)[2].z, reinterpret_cast<float*>(storage) + 514);
  EXPECT_EQ(&aligned::soa_view<aligned::padded<Point>>(storage, 9)[2].y,
            reinterpret_cast<float*>(storage) + 258);
  EXPECT_EQ(&aligned::soa_view<aligned::complex<float>>(storage, 9)[2].im,
            reinterpret_cast<float*>(storage) + 258);
  const aligned::soa_view<Pair<int, float>> pairs(storage, 9);
  EXPECT_EQ(&pairs[2].self[1], reinterpret_cast<float*>(storage) + 514);

  const aligned::soa_view<Holder<Spelled<float, 3>>> holders(storage, 9);
  holders[4].x.at[2] = 5;
  EXPECT_EQ(holders.load(4).x.at[2], 5);
}

static_assert(aligned::is_byte_copyable_v<const Holder<Holder<Spelled<float, 3>[5]>>>);
static_assert(!aligned::is_byte_copyable_v<Holder<Holder<Spelled<int, 3>[5]>>>);
static_assert(!aligned::is_byte_copyable_v<Pair<Spelled<float, 3>, Spelled<int, 3>>>);
static_assert(!aligned::is_byte_copyable_v<Holder<std::string>>);

template <class T>
T through_columns(const T& value) {
  alignas(16) static unsigned char storage[aligned::soa_view<T>::storage_bytes(3)];
  const aligned::soa_view<T> view(storage, 3);
  view[1] = value;
  view[2] = view[1];
  return view[2];
}

TEST(Soa, KeepsWhatAListMayHaveLeftOut) {
  EXPECT_EQ(through_columns(Charged{{1, 2, 3}, 4, 5, 77}).id, 77);
  EXPECT_EQ(through_columns(Numbered(1, 2, 77)).id(), 77);
  EXPECT_EQ(through_columns<aligned::best_aligned<Numbered>>(Numbered(1, 2, 77)).id(), 77);
  Either either{};
  either.wide = 0.1;
  EXPECT_EQ(through_columns(either).wide, 0.1);
  EXPECT_THROW(aligned::soa_view<Charged>().column(&Charged::id), std::invalid_argument);
}

static_assert(aligned::soa_view<Gappy>::storage_bytes(256) == 256 * 15,
              "padding that is known takes no room");

TEST_F(BodySoa, TheFirstRowsKeepTheirColumns) {
  fill_and_read_back();
  EXPECT_EQ(view.first(10).size(), 10U);
  EXPECT_EQ(view.first(10)[9].mass, -9);
  EXPECT_EQ(aligned::soa_view<const Body>(view.first(10)).load(9), view.load(9));
  EXPECT_EQ(aligned::soa_view<const Body>(view.storage(), 10)[9].position[2], 9.5F);
  EXPECT_THROW(view.first(size + 1), std::invalid_argument);
  EXPECT_THROW(aligned::soa_view<Body>(view.storage(), 513), std::invalid_argument);
}

TEST_F(BodySoa, RowsSwapAndAreSearchedThroughCopies) {
  fill_and_read_back();
  const Body first = view[0];
  Body lightest = view[0];
  if (view[7].mass < lightest.mass) lightest = view[7];
  swap(view[0], view[7]);
  EXPECT_EQ(view.load(0), lightest);
  EXPECT_EQ(view.load(7), first);
  view[1] = view[2] = first;
  EXPECT_EQ(view.load(1), first);
  auto row = view[3];
  row.mass = 5;
  EXPECT_EQ(view.load(3).mass, 5);
}

TEST(Soa, SplitsTheArrayOfAnUnlistedStruct) {
  alignas(16) unsigned char storage[256 * 16] = {};
  EXPECT_EQ(&aligned::soa_view<Holder<float[3]>>(storage, 9)[2].x[1],
            reinterpret_cast<float*>(storage) + 514);
}

}  // namespace
