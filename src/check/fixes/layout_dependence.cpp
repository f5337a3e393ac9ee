#include "check/fixes/layout_dependence.hpp"

#include "check/fixes/struct_conditions.hpp"

namespace check {
namespace {

class LayoutDependence {
 public:
  LayoutDependence(const PointerGraph& pointers, const std::string& family,
                   const std::set<std::string>& nested, bool allows_holders)
      : pointers_(pointers), family_(family), nested_(nested), allows_holders_(allows_holders) {}

  std::string find() {
    for (const auto& [key, object] : pointers_.objects()) {
      if (is_ours(object.type) && !object.is_integer()) ours_.insert(&object);
    }
    for (const PointerUse& use : pointers_.uses) {
      if (use.kind == Kind::reserve && is_measured_by_our_size(use)) adopt(use.value, use, "");
      if (use.kind == Kind::cast && is_ours(use.type)) adopt(use.value, use, "casts other memory to it");
    }
    for (const PointerUse& use : pointers_.uses) {
      if (use.kind == Kind::access && is_ours(use.type)) adopt(use.value, use, "finds it in other memory");
    }
    for (std::size_t before = 0; std::exchange(before, ours_.size()) != ours_.size();) {
      for (const PointerUse& use : pointers_.uses) {
        if (use.kind != Kind::copy || (!points_to_ours(use.value) && !points_to_ours(use.other))) continue;
        for (const Node side : {use.value, use.other}) adopt(side, use, "hands its raw bytes to " + use.what);
      }
    }
    if (!obstacle_.text().empty()) return obstacle_.text();
    for (const PointerUse& use : pointers_.uses) {
      if (pointers_.happens(use.only_if)) read_pointer(use);
    }
    if (!obstacle_.text().empty()) return obstacle_.text();
    for (const PointerUse& use : pointers_.uses) {
      if (pointers_.happens(use.only_if)) read_size(use);
    }
    return obstacle_.text();
  }

 private:
  using Kind = PointerUse::Kind;

  bool is_ours(const ObjectType* type) const { return type->holds.contains(family_); }
  bool any(Node node, llvm::function_ref<bool(const MemoryObject&)> holds) const {
    return llvm::any_of(pointers_[node], [&](const auto& value) { return holds(*value.first); });
  }
  bool points_to_ours(Node node) const {
    return any(node, [&](const MemoryObject& object) { return ours_.contains(&object); });
  }

  bool is_our_size(const MemoryObject& object) const {
    return object.kind == MemoryObject::Kind::size && is_ours(object.type);
  }
  bool is_measured_by_our_size(const PointerUse& use) const {
    return any(use.other, std::bind_front(&LayoutDependence::is_our_size, this));
  }

  void adopt(Node node, const PointerUse& use, const std::string& otherwise) {
    for (const auto& [object, step] : pointers_[node]) {
      const bool is_fresh = object->kind == MemoryObject::Kind::allocation && object->type->name == "void";
      if (is_fresh) ours_.insert(object);
      if (!object->is_integer() && !ours_.contains(object)) obstacle_.note(use.place, otherwise);
    }
  }

  void read_pointer(const PointerUse& use) {
    const bool is_typed = use.kind == Kind::cast || use.kind == Kind::access || use.kind == Kind::step;
    if (is_typed && !allows_holders_ && is_ours(use.type) && use.type->name != family_ &&
        !use.type->name.starts_with("std::array<"))
      obstacle_.note(use.place, "has it within '" + use.type->name + "', whose layout would change");
    if ((is_typed || use.kind == Kind::escape) && !is_ours(use.type) && points_to_ours(use.value))
      obstacle_.note(use.place, is_typed ? "uses its memory as '" + use.type->name + "'" : use.what);
    const auto is_a_field = [&](const MemoryObject& object) {
      if (!nested_.contains(object.scalar_field_of)) return false;
      // A pointer field goes to cudaMalloc as a void**, which reaches no other field.
      const bool is_same =
          object.type == use.type || (object.type->name.ends_with('*') && use.type->name.ends_with('*'));
      return use.kind != Kind::cast || !is_same;
    };
    const bool stays_within = use.kind == Kind::access || use.kind == Kind::count || use.one_object;
    if (!stays_within &&
        (any(use.value, is_a_field) || (use.kind == Kind::copy && any(use.other, is_a_field))))
      obstacle_.note(use.place, "may step from one field to another");
  }

  void read_size(const PointerUse& use) {
    const auto is_size = std::bind_front(&LayoutDependence::is_our_size, this);
    const auto is_other_memory = [&](const MemoryObject& object) {
      return !object.is_integer() && !ours_.contains(&object);
    };
    if (use.kind == Kind::count && any(use.value, is_size))
      obstacle_.note(use.place, "computes with its size, which would change");
    if (use.kind == Kind::span && is_measured_by_our_size(use) && any(use.value, is_other_memory))
      obstacle_.note(use.place, "measures other memory by its size, which would change");
    if (use.kind == Kind::span && points_to_ours(use.value) && any(use.other, std::not_fn(is_size)))
      obstacle_.note(use.place, "gives its size as a number");
  }

  const PointerGraph& pointers_;
  const std::string& family_;
  const std::set<std::string>& nested_;
  const bool allows_holders_;
  std::set<const MemoryObject*> ours_;
  FirstObstacle obstacle_;
};

}  // namespace

std::string layout_dependence(const PointerGraph& pointers, const std::string& family,
                              const std::set<std::string>& nested, bool allows_holders) {
  return LayoutDependence(pointers, family, nested, allows_holders).find();
}

}  // namespace check
