#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "collect/addresses/access_table.hpp"
#include "collect/policy/wait_detector.hpp"
#include "recording/access_profile.hpp"

namespace coalesce {

// Chooses the warps whose addresses to keep.
table::Plan plan_table(const Launch& launch, std::span<const table::Range> saved);

// In the order of their addresses, which become offsets from `function_start`.
BySpace<std::vector<Instruction>> read_table(const table::Table& table, std::uint64_t function_start);

Footprint footprint_of(const table::Counts& counts);

// Compares each copy of a running kernel's counts with the one before.
class ActivityReader {
 public:
  explicit ActivityReader(std::function<bool(std::uint64_t)> is_device_memory)
      : is_device_memory_(std::move(is_device_memory)) {}

  KernelActivity since_last(const table::Counts& counts);

 private:
  struct Seen {
    std::uint64_t requests = 0;
    bool reads_host_memory = false;
  };

  std::function<bool(std::uint64_t)> is_device_memory_;
  std::map<std::uint64_t, Seen> instructions_;
  std::uint64_t sum_of_sketches_ = 0;
};

}  // namespace coalesce
