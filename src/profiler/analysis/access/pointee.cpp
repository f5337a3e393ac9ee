#include "analysis/access/pointee.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace coalesce {
namespace {

bool is_scalar_name(std::string_view name) {
  constexpr std::array<std::string_view, 16> scalars{
      "bool",  "char",   "short",    "int",     "long",   "long long",     "long double", "__int128",
      "float", "double", "_Float16", "wchar_t", "__half", "__nv_bfloat16", "c10::Half",   "c10::BFloat16"};
  for (const std::string_view sign : {"unsigned ", "signed "}) {
    if (name.starts_with(sign)) name.remove_prefix(sign.size());
  }
  return name.ends_with('*') || std::ranges::count(scalars, name) > 0;
}

// 0 unless it is one of CUDA's vectors, or a library's complex number.
std::uint64_t well_known_size(std::string_view name) {
  if (name.ends_with("::complex<float>")) return 8;
  if (name.ends_with("::complex<double>")) return 16;
  constexpr std::array<std::pair<std::string_view, std::uint64_t>, 7> components{
      {{"char", 1}, {"short", 2}, {"int", 4}, {"long", 8}, {"longlong", 8}, {"float", 4}, {"double", 8}}};
  if (name.starts_with('u')) name.remove_prefix(1);
  if (name.empty() || name.back() < '1' || name.back() > '4') return 0;
  for (const auto& [component, size] : components) {
    if (name.substr(0, name.size() - 1) == component)
      return size * static_cast<std::uint64_t>(name.back() - '0');
  }
  return 0;
}

std::uint64_t scalar_size(std::string_view name) {
  if (name.starts_with("unsigned ")) name.remove_prefix(name.find(' ') + 1);
  if (name.find("::complex<") != std::string_view::npos) return well_known_size(name) / 2;
  if (well_known_size(name) > 0) name.remove_suffix(1);
  return well_known_size(std::string(name) + "1");
}

// A struct that ends in an array of one or no elements is the header of a longer array.
const Field* open_array_in(const Types& types, const Type& type) {
  if (type.fields.empty()) return nullptr;
  const Type& last = types[type.fields.back().type];
  const bool is_open = last.kind == TypeKind::array && last.element && last.size <= types[*last.element].size;
  return is_open && (last.size == 0 || types[*last.element].kind == TypeKind::structure) ? &type.fields.back()
                                                                                         : nullptr;
}

void strip_qualifiers(std::string& text) {
  for (const std::string_view word : {" restrict", " const", " volatile", " const"}) {
    if (text.ends_with(word)) text.resize(text.size() - word.size());
  }
}

}  // namespace

