#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace common {

// How an edit moves the fields of a struct. It is empty for an edit that moves none.
struct LayoutChange {
  struct Field {
    std::uint64_t old_offset = 0, new_offset = 0, size = 0;
  };

  std::uint64_t old_size = 0, new_size = 0;
  std::vector<Field> fields;
};

// Buffers whose values an edit keeps in other places. The numbers of rows and elements are known only at run
// time, so the comparison works them out from the data.
struct BufferChange {
  enum class Kind { transposed, split };

  Kind kind = Kind::transposed;
  // Where the unedited program uses them: a kernel's name without scope or template arguments, and the index
  // of a parameter, from 0, that is or holds the pointer. One use of each buffer is enough.
  std::set<std::pair<std::string, unsigned>> arguments;
  std::string variable;  // or the name of a __device__ array
  std::uint64_t element_size = 0;
  // The offset and size of each field that is split off. Of n elements, its array starts at n * offset.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> fields;

  auto operator<=>(const BufferChange&) const = default;
};

// What an edit changes besides speed. The comparison of results allows these, and nothing else.
struct EditEffects {
  bool reorders_arithmetic = false;  // such as a floating-point sum
  // One launch becomes several of the same kernel, or the reverse, so they cannot be compared one by one.
  // Another grid, another signature, a new kernel and a new allocation need no mention.
  bool regroups_launches = false;
  std::set<BufferChange> buffer_changes;

  void add(const EditEffects& other) {
    reorders_arithmetic |= other.reorders_arithmetic;
    regroups_launches |= other.regroups_launches;
    buffer_changes.insert(other.buffer_changes.begin(), other.buffer_changes.end());
  }
};

}  // namespace common
