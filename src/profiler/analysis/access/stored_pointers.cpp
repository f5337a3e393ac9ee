#include "analysis/access/stored_pointers.hpp"

#include <algorithm>
#include <set>

#include "analysis/access/lane_pattern.hpp"
#include "analysis/source/function_text.hpp"
#include "recording/collections.hpp"
#include "recording/demangle.hpp"

namespace coalesce {
namespace {

class PointerSearch {
 public:
  explicit PointerSearch(const Types& types) : types_(types) {}

  void add(TypeId id, const std::string& name, bool is_in_memory) {
    const Type& type = types_[id];
    if (type.kind == TypeKind::structure && !searched_.emplace(id, is_in_memory).second) return;
    for (const Field& field : type.fields) add(field.type, field.name, is_in_memory);
    if (!type.element || types_[*type.element].size == 0) return;
    const bool is_pointer = type.kind == TypeKind::pointer;
    if (is_pointer && is_in_memory) add_unique(found, {name, *type.element});
    if (is_pointer && !searched_.emplace(id, is_in_memory).second) return;
    add(*type.element, name, is_in_memory || is_pointer);
  }

  std::vector<StoredPointer> found;

 private:
  const Types& types_;
  std::set<std::pair<TypeId, bool>> searched_;
};

// An array that fills its allocation starts where that does.
bool fits(const Types& types, TypeId element, const Instruction& instruction) {
  const std::uint64_t size = types[element].size;
  const std::uint64_t step = common_step(instruction, false);
  if (instruction.allocation.value().bytes % size != 0) return false;
  return types[element].kind == TypeKind::structure ? step % size == 0 && instruction.width <= size
                                                    : instruction.width == size;
}

}  // namespace

std::string name_of(const ModuleVariable& variable) {
  const std::string name = demangle(variable.symbol);
  return name.substr(name.rfind(':') + 1);
}

std::vector<StoredPointer> stored_pointers(const Types& types, const Kernel& kernel, const Launch& launch) {
  PointerSearch search(types);
  for (const TypeId parameter : kernel.parameters) search.add(parameter, "", false);
  for (const ModuleVariable& variable : launch.variables) {
    if (variable.type) search.add(*variable.type, name_of(variable), true);
  }
  return std::move(search.found);
}

const StoredPointer* pointer_behind(const Recording& recording, const Instruction& instruction,
                                    const std::vector<StoredPointer>& pointers) {
  if (!instruction.allocation || pointers.empty()) return nullptr;
  std::set<std::string_view> names;
  for (const SourceLocation& frame : instruction.source) {
    const FunctionText function(recording.source_lines, frame);
    names.merge(function.names_behind(function.last_line()));
  }
  const StoredPointer* best = nullptr;
  std::set<TypeId> elements, exact_elements;
  for (const StoredPointer& pointer : pointers) {
    if (!fits(recording.types, pointer.element, instruction)) continue;
    const bool is_exact = recording.types[pointer.element].size == common_step(instruction, false);
    if (names.empty() || pointer.name.empty() ? !is_exact : !names.contains(pointer.name)) continue;
    if (is_exact || exact_elements.empty()) best = &pointer;
    (is_exact ? exact_elements : elements).insert(pointer.element);
  }
  return (exact_elements.empty() ? elements : exact_elements).size() == 1 ? best : nullptr;
}

}  // namespace coalesce
