#pragma once

#include <optional>
#include <string>

#include "analysis/access/type_layout.hpp"
#include "recording/demangle.hpp"
#include "recording/recording.hpp"

namespace coalesce {

// What is known of the array that an instruction accesses.
struct Pointee {
  enum class Kind { unknown, scalar, structure };

  const PointerArgument* pointer = nullptr;  // null if no argument points into its allocation
  Kind kind = Kind::unknown;
  std::string name;
  std::uint64_t well_known_size = 0;  // of a type such as float4, which needs no -g
  std::optional<TypeId> type;         // with -g
};

// Finds the argument behind an address, and its type: from debug information, else from the signature.
class PointeeFinder {
 public:
  PointeeFinder(const Types& types, const Kernel& kernel, const Launch& launch);

  Pointee find(std::uint64_t address, AccessKind kind) const;

 private:
  Pointee describe(const PointerArgument& pointer) const;
  std::string parameter_text(const PointerArgument& pointer) const;

  const Types& types_;
  const Kernel& kernel_;
  const Launch& launch_;
  std::vector<std::string> parameters_;
};

}  // namespace coalesce
