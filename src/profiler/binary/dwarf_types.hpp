#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "recording/types.hpp"

namespace coalesce {

// The entry that an attribute refers to, looking through abstract origins and specifications.
std::optional<Dwarf_Die> referenced(Dwarf_Die& die, unsigned attribute);
std::optional<std::uint64_t> number_of(Dwarf_Die& die, unsigned attribute);
std::string name_of(Dwarf_Die& die);
std::vector<Dwarf_Die> children_of(Dwarf_Die& die);

// DWARF gives source paths relative to where the compiler ran.
std::string absolute_source_path(Dwarf_Die& die, const char* path);

// Copies DWARF types into a recording's table. What a type holds by value always comes before it.
class TypeImporter {
 public:
  explicit TypeImporter(std::vector<Type>& types) : types_(types) {}

  // Learns the namespaces of a unit's structs. Call it before importing from that unit.
  void survey(Dwarf_Die& unit);

  // Also imports what the pointers inside it point to, a few levels deep.
  std::optional<TypeId> import_parameter(Dwarf_Die parameter);
  std::optional<TypeId> import_with_pointees(Dwarf_Die type);

  // Imports the surveyed structs that hold an imported one, since aligning that would change them.
  void import_enclosing();

 private:
  void survey_scope(Dwarf_Die& scope, const std::string& prefix);
  std::optional<TypeId> import(Dwarf_Die die, int depth);
  TypeId import_array(Dwarf_Die& die, TypeId element);
  void import_fields(Dwarf_Die& die, Type& type, int depth);
  void follow_pointers(TypeId id, int levels);
  TypeId add(Type type);

  std::vector<Type>& types_;
  std::map<const void*, TypeId> imported_;  // by the entry's address
  std::map<const void*, std::string> prefixes_;
  std::map<TypeId, Dwarf_Die> pointees_;
  std::map<TypeId, int> followed_levels_;
  std::vector<Dwarf_Die> surveyed_structs_;
  std::set<const void*> surveyed_units_;
};

}  // namespace coalesce
