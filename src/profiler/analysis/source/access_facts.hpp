#pragma once

#include "analysis/source/function_text.hpp"

namespace coalesce {

// What the source tells of an access: names, and answers of yes or no. What could not be read is empty.
struct AccessFacts {
  std::string array;
  std::string matrix;  // that a pointer to one row was taken from; else the same as `array`
  std::string index;   // only to tell whether two accesses have the same
  std::vector<NamedLine> thread_indices;
  std::optional<NamedLine> row_loop;
  bool has_loop = false;           // whose counter is in the index
  bool takes_field = false;        // of a struct
  bool picks_row = false;          // by the thread
  bool loops_along_row = false;    // and not just through the parts of one word
  bool is_carried = false;         // its loop needs what an earlier round did
  bool is_indirect = false;        // the index is loaded
  bool is_only_subscript = false;  // of that array on its line, for that kind of access
  bool splits_flat_index = false;  // into a quotient and a remainder, which are both in the index
  bool is_from_data = false;       // through any number of variables, or by a search
  bool is_from_own_data = false;   // and threadIdx has no other part in it
  bool is_random = false;          // a generator or a hash gives the index
};

// `parameter` is the kernel's that points to the data, or else `variable` may name it. Where a line leaves
// doubt about which of its subscripts is meant, at most the array is named.
AccessFacts read_access(const SourceLines& source, const Instruction& instruction,
                        std::optional<std::uint32_t> parameter, std::string_view variable);

// As in `for (int k = 0; k < 8; ++k)`: too few for a warp's lanes.
bool has_few_rounds(WordSpan loop_header);

// Whether this code writes an array, and also reads it at another index.
bool reads_what_others_write(WordSpan code);

// Whether a line calls an atomic function that is not a sum.
bool names_other_atomic(std::string_view line);

}  // namespace coalesce
