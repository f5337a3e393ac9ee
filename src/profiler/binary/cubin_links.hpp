#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "binary/cubin.hpp"

namespace coalesce {

// A place where the driver writes a function's address when it loads a cubin.
struct FunctionLink {
  std::string_view function;
  bool is_import = false;    // the driver's own, such as vprintf
  std::string_view section;  // that holds the place
  std::uint64_t offset = 0;
  std::size_t table = 0;   // the index of the section that lists it
  std::string_view entry;  // its bytes in that list
};

// All but those in debug information.
std::vector<FunctionLink> function_links(const Cubin& cubin);

// The `__device__`, `__constant__` and `__managed__` variables whose contents a program can change.
std::vector<std::string_view> changeable_variables(const Cubin& cubin);

}  // namespace coalesce
