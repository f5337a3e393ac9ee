#include "analysis/struct_info.hpp"

#include <algorithm>

namespace coalesce {

StructInfo describe_struct(const Types& types, const Subobject& object, const std::string& outer_name,
                           const std::vector<Span>& used) {
  const Type& type = types[object.type];
  StructInfo info{type.name, type.size, type.alignment, type.definition};
  if (!object.path.empty()) info.member_path = outer_name + object.path;
  std::uint64_t end = 0;
  for (const Subobject& leaf : leaves_of(types, object.type)) {
    const std::uint64_t size = types[leaf.type].size;
    if (leaf.offset > end) info.fields.push_back({"", end, leaf.offset - end, false});
    const bool is_used = std::ranges::any_of(used, [&](const Span& span) {
      return span.offset < leaf.offset + size && leaf.offset < span.offset + span.width;
    });
    info.fields.push_back({leaf.path.empty() ? "?" : leaf.path.substr(leaf.path[0] == '.' ? 1 : 0),
                           leaf.offset, size, is_used});
    end = std::max(end, leaf.offset + size);
  }
  if (end < type.size) info.fields.push_back({"", end, type.size - end, false});
  return info;
}

}  // namespace coalesce
