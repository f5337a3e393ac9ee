#include "binary/dwarf_types.hpp"

#include <dwarf.h>

#include <algorithm>
#include <filesystem>

namespace coalesce {
namespace {

constexpr int deepest_nesting = 64;
constexpr int most_pointer_levels = 3;  // as in scene->meshes[i].points

bool is_struct_tag(int tag) {
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

// Through typedefs and qualifiers; an unnamed struct takes the innermost typedef's name.
std::optional<Dwarf_Die> underlying(Dwarf_Die die, std::string* alias = nullptr) {
  for (int step = 0; step < deepest_nesting; ++step) {
    const int tag = dwarf_tag(&die);
    if (tag != DW_TAG_typedef && tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
        tag != DW_TAG_restrict_type)
      return die;
    if (tag == DW_TAG_typedef && alias != nullptr) *alias = name_of(die);
    const auto next = referenced(die, DW_AT_type);
    if (!next) break;
    die = *next;
  }
  return std::nullopt;
}

bool is_data_member(Dwarf_Die& die) {
  const int tag = dwarf_tag(&die);
  return (tag == DW_TAG_member || tag == DW_TAG_inheritance) && dwarf_hasattr(&die, DW_AT_declaration) == 0;
}

}  // namespace

std::optional<Dwarf_Die> referenced(Dwarf_Die& die, unsigned attribute) {
  Dwarf_Attribute value;
  Dwarf_Die target;
  if (dwarf_formref_die(dwarf_attr_integrate(&die, attribute, &value), &target) == nullptr)
    return std::nullopt;
  return target;
}

std::optional<std::uint64_t> number_of(Dwarf_Die& die, unsigned attribute) {
  Dwarf_Attribute value;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&die, attribute, &value), &number) != 0) return std::nullopt;
  return number;
}

std::string name_of(Dwarf_Die& die) {
  const char* name = dwarf_diename(&die);
  return name != nullptr ? name : "";
}

std::vector<Dwarf_Die> children_of(Dwarf_Die& die) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int status = dwarf_child(&die, &child); status == 0;
       status = dwarf_siblingof(&children.back(), &child)) {
    children.push_back(child);
  }
  return children;
}

std::string absolute_source_path(Dwarf_Die& die, const char* path) {
  Dwarf_Die unit;
  Dwarf_Attribute value;
  const char* folder =
      dwarf_formstring(dwarf_attr(dwarf_diecu(&die, &unit, nullptr, nullptr), DW_AT_comp_dir, &value));
  return (std::filesystem::path(folder != nullptr ? folder : "") / path).lexically_normal();
}

void TypeImporter::survey(Dwarf_Die& unit) {
  if (surveyed_units_.insert(unit.addr).second) survey_scope(unit, "");
}

void TypeImporter::survey_scope(Dwarf_Die& scope, const std::string& prefix) {
  constexpr std::size_t longest_prefix = 4096;
  for (Dwarf_Die& child : children_of(scope)) {
    const int tag = dwarf_tag(&child);
    if (tag != DW_TAG_namespace && !is_struct_tag(tag)) continue;
    const std::string name = name_of(child);
    if (is_struct_tag(tag)) {
      prefixes_[child.addr] = prefix;
      const bool is_library = prefix.starts_with("std::") || prefix.starts_with("thrust::") ||
                              prefix.starts_with("cub::") || prefix.starts_with("cuda::");
      if (!is_library) surveyed_structs_.push_back(child);
    }
    // Inline namespaces, such as Thrust's versioned one, are not part of the name that users write.
    const bool is_transparent = name.empty() || dwarf_hasattr(&child, DW_AT_export_symbols) != 0;
    if (prefix.size() < longest_prefix) survey_scope(child, is_transparent ? prefix : prefix + name + "::");
  }
}

TypeId TypeImporter::add(Type type) {
  // Every unit repeats the types of its headers.
  const auto twin = std::ranges::find_if(types_, [&](const Type& other) {
    return type.kind != TypeKind::pointer && other.kind == type.kind && other.name == type.name &&
           other.size == type.size && other.alignment == type.alignment && other.element == type.element &&
           other.definition == type.definition;
  });
  if (twin != types_.end()) return static_cast<TypeId>(twin - types_.begin());
  types_.push_back(std::move(type));
  return static_cast<TypeId>(types_.size() - 1);
}

TypeId TypeImporter::import_array(Dwarf_Die& die, TypeId element) {
  std::vector<Dwarf_Die> dimensions = children_of(die);
  for (auto dimension = dimensions.rbegin(); dimension != dimensions.rend(); ++dimension) {
    const auto last = number_of(*dimension, DW_AT_upper_bound);
    const std::uint64_t count = last ? *last + 1 : number_of(*dimension, DW_AT_count).value_or(0);
    element = add({TypeKind::array, types_[element].name + "[]", count * types_[element].size,
                   types_[element].alignment, element});
  }
  return element;
}

