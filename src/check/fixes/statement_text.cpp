#include "check/fixes/statement_text.hpp"

#include "check/ast/words.hpp"
#include "check/core/code_page.hpp"

namespace check {

using namespace clang;

namespace {

StringRef indent_at(StringRef text, std::size_t offset) {
  return text.drop_front(text.take_front(offset).rfind('\n') + 1).take_while([](char each) {
    return each == ' ' || each == '\t';
  });
}

const Stmt* last_statement_in(const Stmt& statement) {
  if (const auto* branch = dyn_cast<IfStmt>(&statement))
    return last_statement_in(branch->getElse() != nullptr ? *branch->getElse() : *branch->getThen());
  if (const auto* marked = dyn_cast<AttributedStmt>(&statement))
    return last_statement_in(*marked->getSubStmt());
  if (const auto* loop = dyn_cast<ForStmt>(&statement)) return last_statement_in(*loop->getBody());
  if (const auto* loop = dyn_cast<WhileStmt>(&statement)) return last_statement_in(*loop->getBody());
  return &statement;
}

}  // namespace

std::optional<Splice> written_at(const Program& program, SourceRange range) {
  const CharSourceRange in_file = Lexer::makeFileCharRange(CharSourceRange::getTokenRange(range),
                                                           program.manager, program.context.getLangOpts());
  if (in_file.isInvalid()) return std::nullopt;
  const std::size_t begin = program.manager.getFileOffset(in_file.getBegin()),
                    end = program.manager.getFileOffset(in_file.getEnd());
  return Splice{begin, end, file_text(program, in_file.getBegin()).slice(begin, end).str()};
}

std::optional<Splice> statement_at(const Program& program, const Stmt& statement) {
  // A statement in a macro's argument is not one of the file.
  if (program.manager.isMacroArgExpansion(statement.getBeginLoc()) &&
      program.manager.isMacroArgExpansion(statement.getEndLoc()) &&
      program.manager.getExpansionLoc(statement.getBeginLoc()) ==
          program.manager.getExpansionLoc(statement.getEndLoc()))
    return std::nullopt;
  std::optional<Splice> found = written_at(program, statement.getSourceRange());
  if (!found) return std::nullopt;
  const StringRef text = file_text(program, program.manager.getExpansionLoc(statement.getBeginLoc()));
  if (isa<AttributedStmt>(statement)) {
    const std::size_t line = text.take_front(found->begin).rfind('\n') + 1;
    if (text.drop_front(line).ltrim().starts_with("#")) found->begin = text.find('#', line);
  }
  if (!isa<CompoundStmt, DeclStmt, NullStmt, SwitchStmt>(last_statement_in(statement))) {
    const std::size_t next = text.find_first_not_of(" \t\r\n", found->end);
    if (next == StringRef::npos || text[next] != ';') return std::nullopt;
    found->end = next + 1;
  }
  found->text = text.slice(found->begin, found->end).str();
  return found;
}

Splice with_comment(const Program& program, const FunctionDecl& function, Splice statement) {
  const StringRef text =
      file_text(program, program.manager.getExpansionLoc(function.getBody()->getBeginLoc()));
  const StringRef rest = text.slice(statement.end, text.find_first_of("\r\n", statement.end));
  if (!rest.ltrim().starts_with("//") || rest.ends_with("\\")) return statement;
  return {statement.begin, statement.end + rest.size(), statement.text + rest.str()};
}

common::TextEdit edit_for(const Program& program, const FunctionDecl& function, const Splice& splice) {
  return {program.locate(function.getBody()->getBeginLoc()).file, splice.begin, splice.end - splice.begin,
          restore_false_backslashes(splice.text)};
}

std::string spliced(const Splice& whole, std::vector<Splice> edits) {
  // What is inserted comes first, and then the longest.
  const auto order = [](const Splice& edit) {
    return std::tuple(edit.begin, edit.end != edit.begin, ~edit.end);
  };
  std::ranges::stable_sort(edits, {}, order);
  std::string text;
  std::size_t done = whole.begin;
  for (const Splice& edit : edits) {
    if (edit.begin < done || edit.end > whole.end) continue;
    text += whole.text.substr(done - whole.begin, edit.begin - done) + edit.text;
    done = edit.end;
  }
  return text + whole.text.substr(done - whole.begin);
}

std::optional<std::size_t> place_for_brace(StringRef before) {
  const StringRef head = before.rtrim(), line = head.drop_front(head.rfind('\n') + 1);
  return line.contains("//") || line.contains('#') ? std::nullopt : std::optional(head.size());
}

Indentation::Indentation(const Program& program, const FunctionDecl& function, const Stmt& statement) {
  const auto offset = [&](SourceLocation place) {
    return program.manager.getFileOffset(program.manager.getExpansionLoc(place));
  };
  const StringRef text = file_text(program, program.manager.getExpansionLoc(statement.getBeginLoc()));
  const std::string end = text.contains("\r\n") ? "\r\n" : "\n";
  line = end + indent_at(text, offset(statement.getBeginLoc())).str();
  brace = " ";
  const StringRef before = text.take_front(offset(statement.getBeginLoc()));
  if (const auto head = place_for_brace(before); head && before.drop_front(*head).contains('\n')) {
    gap_ = before.size() - *head;
    outer_line_ = end + indent_at(text, *head).str();
  }
  const auto* body = dyn_cast<CompoundStmt>(function.getBody());
  if (body != nullptr && !body->body_empty()) {
    const StringRef outer = indent_at(text, offset(body->getEndLoc()));
    StringRef inner = indent_at(text, offset(body->body_back()->getBeginLoc()));
    if (inner.consume_front(outer)) level = inner.str();
  }
  if (level.empty()) level = "  ";
  for_each_statement(body, [&](const Stmt& part) {
    if (!isa<CompoundStmt>(part) || &part == body || !part.getBeginLoc().isFileID()) return;
    brace = text.take_front(offset(part.getBeginLoc())).rtrim(" \t").ends_with("\n") ? line : " ";
  });
}

Splice Indentation::braced(const Splice& replacement) const {
  if (gap_ == 0) return {replacement.begin, replacement.end, block(replacement.text)};
  return {replacement.begin - gap_, replacement.end,
          (brace == " " ? brace : outer_line_) + "{" + line + replacement.text + outer_line_ + "}"};
}

std::string Indentation::deeper(StringRef code) const {
  std::string moved;
  for (const auto& [index, each] : llvm::enumerate(code)) {
    moved += each;
    // A line that is continued may be inside a string.
    const bool is_continued = code.take_front(index).rtrim('\r').ends_with("\\");
    if (each == '\n' && !is_continued && code.drop_front(index + 1).find_first_of("#\r\n") != 0)
      moved += level;
  }
  return moved;
}

std::optional<Splice> statements_of(const Program& program, const CompoundStmt& block) {
  if (!is_written_out(block.getSourceRange())) return std::nullopt;
  const StringRef text = file_text(program, block.getLBracLoc());
  const StringRef inside = text.slice(program.manager.getFileOffset(block.getLBracLoc()) + 1,
                                      program.manager.getFileOffset(block.getRBracLoc()))
                               .trim();
  const auto begin = static_cast<std::size_t>(inside.data() - text.data());
  return Splice{begin, begin + inside.size(), inside.str()};
}

std::string unused_name(const Program& program, const FunctionDecl& function, std::string wanted,
                        std::set<std::string>& taken) {
  const std::vector<RawToken> tokens = raw_tokens(program.text(function.getSourceRange()));
  const auto is_used = [&](const std::string& name) {
    const auto known = program.context.Idents.find(name);
    const bool is_special =
        known != program.context.Idents.end() &&
        (known->second->hadMacroDefinition() || known->second->getTokenID() != tok::identifier);
    // A macro may name a variable that the function's own text does not.
    const bool is_hidden = holds_statement(function.getBody(), [&](const Stmt& part) {
      const auto* member = dyn_cast<MemberExpr>(&part);
      const NamedDecl* named = member != nullptr ? member->getMemberDecl() : variable_named_by(&part);
      return named != nullptr && plain_name(*named) == name;
    });
    return is_special || is_hidden || taken.contains(name) ||
           llvm::any_of(tokens, [&](const RawToken& token) { return token.text == name; });
  };
  const std::string stem = wanted;
  for (int number = 2; is_used(wanted); ++number) wanted = stem + std::to_string(number);
  return *taken.insert(wanted).first;
}

std::string name_for_access(StringRef access) {
  constexpr std::size_t most_words_of_an_index = 2;
  std::vector<StringRef> words, outside_indices;
  int depth = 0;
  for (const RawToken& token : raw_tokens(access)) {
    depth += int(token.text == "[") - int(token.text == "]");
    if (token.text == "this" ||
        (!token.is_word && (words.empty() || !llvm::all_of(token.text, llvm::isDigit))))
      continue;
    words.push_back(token.text.trim('_'));
    if (depth == 0) outside_indices.push_back(words.back());
  }
  if (words.size() > outside_indices.size() + most_words_of_an_index || access.contains("Idx."))
    words = outside_indices;
  if (words.size() < 2) words.emplace_back("value");
  return llvm::join(words, "_");
}

std::string written_type(const Program& program, const FunctionDecl& function, QualType type) {
  const auto* alias = type->getAs<TypedefType>();
  const auto* argument = type->getAs<SubstTemplateTypeParmType>();
  if (alias != nullptr && alias->getDecl()->getDeclContext()->getRedeclContext()->isTranslationUnit())
    return alias->getDecl()->getNameAsString();
  if (as_written(function).isTemplated()) {
    if (argument != nullptr) {
      const Decl* owner = argument->getAssociatedDecl();
      const bool is_in_scope =
          owner->getAsFunction() != nullptr
              ? owner->getLocation() == function.getLocation() || owner == function.getPrimaryTemplate()
              : owner == dyn_cast<Decl>(function.getParent());
      return is_in_scope ? argument->getReplacedParameter()->getNameAsString() : "";
    }
    if (alias != nullptr || !type->isBuiltinType()) return "";
  }
  return type_name(type.getCanonicalType(), program.context);
}

}  // namespace check
