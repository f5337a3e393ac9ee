#pragma once

#include "check/ast/program.hpp"

namespace check {

// Keeps the errors that mean the user's code was not understood. It drops those that come from reading CUDA
// with a host compiler, or from pairing libraries that were never meant to meet.
class ErrorCollector : public clang::DiagnosticConsumer {
 public:
  explicit ErrorCollector(const ViewRequest& request) : request_(request) {}

  void use(const Sources* sources) { sources_ = sources; }
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override;
  // Drops the errors in templates that nothing uses, and marks those that cannot change a finding.
  void judge(const Program& program, ViewFacts& facts);
  std::vector<clang::SourceLocation> places() const;
  std::vector<ParseError> take();

 private:
  struct Entry {
    ParseError error;
    clang::SourceLocation place;  // unless the error is in a directive
    bool counts = false;
    bool is_redefinition = false;
    bool may_blame_user = false;  // a library's error counts if the user's code instantiated it
  };
  void blame_include(ParseError& error, clang::SourceLocation place) const;
  void forgive_unused_templates(const Program& program);
  void read_note(const clang::Diagnostic& note);

  const ViewRequest& request_;
  const Sources* sources_ = nullptr;
  std::vector<Entry> entries_;
};

}  // namespace check
