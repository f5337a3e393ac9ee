#include "check/fixes/places.hpp"

#include <llvm/Support/FileSystem.h>

#include "check/core/code_page.hpp"
#include "check/core/source_text.hpp"

namespace check {

using namespace clang;

namespace {

StringRef line_end_in(StringRef text) {
  return text.take_front(text.find('\n') + 1).ends_with("\r\n") ? "\r\n" : "\n";
}

std::size_t first_declaration_in(const Program& program, FileID file) {
  for (const Decl* declaration : program.context.getTranslationUnitDecl()->decls()) {
    const SourceLocation start = program.manager.getExpansionLoc(declaration->getBeginLoc());
    if (start.isValid() && program.manager.getFileID(start) == file)
      return program.manager.getFileOffset(start);
  }
  return 0;
}

// After the last include that comes before any code, and in no conditional that has ended by then.
std::size_t offset_for_include(StringRef text, std::size_t code_starts) {
  std::size_t offset = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  std::vector<std::size_t> outside;
  for (std::size_t start = offset, end = 0; (end = text.find('\n', start)) < code_starts; start = end + 1) {
    StringRef line = text.slice(start, end).trim();
    if (!line.consume_front("#")) continue;
    line = line.ltrim();
    const bool opens_comment = line.contains("/*") && !line.contains("*/");
    if ((line.starts_with("include") || line == "pragma once") && !opens_comment) offset = end + 1;
    if (line.starts_with("if")) outside.push_back(offset);
    if (outside.empty()) continue;
    if (line.starts_with("el") || line.starts_with("endif")) offset = outside.back();
    if (line.starts_with("endif")) outside.pop_back();
  }
  return offset;
}

bool build_finds(const Program& program, StringRef header) {
  SmallVector<StringRef> folders{"/usr/include", "/usr/local/include"};
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    if (const char* value = std::getenv(variable)) StringRef(value).split(folders, ':', -1, false);
  }
  for (const StringRef flag : program.request.unit.flags) folders.push_back(flag.substr(flag.find('/')));
  return llvm::any_of(folders,
                      [&](StringRef folder) { return llvm::sys::fs::exists(folder + "/" + header); });
}

}  // namespace

bool is_profiled_view(const Program& program) {
  const View& view = program.request.view;
  return view.pass == Pass::device && view.on_windows() == runs_on_windows && !view.library_target;
}

std::vector<const VarDecl*> find_variable(const Program& program, const common::OnVariable& fix, Plan& plan) {
  plan.if_never_found = fix.variable.empty() ? "the profile does not name it; build with -lineinfo -g"
                                             : "its definition is in none of the project's own files";
  std::vector<const VarDecl*> found;
  for (const ValueDecl* value : program.variables) {
    if (is_profiled_view(program) && isa<VarDecl>(value) && plain_name(*value) == fix.variable &&
        covers_any(program, value->getSourceRange(), fix.definition))
      found.push_back(cast<VarDecl>(value));
  }
  plan.is_found |= !found.empty();
  return found;
}

std::vector<const FunctionDecl*> functions_on_lines(const Program& program, const common::OnLines& fix,
                                                    Plan& plan) {
  plan.if_never_found = fix.accesses.empty() ? "the profile has no source lines; build with -lineinfo -g"
                                             : "its lines are in none of the project's own files";
  std::vector<const FunctionDecl*> found;
  for (const FunctionDecl* function : program.functions) {
    // A lambda is read as a function of its own, too, and only then is it known where it runs.
    const auto is_the_lambda = [&](const Stmt& statement) {
      return isa<LambdaExpr>(statement) && covers_any(program, statement.getSourceRange(), fix.accesses);
    };
    if (is_profiled_view(program) && function->doesThisDeclarationHaveABody() &&
        covers_any(program, function->getBody()->getSourceRange(), fix.accesses) &&
        !holds_statement(function->getBody(), is_the_lambda))
      found.push_back(function);
  }
  plan.is_found |= !found.empty();
  return found;
}

std::string first_line_of(const common::OnLines& fix) {
  return fmt::format("{}:{}", display_path(fix.accesses.front().file), fix.accesses.front().line);
}

