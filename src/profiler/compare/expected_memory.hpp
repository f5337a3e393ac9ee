#pragma once

#include "compare/known_edit.hpp"
#include "compare/run_memory.hpp"
#include "compare/variation.hpp"

namespace coalesce {

// What a program's kernels leave in memory, as its plain runs show it.
class ExpectedMemory {
 public:
  // `fresh_byte` filled every new allocation, unless those were cleared.
  ExpectedMemory(RunMemory first_run, std::optional<std::uint8_t> fresh_byte);

  void learn(const RunMemory& plain_run);

  bool is_empty() const { return first_.empty(); }
  bool varies() const { return varies_; }
  bool repeats() const { return repeats_; }  // closely enough for all of it to be compared
  // Whether threads that run in another order could round a sum differently.
  bool depends_on_thread_order() const;
  std::vector<ElementLayout> padded_layouts() const;  // of structs with padding or pointers

  // Fills in the parts of `comparison` that are about memory. Returns the largest change of a value that
  // rounding or the spread of plain runs had to excuse.
  double compare(const RunMemory& run, const KnownEdit& edit, Comparison& comparison) const;

 private:
  class Judge;
  using ColumnKey = std::tuple<std::size_t, std::uint32_t, std::string>;  // a process, a buffer and a name

  ColumnFilter lost_columns(std::size_t process, std::size_t sighting) const;

  RunMemory first_;
  std::optional<std::uint8_t> fresh_byte_;
  std::map<ColumnKey, Variation> variations_;
  std::set<std::pair<std::size_t, std::uint32_t>> unsteady_buffers_;  // some bit differs, if only in padding
  bool varies_ = false;
  bool repeats_ = true;
};

}  // namespace coalesce