std::uint64_t size_of_named(std::string_view name) {
  if (name == "unsigned") return 4;
  for (const std::string_view prefix : {"unsigned ", "signed ", "std::", "__nv_", "__"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  if (name.starts_with("uint")) name.remove_prefix(1);
  constexpr std::array<std::pair<std::string_view, std::uint64_t>, 17> scalars{{{"bool", 1},
                                                                                {"char", 1},
                                                                                {"int8_t", 1},
                                                                                {"short", 2},
                                                                                {"int16_t", 2},
                                                                                {"half", 2},
                                                                                {"bfloat16", 2},
                                                                                {"int", 4},
                                                                                {"int32_t", 4},
                                                                                {"float", 4},
                                                                                {"half2", 4},
                                                                                {"bfloat162", 4},
                                                                                {"long", 8},
                                                                                {"long long", 8},
                                                                                {"int64_t", 8},
                                                                                {"size_t", 8},
                                                                                {"double", 8}}};
  const auto* scalar = std::ranges::find(scalars, name, &std::pair<std::string_view, std::uint64_t>::first);
  return scalar != scalars.end() ? scalar->second : well_known_size(name);
}

PointeeFinder::PointeeFinder(const Recording& recording, const Kernel& kernel, const Launch& launch)
    : recording_(recording),
      types_(recording.types),
      kernel_(kernel),
      launch_(launch),
      parameters_(split_signature(demangle(kernel.symbol)).parameters),
      stored_pointers_(stored_pointers(types_, kernel, launch)) {}

std::string PointeeFinder::parameter_text(const PointerArgument& pointer) const {
  return pointer.offset == 0 && pointer.parameter < parameters_.size() ? parameters_[pointer.parameter] : "";
}

void PointeeFinder::set_type(Pointee& pointee, TypeId type, std::uint64_t address) const {
  const Field* items = open_array_in(types_, types_[type]);
  if (items != nullptr && address >= pointee.start + items->offset) {
    type = items->type;
    pointee.start += items->offset;
  }
  // A pointer to rows is a pointer to what the rows hold.
  while (types_[type].kind == TypeKind::array && types_[type].element) type = *types_[type].element;
  const Type& element = types_[type];
  const bool is_struct = element.kind == TypeKind::structure && !is_scalar_name(element.name);
  pointee.type = type;
  pointee.name = element.name;
  pointee.kind = is_struct && element.size > 0 ? Pointee::Kind::structure : Pointee::Kind::scalar;
  if (!is_struct) pointee.scalar_bytes = element.size;
}

Pointee PointeeFinder::describe(const PointerArgument& pointer, std::uint64_t address) const {
  Pointee pointee{.pointer = &pointer, .start = pointer.address, .is_managed = pointer.is_managed};
  if (pointer.parameter < kernel_.parameters.size()) {
    const Type& member =
        types_[objects_at(types_, kernel_.parameters[pointer.parameter], pointer.offset).back().type];
    if (member.kind == TypeKind::pointer && member.element && types_[*member.element].size > 0) {
      set_type(pointee, *member.element, address);
      return pointee;
    }
  }
  std::string text = parameter_text(pointer);
  strip_qualifiers(text);
  if (!text.ends_with('*')) return pointee;
  text.pop_back();
  strip_qualifiers(text);
  if (text == "void") return pointee;
  if (constexpr std::string_view hidden = "(anonymous namespace)::"; text.starts_with(hidden))
    text.erase(0, hidden.size());
  pointee.name = text;
  pointee.well_known_size = well_known_size(text);
  pointee.scalar_bytes = scalar_size(text);
  pointee.kind = is_scalar_name(text) ? Pointee::Kind::scalar : Pointee::Kind::structure;
  return pointee;
}

const PointerArgument* PointeeFinder::argument_at(std::uint64_t address, AccessKind kind) const {
  // The nearest pointer at or below the address. Between equal ones, loads take the const one.
  const auto rank = [&](const PointerArgument& pointer) {
    const bool is_const = parameter_text(pointer).find(" const*") != std::string::npos;
    const bool is_below = pointer.address <= address;
    return std::tuple(!is_below, is_below ? address - pointer.address : pointer.address - address,
                      is_const != (kind == AccessKind::load));
  };
  const PointerArgument* best = nullptr;
  for (const PointerArgument& pointer : launch_.pointers) {
    if (address - pointer.allocation_base >= pointer.allocation_bytes) continue;
    if (best == nullptr || rank(pointer) < rank(*best)) best = &pointer;
  }
  return best;
}

Pointee PointeeFinder::find(const Instruction& instruction) const {
  const std::uint64_t address = first_address(instruction.requests.front());
  const PointerArgument* argument = argument_at(address, instruction.kind);
  for (const ModuleVariable& variable : launch_.variables) {
    // An argument may point into the variable, and is then the name that the kernel knows it by.
    const auto holds = [&](std::uint64_t place) { return place - variable.address < variable.bytes; };
    if (!holds(address) || (argument != nullptr && holds(argument->address))) continue;
    Pointee pointee{
        .start = variable.address, .variable = name_of(variable), .is_managed = variable.is_managed};
    if (variable.type) set_type(pointee, *variable.type, address);
    return pointee;
  }
  if (argument != nullptr) return describe(*argument, address);
  const StoredPointer* stored = pointer_behind(recording_, instruction, stored_pointers_);
  if (stored == nullptr) return {};
  Pointee pointee{.start = instruction.allocation.value().base, .variable = stored->name};
  set_type(pointee, stored->element, address);
  return pointee;
}

}  // namespace coalesce
