#include "check/core/code_page.hpp"
#include "check/fixes/initialisers.hpp"
#include "check/fixes/layout_dependence.hpp"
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
      return layout_dependence(facts.pointers, family, nested, false);
    });
    require_all_uses_known(program, *record, Exposure::To::order, plan);
    // Pointers and longs are narrower elsewhere, and there can be only one order.
    if (program.request.view.on_windows() != runs_on_windows) continue;
    add_new_order(program, *record, plan);
    reorder_initialisers(program, *record, plan);
    if (fix.alignment > alignment_in_bytes(*record))
      plan_alignment(program, *record, static_cast<unsigned>(fix.alignment), plan);
  }
  // The accesses are found by the size that the struct has before the edit.
  if (fix.moves_whole) plan_whole_moves(program, fix, plan.whole_moves, plan.lacks_headers);
}

}  // namespace check
