#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "recording/recording.hpp"

namespace coalesce {

// The host DWARF (-g) of an executable, library, archive or object. Without any, every answer is empty.
class HostDebugInfo {
 public:
  // Adds the types that it is asked for to `types`.
  HostDebugInfo(const std::filesystem::path& file, std::vector<Type>& types);
  ~HostDebugInfo();

  // A kernel's parameter types, from the stub through which nvcc launches it. A lambda's stub is named
  // differently from its kernel, and is found only if one of the launch's return `addresses` lies in it.
  std::vector<TypeId> parameters_of(const std::string& symbol, const std::vector<std::uint64_t>& addresses);

  // The functions at an address, the innermost inlined one first.
  std::vector<CallSite> calls_at(std::uint64_t address);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace coalesce
