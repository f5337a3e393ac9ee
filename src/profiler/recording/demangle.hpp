#pragma once

#include <string>
#include <vector>

namespace coalesce {

// The symbol itself if it is not a C++ name.
std::string demangle(const std::string& symbol);

// The parts of "void ns::copy<float, 4>(float const*, int)".
struct Signature {
  std::string scope;                    // "ns::"
  std::string function;                 // "copy"
  std::string template_arguments;       // "<float, 4>"
  std::vector<std::string> parameters;  // "float const*", "int"
};

Signature split_signature(const std::string& demangled);

}  // namespace coalesce
