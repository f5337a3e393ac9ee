#pragma once

#include <elfutils/libdwfl.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "binary/dwarf_types.hpp"
#include "recording/recording.hpp"

namespace coalesce {

// The host DWARF (-g) of an executable, library, archive or object. Without any, every answer is empty.
class HostDebugInfo {
 public:
  // Adds the types that it is asked for to `types`.
  HostDebugInfo(const std::filesystem::path& file, std::vector<Type>& types);

  // A kernel's parameter types, from the stub through which nvcc launches it. A lambda's stub is named
  // differently from its kernel, and is found only if one of the launch's return `addresses` lies in it.
  std::vector<TypeId> parameters_of(const std::string& symbol, const std::vector<std::uint64_t>& addresses);

  // Of the host's stand-in for a `__device__` variable. `name` has no namespace.
  std::optional<TypeId> type_of_variable(const std::string& name, std::uint64_t size,
                                         bool is_managed = false);

  // Whether the kernel's file was built with -g. For a lambda, whose stub may not be found, any file counts.
  bool describes(const std::string& symbol, const std::vector<std::uint64_t>& addresses);

  // The functions at an address, the innermost inlined one first.
  std::vector<CallSite> calls_at(std::uint64_t address);

 private:
  std::optional<Dwarf_Die> unit_at(std::uint64_t address) const;
  std::optional<Dwarf_Die> stub_at(const std::vector<std::uint64_t>& addresses) const;
  std::optional<Dwarf_Die> stub_named(const std::string& symbol);

  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_;
  std::vector<Dwarf*> parts_;  // one, or one for each member of an archive that has any; none if unreadable
  TypeImporter importer_;
  std::optional<std::map<std::string, Dwarf_Die>> stubs_;
  std::optional<std::multimap<std::string, Dwarf_Die>> variables_;
};

}  // namespace coalesce
