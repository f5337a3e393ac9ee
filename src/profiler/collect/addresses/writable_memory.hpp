#pragma once

#include <vector>

#include "collect/addresses/scout_code.hpp"

namespace coalesce {

// Where a scout may write, because nobody could see the bytes before they are put back.
class WritableMemory {
 public:
  WritableMemory(const SampledLaunch& sample, const KernelCode& code, const ProgramMemory& memory);

  void add(const table::Range& range) { ranges_.push_back({range.base, range.bytes}); }
  void add_variables(CUmodule module, const std::vector<std::string_view>& names);

  // The driver keeps some device memory to itself: the device heap, and the barrier of a cooperative launch.
  // If `address` lies in such memory, this adds the stretch around it and returns true.
  bool add_drivers_memory_at(std::uint64_t address);

  bool has_all_arguments() const;

  void write_to(table::Orders& orders);

 private:
  const SampledLaunch& sample_;
  Onlookers onlookers_;
  std::vector<Allocation> ranges_;
};

}  // namespace coalesce
