#include "check/core/code_page.hpp"
#include "check/fixes/places.hpp"
#include "check/fixes/struct_conditions.hpp"
#include "check/flow/symbols.hpp"

namespace check {

using namespace clang;

namespace {

// One declaration, which may name several fields, as bytes of its file.
struct FieldLine {
  SourceLocation start;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::int64_t alignment = 0;
};

StringRef line_up_to(StringRef text, std::size_t offset) {
  return text.take_front(offset).drop_front(text.take_front(offset).rfind('\n') + 1);
}

StringRef line_from(StringRef text, std::size_t offset) {
  return text.drop_front(offset).take_until([](char c) { return c == '\r' || c == '\n'; });
}

bool is_comment(StringRef text) {
  text = text.trim();
  return text.starts_with("//") || (text.starts_with("/*") && text.find("*/") == text.size() - 2);
}

bool stands_alone(StringRef text, const FieldLine& line) {
  const StringRef rest = line_from(text, line.end);
  return line_up_to(text, line.begin).trim().empty() && (rest.trim().empty() || is_comment(rest));
}

void take_in_comments(StringRef text, FieldLine& line) {
  line.end += line_from(text, line.end).rtrim().size();
  for (;;) {
    const std::size_t start = line.begin - line_up_to(text, line.begin).size();
    const StringRef above = start == 0 ? "" : line_up_to(text, start - 1);
    if (!is_comment(above)) return;
    line.begin = start - 1 - above.ltrim().size();
  }
}

// Empty if some declaration cannot be moved as it is written.
std::vector<FieldLine> field_lines(const Program& program, const RecordDecl& record) {
  std::vector<FieldLine> lines;
  for (const FieldDecl* field : record.fields()) {
    const SourceLocation start = program.manager.getExpansionLoc(field->getBeginLoc());
    const SourceLocation last = program.manager.getExpansionRange(field->getEndLoc()).getEnd();
    const RecordDecl* inner = record_of(field->getType());
    if (field->getLocation().isMacroID() || field->hasAttrs() ||
        (inner != nullptr && record.Encloses(inner)) ||
        program.manager.getFileID(start) != program.manager.getFileID(record.getLocation()) ||
        field->getAccess() != record.field_begin()->getAccess())
      return {};
    const std::int64_t alignment = program.context.getTypeAlignInChars(field->getType()).getQuantity();
    if (lines.empty() || lines.back().start != start)
      lines.push_back({start, program.manager.getFileOffset(start), 0, alignment});
    if (lines.back().alignment != alignment) return {};
    lines.back().end = file_text(program, start).find(';', program.manager.getFileOffset(last)) + 1;
  }
  return lines;
}

void add_new_order(const Program& program, const RecordDecl& record, Plan& plan) {
  const std::string place = program.place_name(record.getLocation());
  if (&as_written(record) != &record)
    return plan.refuse(place + " is a template, whose other instantiations may need another order");
  if (llvm::any_of(record.fields(), [](const FieldDecl* field) { return field->isBitField(); }))
    return plan.refuse(place + " has bit-fields");
  std::vector<FieldLine> lines = field_lines(program, record);
  const StringRef text = lines.empty() ? "" : file_text(program, lines.front().start);
  static const llvm::Regex directive("\n[ \t]*#");
  if (lines.empty() || directive.match(text.slice(lines.front().begin, lines.back().end))) {
    return plan.refuse(
        place + " declares its fields with macros, conditionals, attributes, nested types or mixed access");
  }
  if (llvm::all_of(lines, [&](const FieldLine& line) { return stands_alone(text, line); })) {
    for (FieldLine& line : lines) take_in_comments(text, line);
  }
  // Stable, so that fields which are used as an array, such as x, y and z, stay one.
  std::vector<FieldLine> ordered = lines;
  std::ranges::stable_sort(ordered, std::greater(), &FieldLine::alignment);
  for (const auto& [slot, line] : llvm::zip(lines, ordered)) {
    if (slot.begin == line.begin) continue;
    plan.edits.insert({program.locate(slot.start).file, slot.begin, slot.end - slot.begin,
                       restore_false_backslashes(text.slice(line.begin, line.end))});
  }
  if (plan.edits.empty()) plan.refuse("its fields are in that order already");
}

void add_nested_structs(const RecordDecl& record, std::set<std::string>& families) {
  families.insert(family_of(record));
  for (const QualType part : parts_of(record)) {
    if (const RecordDecl* inner = record_of(part)) add_nested_structs(*inner, families);
  }
}

// The order is free if the struct's memory is only ever used through its fields' names, or copied whole to
// other memory of which the same holds, and if its size only ever counts the bytes of such memory.
class OrderDependence {
 public:
  OrderDependence(const PointerGraph& pointers, const std::string& family,
                  const std::set<std::string>& nested)
      : pointers_(pointers), family_(family), nested_(nested) {}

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
    return any(use.other, std::bind_front(&OrderDependence::is_our_size, this));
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
    if (is_typed && is_ours(use.type) && use.type->name != family_ &&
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
    const auto is_size = std::bind_front(&OrderDependence::is_our_size, this);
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
  std::set<const MemoryObject*> ours_;
  FirstObstacle obstacle_;
};

}  // namespace

void plan_fix(const Program& program, const common::ReorderFields& fix, FixPlan& plan) {
  for (const RecordDecl* record : find_struct(program, fix, plan)) {
    plan.reordered.insert(record_name(*record));
    for (const RecordDecl* outer : program.records) {
      if (outer != record && contains(*outer, *record)) {
        plan.refuse(program.place_name(outer->getLocation()) + " has it within '" + record_name(*outer) +
                    "', whose layout would change");
      }
    }
    for (const FieldDecl* field : record->fields()) {
      const Expr* by_default = field->getInClassInitializer();
      const auto is_this = [](const Stmt& part) { return isa<CXXThisExpr>(part); };
      if (field->getType().isDestructedType() != QualType::DK_none ||
          !field->getType().isTriviallyCopyableType(program.context) ||
          (by_default != nullptr &&
           (holds_statement(by_default, is_this) || by_default->HasSideEffects(program.context))))
        plan.refuse(program.place_name(field->getLocation()) +
                    " initialises or destroys one field after another");
    }
    std::set<std::string> nested;
    add_nested_structs(*record, nested);
    plan.conditions.emplace_back([nested, family = family_of(*record)](const ProjectFacts& facts) {
      return OrderDependence(facts.pointers, family, nested).find();
    });
    require_all_uses_known(program, *record, Exposure::To::order, plan);
    // Pointers and longs are narrower elsewhere, and there can be only one order.
    if (program.request.view.on_windows() != runs_on_windows) continue;
    add_new_order(program, *record, plan);
    if (fix.alignment > alignment_in_bytes(*record))
      plan_alignment(program, *record, static_cast<unsigned>(fix.alignment), plan);
  }
  // The accesses are found by the size that the struct has before the edit.
  if (fix.moves_whole) plan_whole_moves(program, fix, plan.whole_moves, plan.lacks_headers);
}

}  // namespace check
