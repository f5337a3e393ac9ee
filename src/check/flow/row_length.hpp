// How many elements apart neighbouring threads find theirs. This is a guess from the shape of the index, so
// only an edit's speed may depend on it.
#pragma once

#include "check/flow/device_calls.hpp"

namespace check {

// An expression in a kernel's parameters.
struct RowLength {
  struct Piece {
    std::string text;  // of a parameter: its name, with any fields that follow it
    int parameter = -1;
  };

  std::vector<Piece> pieces;
  std::optional<double> constant;
  std::string kernel;  // its symbol, if a piece is a parameter
  std::string file;    // in which the names of its constants are known

  // Empty if `argument_for` gives nothing for some parameter.
  std::string text(llvm::function_ref<std::string(const Piece&)> argument_for) const;
};

// Of an element such as `a[i]` or `*p`. None if neighbouring threads share it, or have neighbouring ones.
// With `callers`, only the arguments that those functions pass count.
std::optional<RowLength> row_length_of(const Program& program, const clang::Expr& element,
                                       const Functions* callers = nullptr);

// Whether neighbouring threads get different values of it.
bool steps_with_threads(const Program& program, const clang::Expr& index);

}  // namespace check