void TypeImporter::import_fields(Dwarf_Die& die, Type& type, int depth) {
  bool is_packed = false;
  for (Dwarf_Die& member : children_of(die)) {
    const auto declared = is_data_member(member) ? referenced(member, DW_AT_type) : std::nullopt;
    auto id = declared ? import(*declared, depth + 1) : std::nullopt;
    if (!id) continue;
    std::uint64_t offset = number_of(member, DW_AT_data_member_location).value_or(0);
    // A bit-field stands for the unit that holds it.
    if (const auto bit = number_of(member, DW_AT_data_bit_offset))
      offset = *bit / 8 / types_[*id].alignment * types_[*id].alignment;
    type.fields.push_back({name_of(member), offset, *id});
    type.alignment =
        std::max({type.alignment, types_[*id].alignment, number_of(member, DW_AT_alignment).value_or(1)});
    is_packed = is_packed || offset % types_[*id].alignment != 0;
  }
  if (is_packed || type.size % type.alignment != 0) type.alignment = 1;
}

std::optional<TypeId> TypeImporter::import(Dwarf_Die declared, int depth) {
  std::string alias;
  auto die = underlying(declared, &alias);
  if (!die || depth > deepest_nesting || dwarf_hasattr(&*die, DW_AT_declaration) != 0) return std::nullopt;
  if (const auto known = imported_.find(die->addr); known != imported_.end()) return known->second;
  const int tag = dwarf_tag(&*die);
  auto inner = referenced(*die, DW_AT_type);
  if (tag == DW_TAG_array_type) {
    const auto element = inner ? import(*inner, depth + 1) : std::nullopt;
    return element ? std::optional(import_array(*die, *element)) : std::nullopt;
  }
  const std::string own_name = name_of(*die);
  Type type{.name = own_name.empty() ? alias : prefixes_[die->addr] + own_name,
            .size = number_of(*die, DW_AT_byte_size).value_or(0)};
  if (is_struct_tag(tag)) {
    type.kind = TypeKind::structure;
    import_fields(*die, type, depth);
    int line = 0;
    if (const char* file = dwarf_decl_file(&*die); file != nullptr && dwarf_decl_line(&*die, &line) == 0) {
      type.definition = {absolute_source_path(*die, file), static_cast<std::uint32_t>(line)};
    }
  } else {
    if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type)
      type = {.kind = TypeKind::pointer, .size = sizeof(void*)};
    const bool is_complex = number_of(*die, DW_AT_encoding) == std::uint64_t{DW_ATE_complex_float};
    type.alignment = std::max<std::uint64_t>(type.size / (is_complex ? 2 : 1), 1);
  }
  type.alignment = std::max(type.alignment, number_of(*die, DW_AT_alignment).value_or(1));
  const TypeId id = add(std::move(type));
  if (types_[id].kind == TypeKind::pointer && inner) pointees_[id] = *inner;
  imported_[die->addr] = id;
  return id;
}

void TypeImporter::follow_pointers(TypeId id, int levels) {
  int& followed = followed_levels_[id];
  if (followed >= levels) return;
  followed = levels;
  if (const auto pointee = pointees_.find(id); pointee != pointees_.end()) {
    const auto element = import(pointee->second, 0);
    types_[id].element = element;
    if (element) follow_pointers(*element, levels - 1);
  }
  // Importing grows the table, so nothing here may hold a reference into it.
  if (types_[id].kind == TypeKind::array) follow_pointers(types_[id].element.value(), levels);
  for (const Field& field : std::vector(types_[id].fields)) follow_pointers(field.type, levels);
}

std::optional<TypeId> TypeImporter::import_parameter(Dwarf_Die parameter) {
  auto type = referenced(parameter, DW_AT_type);
  if (type) type = underlying(*type);
  // The stub takes by reference the structs that the kernel takes by value.
  if (type && dwarf_tag(&*type) == DW_TAG_reference_type) type = referenced(*type, DW_AT_type);
  return type ? import_with_pointees(*type) : std::nullopt;
}

std::optional<TypeId> TypeImporter::import_with_pointees(Dwarf_Die type) {
  const auto id = import(type, 0);
  if (id) follow_pointers(*id, most_pointer_levels);
  return id;
}

void TypeImporter::import_enclosing() {
  const auto is_imported_struct = [&](Dwarf_Die& member) {
    auto type = is_data_member(member) ? referenced(member, DW_AT_type) : std::nullopt;
    if (type) type = underlying(*type);
    if (type && dwarf_tag(&*type) == DW_TAG_array_type) type = referenced(*type, DW_AT_type);
    if (type) type = underlying(*type);
    return type && is_struct_tag(dwarf_tag(&*type)) && imported_.contains(type->addr);
  };
  // A struct is defined after those it holds, so one pass finds nested holders too.
  for (Dwarf_Die& candidate : surveyed_structs_) {
    std::vector<Dwarf_Die> members = children_of(candidate);
    if (std::ranges::any_of(members, is_imported_struct)) import(candidate, 0);
  }
  surveyed_structs_.clear();
}

}  // namespace coalesce
