// A kernel that runs the same code once for each index below a count: with a thread for each, in one or two
// dimensions, or in a grid-stride loop.
#pragma once

#include "check/fixes/solitary_kernel.hpp"

namespace check {

class ElementKernel {
 public:
  struct Axis {
    const clang::VarDecl* index = nullptr;
    const clang::Expr* count = nullptr;
  };

  explicit ElementKernel(SolitaryKernel& kernel);

  // Whether it is the same for all threads, and can be computed before the work without reading memory.
  bool is_uniform(const clang::Expr& expression) const;
  // Of the element among all, row by row.
  Formula flat_index() const;
  Formula value(const clang::Expr& expression) const {
    return kernel_.values.value(expression, kernel_.values.top());
  }

  std::string obstacle;
  std::vector<const clang::DeclStmt*> declarations;  // that come before the test
  const clang::Stmt* test = nullptr;                 // the `if` or the loop
  // What else only serves the index, outside `test`: its assignment, or a second test that returns.
  std::vector<const clang::Stmt*> bookkeeping;
  std::vector<const clang::Stmt*> work;
  std::vector<Axis> axes;

  bool is_loop() const { return llvm::isa<clang::ForStmt, clang::WhileStmt>(test); }

 private:
  bool read_guard(llvm::ArrayRef<const clang::Stmt*> statements);
  bool read_bounds(const clang::Expr* condition, bool holds, std::vector<Axis>& found) const;
  std::optional<std::size_t> axis_indexed_by(const clang::Expr& index) const;
  bool read_loop();
  void refuse(clang::SourceLocation place, const char* what);

  SolitaryKernel& kernel_;
  const clang::FunctionDecl& function_ = kernel_.function();
  const clang::ParentMap& parents_ = kernel_.values.top().parents;
};

}  // namespace check
