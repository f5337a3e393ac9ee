#pragma once

#include "analysis/access/access_group.hpp"
#include "analysis/results/results.hpp"

namespace coalesce {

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
bool moves_all_fields(const Types& types, const AccessGroup& group, const Subobject& object);

StructUse element_of(const Types& types, const AccessGroup& group);

// Those that move whole in more pieces than their size needs, the outermost first.
std::vector<StructUse> structs_worth_widening(const Types& types, const AccessGroup& group);

// `object` lies within a struct called `outer_name`; `used` are offsets within `object`.
StructInfo describe_struct(const Types& types, const Subobject& object, const std::string& outer_name,
                           const std::vector<Span>& used);

}  // namespace coalesce
