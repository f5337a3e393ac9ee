#pragma once

#include "check/driver/check_unit.hpp"

namespace check {

// By source file, place in the list of units, view and the record's key.
using Sizes = std::map<std::tuple<std::string, std::size_t, View, std::string>, std::uint64_t>;

// Describes the first record whose size differs; empty if none does.
std::string changed_size(const Sizes& before, const Sizes& after);

struct ProjectResult {
  Outcome outcome;
  Repairs repairs;
  std::vector<std::string> log;  // for each file, the views that were parsed
  Sizes sizes;                   // in the files of which every view was consulted
};

const Rules& all_rules();

// Checks the files in parallel. The result does not depend on the number of jobs.
ProjectResult check_project(const std::vector<Unit>& units, const Settings& settings,
                            const Rules& rules = all_rules());

}  // namespace check
