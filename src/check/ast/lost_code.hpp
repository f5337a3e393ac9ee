// A parse error loses a statement or a declaration, and with it whatever uses that. This decides whether a
// rule could have found something in what was lost.
#pragma once

#include "check/ast/mentions.hpp"

namespace check {

class LostCode {
 public:
  LostCode(const Program& program, llvm::ArrayRef<clang::SourceLocation> errors);

  struct Verdict {
    bool harmless = false;
    bool in_host_code = false;
    Location begin;  // of the declaration that holds the error
    Location end;
  };
  Verdict judge(clang::SourceLocation error);
  // Every word of the statements that were lost, so far as they have been judged.
  const llvm::StringSet<>& words() const { return words_; }

 private:
  using Words = std::vector<llvm::StringRef>;

  bool holds_error(const Span& span) const;
  void find_sound_statements(const clang::Stmt* statement, std::vector<Span>& sound) const;
  bool runs_on_gpu(const clang::FunctionDecl& function) const;
  bool words_matter(const Words& words, const clang::FunctionDecl* function);
  bool body_matters(const clang::FunctionDecl& function);
  bool declarations_matter();
  bool broken_declaration_matters(const Span& error);
  bool use_of_broken_name_matters(const OutlineItem& item);
  bool names_broken(const Span& span) const;
  bool is_in_body(const OutlineItem* item, const Span& error) const;

  const Program& program_;
  const Outline outline_;
  MentionFinder mentions_;
  std::vector<Span> errors_;
  llvm::StringSet<> words_;
  llvm::StringSet<> broken_names_;  // of the types and constants that were not understood
  llvm::DenseMap<const clang::FunctionDecl*, bool> bodies_;
  std::optional<bool> declarations_matter_;
};

}  // namespace check
