#pragma once

#include <array>
#include <cstddef>

namespace coalesce {

// Whether a table has one row for each enumerator, up to the last.
template <class Table, class Enum>
constexpr bool has_row_for_each(const Table& table, Enum last) {
  return table.size() == static_cast<std::size_t>(last) + 1;
}

enum class MemorySpace { global, shared, local };
inline constexpr std::array all_spaces{MemorySpace::global, MemorySpace::shared, MemorySpace::local};
inline constexpr std::array space_names{"global", "shared", "local"};
static_assert(has_row_for_each(all_spaces, MemorySpace::local) &&
              has_row_for_each(space_names, MemorySpace::local));

enum class AccessKind { load, store, atomic };
inline constexpr std::array all_kinds{AccessKind::load, AccessKind::store, AccessKind::atomic};
inline constexpr std::array access_kind_names{"load", "store", "atomic"};
static_assert(has_row_for_each(all_kinds, AccessKind::atomic) &&
              has_row_for_each(access_kind_names, AccessKind::atomic));

// How an instruction reaches memory. Bulk copies bypass the lanes, so they have no efficiency. In a matrix
// access (ldmatrix, stmatrix), each of the first 8, 16 or 32 lanes names a row of 16 bytes.
enum class AccessPath { plain, async_copy, bulk_copy, matrix };

// One value for each enumerator of Key.
template <class Key, class T, std::size_t Count>
struct EnumArray : std::array<T, Count> {
  T& operator[](Key key) { return this->at(static_cast<std::size_t>(key)); }
  const T& operator[](Key key) const { return this->at(static_cast<std::size_t>(key)); }
};

template <class T>
using BySpace = EnumArray<MemorySpace, T, all_spaces.size()>;
template <class T>
using ByKind = EnumArray<AccessKind, T, all_kinds.size()>;

}  // namespace coalesce