bool covers_any(const Program& program, SourceRange range, ArrayRef<common::SourceLine> lines) {
  const Location first = program.locate(range.getBegin()), last = program.locate(range.getEnd());
  return llvm::any_of(lines, [&](const common::SourceLine& line) {
    return line.file == first.file && first.line <= line.line && line.line <= last.line;
  });
}

SourceLocation end_of(const Program& program, SourceRange range) {
  return Lexer::getLocForEndOfToken(range.getEnd(), 0, program.manager, program.context.getLangOpts());
}

common::TextEdit inserting(const Program& program, SourceLocation place, StringRef text) {
  return replacing(program, place, place, text);
}

common::TextEdit replacing(const Program& program, SourceLocation from, SourceLocation up_to,
                           StringRef text) {
  const unsigned offset = program.manager.getFileOffset(from);
  return {program.locate(from).file, offset, program.manager.getFileOffset(up_to) - offset,
          restore_false_backslashes(text)};
}

StringRef file_text(const Program& program, SourceLocation place) {
  return program.manager.getBufferData(program.manager.getFileID(place));
}

std::string break_before(const Program& program, SourceLocation place) {
  const StringRef text = file_text(program, place);
  const StringRef before = text.take_front(program.manager.getFileOffset(place));
  const StringRef indent = before.drop_front(before.rfind('\n') + 1);
  return indent.trim().empty() ? (line_end_in(text) + indent).str() : " ";
}

std::size_t start_with_comments(const Program& program, SourceLocation place) {
  place = program.manager.getExpansionLoc(place);
  const StringRef text = file_text(program, place);
  std::size_t start = text.take_front(program.manager.getFileOffset(place)).rfind('\n') + 1;
  while (start > 0) {
    const StringRef above = text.take_front(start - 1);
    const std::size_t comment = above.rtrim(" \t\r").ends_with("*/") ? above.rfind("/*") : above.size();
    const std::size_t line = above.take_front(comment).rfind('\n') + 1;
    if (!above.drop_front(line).ltrim().starts_with(comment < above.size() ? "/*" : "//")) break;
    start = line;
  }
  return start == 0 && text.starts_with("\xEF\xBB\xBF") ? 3 : start;
}

std::string with_line_ends_of(StringRef text, StringRef lines) {
  return llvm::join(llvm::split(lines, '\n'), line_end_in(text));
}

std::size_t place_for_helper(const Program& program, const FunctionDecl& function) {
  const Decl* outermost = &as_written(function);
  while (!outermost->getLexicalDeclContext()->isTranslationUnit())
    outermost = cast<Decl>(outermost->getLexicalDeclContext());
  if (outermost->getDescribedTemplate() != nullptr) outermost = outermost->getDescribedTemplate();
  return start_with_comments(program, outermost->getBeginLoc());
}

std::string in_style_of(StringRef text, StringRef lines) {
  SmallVector<StringRef, 2> found;
  const StringRef indent = llvm::Regex("\\{\r?\n([ \t]+)").match(text, &found) ? found[1] : "  ";
  return with_line_ends_of(text, llvm::join(llvm::split(lines, "  "), indent));
}

void add_include(const Program& program, SourceLocation place, StringRef header, common::TextEdits& edits) {
  const FileID file = program.manager.getFileID(program.manager.getExpansionLoc(place));
  const StringRef text = program.manager.getBufferData(file);
  const std::string line = fmt::format("#include <{}>", header.str());
  if (text.contains(line)) return;
  const std::size_t offset = offset_for_include(text, first_declaration_in(program, file));
  edits.insert(inserting(program, program.manager.getComposedLoc(file, static_cast<unsigned>(offset)),
                         line + line_end_in(text).str()));
}

void use_header(const Program& program, const FunctionDecl& function, StringRef header, Plan& plan,
                bool& lacks_headers) {
  add_include(program, as_written(function).getBeginLoc(), header, plan.edits);
  if (build_finds(program, header)) return;
  lacks_headers = true;
  plan.refuse("the build cannot find aligned's headers");
}

}  // namespace check
