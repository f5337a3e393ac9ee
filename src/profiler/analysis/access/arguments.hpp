#pragma once

#include <map>

#include "analysis/access/evidence.hpp"

namespace coalesce {

// A kernel's argument, or a field of one.
struct Argument {
  std::size_t parameter = 0;
  std::uint64_t offset = 0, size = 0;

  std::uint64_t value_in(const Launch& launch) const;
};

// By name.
std::map<std::string, Argument, std::less<>> arguments_of(const Evidence& evidence,
                                                          const SourceLocation& line_of_kernel);

// A step's number, or a length that grows from launch to launch, has too many values for an instance each.
bool has_few_values(const Kernel& kernel, const Argument& argument);

}  // namespace coalesce
