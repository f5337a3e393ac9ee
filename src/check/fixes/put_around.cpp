#include "check/fixes/put_around.hpp"

#include "check/ast/words.hpp"

namespace check {

using namespace clang;

namespace {

bool else_follows(StringRef rest) {
  const std::vector<RawToken> tokens = raw_tokens(rest);
  return !tokens.empty() && tokens.front().text == "else";
}

std::string on_lines_of(StringRef code, const std::string& line, const std::string& level) {
  std::string text;
  for (const char each : code) text += each == '\n' ? line : each == '\t' ? level : std::string(1, each);
  return text;
}

}  // namespace

// The parser is not shown a `#pragma unroll`, which must stay with its loop.
std::size_t before_pragmas(StringRef saved, std::size_t offset) {
  const StringRef above = saved.take_front(offset).rtrim();
  const std::size_t line = above.rfind('\n') + 1;
  StringRef words = above.drop_front(line).ltrim();
  return words.consume_front("#") && words.ltrim().starts_with("pragma") ? line : offset;
}

void put_around(KernelText& edits, const Program& program, const Stmt& inner, const CallFrame& frame,
                const Surroundings& added) {
  const auto& [before, prefix, after] = added;
  if (before.empty() && prefix.empty() && after.empty()) return;
  const Stmt* statement = &inner;
  while (isa_and_nonnull<AttributedStmt>(frame.parents.getParent(statement)))
    statement = frame.parents.getParent(statement);
  const std::optional<Splice> whole = statement_at(program, *statement);
  if (!whole) return edits.refuse(statement->getBeginLoc(), "would have to change within a macro");
  const StringRef text = file_text(program, program.manager.getExpansionLoc(statement->getBeginLoc()));
  const Stmt* parent = frame.parents.getParent(statement);
  const Indentation own(program, frame.function, *statement), outer(program, frame.function, *parent);
  const StringRef head = text.take_front(whole->begin),
                  tail = text.drop_front(whole->end).take_until([](char each) {
                    return each == '\n' || each == '\r';
                  });
  const bool starts_line = head.rtrim(" \t").ends_with("\n");
  const std::string line = starts_line ? own.line : " ";
  const auto* branch = dyn_cast<IfStmt>(parent);
  const bool needs_braces =
      !isa<CompoundStmt>(parent) &&
      (!before.empty() || !after.empty() || branch != nullptr || else_follows(text.drop_front(whole->end)));
  const auto on_lines = [&](const std::string& code) {
    return on_lines_of(code, line, starts_line ? own.level : "");
  };
  // Whole lines go above the statement's, so that its indent stays.
  const std::size_t start =
      starts_line ? before_pragmas(edits.saved_text_at(statement->getBeginLoc()), head.rfind('\n') + 1)
                  : whole->begin;
  const auto above = [&](const std::string& code) {
    const std::size_t indent = line.find('\n') + 1;
    return starts_line ? line.substr(indent) + on_lines(code) + line.substr(0, indent)
                       : on_lines(code) + line;
  };
  std::string opening;
  for (const std::string& each : before) opening += above(each);
  if (needs_braces) {
    const std::optional<std::size_t> head_end = place_for_brace(text.take_front(start));
    if (!head_end) opening = above("{") + opening;
    if (head_end) edits.add(frame, {*head_end, *head_end, (starts_line ? outer.brace : " ") + "{"});
  }
  if (!opening.empty()) edits.add(frame, {start, start, opening});
  if (!prefix.empty()) edits.add(frame, {whole->begin, whole->begin, prefix});
  std::string closing;
  for (const std::string& each : after) closing += line + on_lines(each);
  if (needs_braces) closing += (starts_line ? outer.line : " ") + "}";
  const std::size_t end =
      starts_line && tail.ltrim().starts_with("//") ? whole->end + tail.size() : whole->end;
  if (!closing.empty()) edits.add(frame, {end, end, closing});
}

}  // namespace check
