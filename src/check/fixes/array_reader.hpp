#pragma once

#include "check/fixes/array_web.hpp"
#include "check/flow/object_bounds.hpp"

namespace check {

// Adds one view's code to the web. A use of a holder that is not modelled here is an obstacle, and so is a
// value that reaches one from anywhere but another holder or a new allocation.
class ArrayReader {
 public:
  ArrayReader(const Program& program, const common::OnElements& fix, const clang::RecordDecl* record,
              const ArrayRewriter& rewriter, ArrayWeb& web)
      : program_(program),
        fix_(fix),
        record_(record),
        layout_(rewriter.layout),
        only_kernel_(rewriter.kernel),
        web_(web),
        bounds_(program) {}

  void read();

 private:
  // array_holders.cpp. A key is empty for what holds no array.
  clang::QualType element_behind(clang::QualType type) const;
  bool is_element_reference(const clang::ValueDecl& declared) const;
  const std::string& key_of(const clang::ValueDecl& declared);
  void describe(const clang::DeclaratorDecl& declared, const std::string& key);
  bool is_called_by_address(const clang::FunctionDecl& function) const;
  void read_declarations();
  void read_declared_together(llvm::ArrayRef<const clang::DeclaratorDecl*> together);
  void read_unread_text(const clang::FunctionDecl& function);
  std::string array_in(const clang::Expr* pointer);
  std::string array_of_element(const clang::Expr* element);
  bool crosses_helper(const clang::FunctionDecl& function, clang::QualType pointer) const;

  // array_fields.cpp: an array that lies within a struct.
  bool is_array_field(const clang::ValueDecl* declared) const;
  void describe_array_field(const clang::FieldDecl& field, ArrayHolder& holder);
  void read_array_field(const clang::Expr& mention);

  // array_reader.cpp: where the pointers come from and go.
  void walk(const clang::Stmt* statement, bool for_uses);
  void read_flows(const clang::Stmt& statement);
  void read_list(const clang::InitListExpr& list);
  void flow(const std::string& to, const clang::Expr* from);
  void meet(const clang::Expr* left, const clang::Expr* right);
  void link(const std::string& a, const std::string& b);
  void read_use(const clang::Expr& pointer, const std::string& key);
  void read_measure(const clang::UnaryExprOrTypeTraitExpr& measure);
  void refuse(const std::string& key, const clang::Stmt& place, const std::string& what);
  std::optional<Region> written(clang::SourceRange range) const;
  bool is_in_a_template(clang::SourceLocation place) const;
  void replace(const std::string& key, clang::SourceRange range, const std::string& text);
  void wrap(const std::string& key, const clang::Expr& value, const std::string& before,
            const std::string& after);
  const common::TextEdits& include_at(clang::SourceLocation place);
  const clang::Stmt* parent_of(const clang::Stmt* statement);

  // array_calls.cpp
  void read_call(const clang::Expr& expression, const Invocation& call);
  void read_library_call(const clang::Expr& expression, const Invocation& call);
  void read_symbol_copy(const Invocation& call);
  void read_launch(const clang::CUDAKernelCallExpr& launch, const std::string& key,
                   const clang::Expr& argument);
  bool lend(const clang::Expr& expression, const Invocation& call, unsigned index);
  bool await(const clang::Expr& expression, const Invocation& call, unsigned index);
  bool adopt(const std::string& key, const clang::Expr& value);
  std::string take_uncast(const clang::Expr& argument);
  void add_allocation(const std::string& key, const clang::Expr& after,
                      llvm::ArrayRef<const clang::Expr*> sizes, const std::string& closing);
  NamedNumber named_number(const clang::Expr& number) const;

  // array_cells.cpp: the elements of a transposed array.
  void note_waste(const clang::Expr& element, const std::string& key);
  void read_cell(const clang::Expr& element, const std::string& key);
  void read_along_row(const clang::ArraySubscriptExpr& element, const std::string& key);
  bool read_cell_address(const clang::Expr& pointer, const std::string& key);
  void note_reads(const clang::Expr& element, const std::string& key);
  std::optional<RowLength> wasteful_length(const clang::Expr& element, const std::string& key,
                                           const Functions* callers) const;

  // array_rows.cpp: those of an array in columns.
  void read_row(const clang::Expr& element, const std::string& key);
  void read_member(const clang::MemberExpr& member, const std::string& key);
  void read_method_call(const clang::Expr& object, const clang::Expr& call, const std::string& key);
  void read_row_argument(const clang::Expr& element, const clang::Expr& argument, const Invocation& call,
                         const std::string& key);
  std::string record_spelling() const;

  const Program& program_;
  const common::OnElements& fix_;
  const clang::RecordDecl* record_;
  const ArrayLayout layout_;
  const std::string only_kernel_;
  ArrayWeb& web_;
  ObjectBounds bounds_;
  const clang::FunctionDecl* function_ = nullptr;
  std::map<const clang::ValueDecl*, std::string> keys_;
  llvm::DenseSet<const clang::Expr*> taken_;  // whose value goes somewhere that is modelled
  std::map<clang::FileID, common::TextEdits> includes_;
};

}  // namespace check
