#pragma once

#include <set>

#include "analysis/access/access_group.hpp"
#include "analysis/results/results.hpp"

namespace coalesce {

// A larger struct does not fit in registers, so it is not moved whole.
constexpr std::uint64_t largest_moved_struct = 256;

// A struct within a group's element, or the element itself, and how the group moves it.
struct StructUse {
  std::optional<Subobject> object;  // with -g; its path starts at the pointee
  std::string name;                 // empty if unknown
  std::uint64_t size = 0;
  std::uint64_t best_alignment = 0;
  std::vector<Span> pieces;
  bool is_whole = true;     // every field moves
  bool is_aligned = false;  // as far as its size allows
};

bool is_struct(const Types& types, const AccessGroup& group);
bool is_struct_pointee(const AccessGroup& group);

// Whether the lanes work through a large array inside their structs, as through the rows of a matrix.
bool walks_array_member(const Types& types, const AccessGroup& group);

bool moves_all_fields(const Types& types, const AccessGroup& group, const Subobject& object);

StructUse element_of(const Types& types, const AccessGroup& group);

// Those that move whole in more pieces than their size needs, the outermost first.
std::vector<StructUse> structs_worth_widening(const Types& types, const AccessGroup& group);

// The names of those that the group reads or writes a part of.
std::set<std::string> structs_in(const Types& types, const AccessGroup& group);

// `outer` or one of its members, at any depth.
std::optional<TypeId> find_struct(const Types& types, TypeId outer, const std::string& name,
                                  std::uint64_t size);

// Inherited ones first; none if some overlap or have no name.
std::vector<std::string> field_names(const Types& types, TypeId type);

// `object` lies within a struct called `outer_name`; `used` are offsets within `object`.
StructInfo describe_struct(const Types& types, const Subobject& object, const std::string& outer_name,
                           const std::vector<Span>& used);

}  // namespace coalesce
