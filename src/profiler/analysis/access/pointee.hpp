#pragma once

#include <optional>
#include <string>

#include "analysis/access/stored_pointers.hpp"
#include "recording/demangle.hpp"
#include "recording/recording.hpp"

namespace coalesce {

// What is known of the array that an instruction accesses.
struct Pointee {
  enum class Kind { unknown, scalar, structure };

  const PointerArgument* pointer = nullptr;  // null if no argument points into its allocation
  std::uint64_t start = 0;  // of the array, which may lie behind a container's header; 0 if unknown
  std::string variable;     // the `__device__` variable that it is, or the pointer in memory that leads to it
  bool is_managed = false;
  Kind kind = Kind::unknown;
  std::string name;
  std::uint64_t well_known_size = 0;  // of a type such as float4, which needs no -g
  std::uint64_t scalar_bytes = 0;     // of the pointee or its components, where the name tells
  std::optional<TypeId> type;         // with -g

  bool is_located() const { return start != 0; }
};

// Of a scalar, one of CUDA's vectors or a complex number, as the source spells it; 0 for any other name.
std::uint64_t size_of_named(std::string_view name);

// Finds the array behind an instruction's addresses, and its type: from debug information, else from the
// signature.
class PointeeFinder {
 public:
  PointeeFinder(const Recording& recording, const Kernel& kernel, const Launch& launch);

  // The instruction must have sample requests.
  Pointee find(const Instruction& instruction) const;

 private:
  const PointerArgument* argument_at(std::uint64_t address, AccessKind kind) const;
  Pointee describe(const PointerArgument& pointer, std::uint64_t address) const;
  void set_type(Pointee& pointee, TypeId type, std::uint64_t address) const;
  std::string parameter_text(const PointerArgument& pointer) const;

  const Recording& recording_;
  const Types& types_;
  const Kernel& kernel_;
  const Launch& launch_;
  std::vector<std::string> parameters_;
  std::vector<StoredPointer> stored_pointers_;
};

}  // namespace coalesce
