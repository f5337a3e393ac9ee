#pragma once

#include "check/fixes/statement_text.hpp"
#include "check/flow/thread_coordinates.hpp"

namespace check {

// The edits to a kernel and to the functions that it calls. A function that other code calls too is copied.
class KernelText {
 public:
  // `suffix` ends the name of a copy.
  KernelText(Evaluator& values, std::string suffix) : values_(values), suffix_(std::move(suffix)) {}

  void add(const CallFrame& frame, Splice edit) { edits_[&frame].push_back(std::move(edit)); }
  void replace(const ExpressionIn& at, const std::string& text);
  // As it is written; empty, and an obstacle, if a macro holds more than that.
  std::string text_of(const ExpressionIn& at);
  // Of the whole file, with the pragmas that the parser is not shown.
  const std::string& saved_text_at(clang::SourceLocation place);
  void refuse(clang::SourceLocation place, const std::string& reason);

  // Gives the mentions of coordinates another text. An empty one keeps a mention.
  using NewCoordinate = llvm::function_ref<std::string(Coordinate, std::size_t axis)>;
  void rewrite(const std::vector<ExpressionIn>& mentions, NewCoordinate text_for);

  // The edits, unless there is an obstacle. It adds the names of functions that lose calls.
  common::TextEdits finish(std::set<std::string>& called_less);

  std::string obstacle;
  bool needs_warps = false;  // so the host cannot compile an edited function

 private:
  bool rewrite_whole(ExpressionIn at, NewCoordinate text_for);
  void copy_function(const clang::FunctionDecl& function, const std::vector<const CallFrame*>& calls,
                     std::vector<Splice> edits, common::TextEdits& result);

  Evaluator& values_;
  std::string suffix_;
  std::map<const CallFrame*, std::vector<Splice>> edits_;
  std::set<std::string> called_less_;
  std::map<std::string, std::string> saved_texts_;
};

}  // namespace check
