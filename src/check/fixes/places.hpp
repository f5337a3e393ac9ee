// Where in the text an edit goes.
#pragma once

#include "check/fixes/plan.hpp"

namespace check {

// Whether it can be edited in place: neither end comes from a macro.
inline bool is_written_out(clang::SourceRange range) {
  return range.getBegin().isFileID() && range.getEnd().isFileID();
}

// The device pass on this platform, which is what a profile speaks of.
bool is_profiled_view(const Program& program);

// The variable in each instance of its function.
std::vector<const clang::VarDecl*> find_variable(const Program& program, const common::OnVariable& fix,
                                                 Plan& plan);

// The functions whose own code is on those lines, in each instance of a template.
std::vector<const clang::FunctionDecl*> functions_on_lines(const Program& program, const common::OnLines& fix,
                                                           Plan& plan);
std::string first_line_of(const common::OnLines& fix);  // "app.cu:12"

bool covers_any(const Program& program, clang::SourceRange range, llvm::ArrayRef<common::SourceLine> lines);

clang::SourceLocation end_of(const Program& program, clang::SourceRange range);
common::TextEdit inserting(const Program& program, clang::SourceLocation place, llvm::StringRef text);
common::TextEdit replacing(const Program& program, clang::SourceLocation from, clang::SourceLocation up_to,
                           llvm::StringRef text);

llvm::StringRef file_text(const Program& program, clang::SourceLocation place);
// The file's own line end and this line's indent; a space if something comes before it on the line.
std::string break_before(const Program& program, clang::SourceLocation place);

// The offset of the line that holds `place`, or of the first of the comments right above it.
std::size_t start_with_comments(const Program& program, clang::SourceLocation place);
// Where a function can go that this one is to call: above the outermost declaration that holds it.
std::size_t place_for_helper(const Program& program, const clang::FunctionDecl& function);
// These lines, with the line ends of that text.
std::string with_line_ends_of(llvm::StringRef text, llvm::StringRef lines);

// Likewise, and with each two spaces of their indents as the first block of that text has them.
std::string in_style_of(llvm::StringRef text, llvm::StringRef lines);

// Adds an #include to the file that holds `place`, unless it has it.
void add_include(const Program& program, clang::SourceLocation place, llvm::StringRef header,
                 common::TextEdits& edits);

// The same for one of ours, which the build must be able to find.
void use_header(const Program& program, const clang::FunctionDecl& function, llvm::StringRef header,
                Plan& plan, bool& lacks_headers);

}  // namespace check
