#include "analysis/access/structs.hpp"

#include <algorithm>
#include <set>

namespace coalesce {
namespace {

// Without debug information, a step this long is a row, not a struct.
constexpr std::uint64_t largest_unseen_struct = 2048;

std::vector<Span> spans_within(const AccessGroup& group, std::uint64_t offset, std::uint64_t size) {
  std::vector<Span> inside;
  for (const Span& span : group.spans) {
    if (span.offset >= offset && span.offset + span.width <= offset + size)
      inside.push_back({span.offset - offset, span.width});
  }
  return inside;
}

// With no type to ask, a hole counts as padding if alignment would have made it.
bool fills_element(const AccessGroup& group) {
  std::uint64_t end = 0;
  std::uint64_t widest = 0;
  for (const Span& span : group.spans) {
    if (span.offset >= end + span.width) return false;
    end = std::max(end, span.offset + span.width);
    widest = std::max(widest, span.width);
  }
  return end + widest > group.element_bytes;
}

}  // namespace

bool is_struct(const Types& types, const AccessGroup& group) {
  if (group.element_type) return types[group.element_type->type].kind == TypeKind::structure;
  if (group.element_bytes > largest_unseen_struct) return false;
  if (group.pointee.kind == Pointee::Kind::structure) return true;
  // Of an unknown type, only straight-line code that fills each element looks like a struct.
  return group.pointee.kind == Pointee::Kind::unknown && !group.loops_over_element &&
         group.spans.size() > 1 && group.element_bytes <= largest_moved_struct && fills_element(group);
}

bool moves_all_fields(const Types& types, const AccessGroup& group, const Subobject& object) {
  return std::ranges::all_of(leaves_of(types, object.type), [&](const Subobject& leaf) {
    return group.covers({object.offset + leaf.offset, types[leaf.type].size});
  });
}

StructUse element_of(const Types& types, const AccessGroup& group) {
  StructUse use{.object = group.element_type,
                .size = group.element_bytes,
                .best_alignment = common::best_alignment(group.element_bytes, group.widest_access),
                .pieces = group.spans};
  if (use.object) {
    use.name = types[use.object->type].name;
    use.is_whole = moves_all_fields(types, group, {use.object->type, 0, ""});
  } else {
    if (group.pointee.kind == Pointee::Kind::structure) use.name = group.pointee.name;
    use.is_whole = fills_element(group);
    use.is_aligned = group.widest_seen >= use.best_alignment;
  }
  return use;
}

std::vector<StructUse> structs_worth_widening(const Types& types, const AccessGroup& group) {
  // An atomic cannot be widened.
  if (group.kind == AccessKind::atomic) return {};
  std::vector<StructUse> found;
  if (!group.element_type && group.element_bytes <= largest_moved_struct)
    found.push_back(element_of(types, group));
  std::set<TypeId> tried;
  for (std::size_t i = 0; group.element_type && i < group.spans.size(); ++i) {
    for (Subobject object : objects_at(types, group.element_type->type, group.spans[i].offset)) {
      const Type& type = types[object.type];
      if (type.kind != TypeKind::structure || type.size > largest_moved_struct ||
          !tried.insert(object.type).second)
        continue;
      object.path = group.element_type->path + object.path;
      // An anonymous struct, or a template's base, can be aligned only through the type that the program
      // names.
      const bool is_hidden = type.name.empty() || type.name.ends_with('>');
      if (is_hidden && !found.empty() && found.back().size == type.size &&
          found.back().object->path == object.path)
        continue;
      const std::uint64_t best = common::best_alignment(type.size, group.widest_access);
      found.push_back({object, type.name, type.size, best, spans_within(group, object.offset, type.size),
                       moves_all_fields(types, group, object), type.alignment >= best});
    }
  }
  std::erase_if(found, [](const StructUse& use) {
    return !use.is_whole || use.pieces.size() <= use.size / use.best_alignment;
  });
  return found;
}

bool is_struct_pointee(const AccessGroup& group) {
  return group.pointee.kind == Pointee::Kind::structure && group.element_bytes <= largest_moved_struct;
}

bool walks_array_member(const Types& types, const AccessGroup& group) {
  if (group.element_bytes <= largest_moved_struct || group.spans.size() < warp_size) return false;
  if (!group.element_type) return group.loops_over_element || group.element_bytes > largest_unseen_struct;
  const auto chain = objects_at(types, group.element_type->type, group.spans[group.spans.size() / 2].offset);
  const bool holds_scalars = chain.size() > 1 && types[chain[chain.size() - 2].type].kind == TypeKind::array;
  return holds_scalars && std::ranges::any_of(chain, [&](const Subobject& object) {
           return types[object.type].kind == TypeKind::array &&
                  types[object.type].size > largest_moved_struct;
         });
}

std::set<std::string> structs_in(const Types& types, const AccessGroup& group) {
  std::set<std::string> names;
  if (group.pointee.kind == Pointee::Kind::structure) names.insert(group.pointee.name);
  for (std::size_t i = 0; group.element_type && i < group.spans.size(); ++i) {
    for (const Subobject& object : objects_at(types, group.element_type->type, group.spans[i].offset)) {
      if (types[object.type].kind == TypeKind::structure) names.insert(types[object.type].name);
    }
  }
  return names;
}

std::optional<TypeId> find_struct(const Types& types, TypeId outer, const std::string& name,
                                  std::uint64_t size) {
  const Type& type = types[outer];
  if (type.kind == TypeKind::structure && type.name == name && type.size == size) return outer;
  if (type.kind == TypeKind::array && type.element) return find_struct(types, *type.element, name, size);
  for (const Field& field : type.fields) {
    if (const auto found = find_struct(types, field.type, name, size)) return found;
  }
  return std::nullopt;
}

std::vector<std::string> field_names(const Types& types, TypeId type) {
  std::vector<std::string> names;
  std::uint64_t end = 0;
  for (const Field& field : types[type].fields) {
    if (field.name.empty() && types[field.type].fields.empty()) continue;
    const std::vector<std::string> own =
        field.name.empty() ? field_names(types, field.type) : std::vector{field.name};
    if (own.empty() || field.offset < end) return {};
    names.insert(names.end(), own.begin(), own.end());
    end = field.offset + types[field.type].size;
  }
  return names;
}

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
