#pragma once

#include "check/ast/unit_views.hpp"

namespace check {

// By source file, place in the list of units, view and the record's key.
using Sizes = std::map<std::tuple<std::string, std::size_t, View, std::string>, std::uint64_t>;

// Of every record in every view of every file.
Sizes measure_sizes(const std::vector<Unit>& units, Settings settings);

// Describes the first record whose size differs; empty if none does.
std::string changed_size(const Sizes& before, const Sizes& after);

}  // namespace check
