#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/results/diff.hpp"

namespace coalesce {

// Cells spelled for people. The first of each row names a kernel.
struct Table {
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows;
  std::size_t left_out = 0;  // rows
  std::string caption;
};

struct KernelColumn {
  const char* heading;
  const char* meaning;
  std::string (*text)(const KernelResult&);
  std::optional<double> (*value)(const KernelResult&);  // to sort by
};

// Those that this run has figures for, without the kernel's name.
std::vector<KernelColumn> kernel_columns(const RunResult& run);

// Of a long table, the kernels at the end that take next to no time are not.
std::size_t rows_worth_showing(const RunResult& run, std::size_t most);

// Each has at most `top` rows.
Table kernel_table(const RunResult& run, std::size_t top);
Table spread_table(const RunResult& run, std::size_t top);  // no rows unless the run was merged
Table diff_table(const RunDiff& diff, std::size_t top);     // unchanged kernels are cut first

}  // namespace coalesce
