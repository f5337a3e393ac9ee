#pragma once

#include "check/flow/provenance.hpp"
#include "check/flow/symbols.hpp"

namespace check::provenance {

ExpressionKey key_of(const Program& program, const clang::Expr& expression);

// Turns one view's functions into steps. A pointer that goes into anything that is not modelled escapes, and
// one that comes out of it is from outside.
class Reader {
 public:
  Reader(const Program& program, Routines& routines) : program_(program), routines_(routines) {}

  void read();

 private:
  using Arguments = llvm::ArrayRef<const clang::Expr*>;
  using PairVisitor = llvm::function_ref<void(Temporary, Temporary)>;

  // A library's class that stands for one pointer.
  enum class Handle { none, pointer, container };

  // provenance_reader.cpp: functions, statements and objects.
  void read_function(const clang::FunctionDecl& function);
  void finish(const std::string& symbol);
  void walk(const clang::Stmt* statement);
  bool read_swap(llvm::ArrayRef<const clang::Stmt*> statements);
  void declare(const clang::VarDecl& variable);
  void build(Temporary address, clang::QualType type, const clang::Expr* initialiser);
  void destroy(Temporary address, clang::QualType type);
  void for_each_pointer(Temporary first, Temporary second, clang::QualType type, PairVisitor visit);
  void copy(Temporary to, Temporary from, clang::QualType type, bool defines);
  bool holds_pointers(clang::QualType type);
  bool is_followed(const clang::RecordDecl* record) const;
  Temporary add(Step step);
  Temporary fresh(Step::Kind kind, const std::string& name = "", const Name& word = {});
  Temporary local(const Name& word = {});
  Temporary load(Temporary address);
  Temporary field(Temporary object, const clang::FieldDecl& declared);
  void store(Temporary address, Temporary value, bool defines);
  void escape(Temporary value);

  // provenance_expressions.cpp. The value of an lvalue or a struct is its address.
  Temporary value(const clang::Expr* expression);
  Temporary evaluate(const clang::Expr& expression);
  Temporary named(const clang::ValueDecl& declaration);
  Temporary converted(const clang::CastExpr& cast);
  Temporary binary(const clang::BinaryOperator& operation);
  Temporary unknown(const clang::Expr& expression);
  void construct(Temporary address, const clang::Expr& expression);
  void fill(Temporary address, const clang::Expr& list, llvm::ArrayRef<clang::Expr*> parts);

  // provenance_calls.cpp
  Temporary called(const clang::CallExpr& call, Temporary result);
  Temporary called(const clang::Expr& call, const clang::FunctionDecl& callee, const clang::Expr* object,
                   Temporary self, Arguments arguments, Temporary result);
  Temporary call_followed(const clang::FunctionDecl& callee, std::vector<Temporary> arguments,
                          bool is_virtual, clang::SourceLocation place);
  std::optional<Temporary> called_known(const clang::Expr& call, const clang::FunctionDecl& callee,
                                        Arguments arguments, Temporary result);
  std::optional<Temporary> called_on_handle(const clang::Expr& call, const clang::FunctionDecl& callee,
                                            Handle handle, Temporary self, Arguments arguments,
                                            Temporary result);
  bool made_in_place(const clang::Expr& call, Arguments arguments, Temporary result);
  Temporary pointer_in(const clang::Expr& argument);
  Temporary returned(const clang::Expr& call, Temporary pointer, Temporary result);
  Temporary allocation(const clang::Expr& call);
  Handle handle_of(clang::QualType type);
  void hand_over(const clang::Expr& argument, Temporary given);
  void open_methods_in(clang::QualType type);
  void lay_open(const std::string& symbol, clang::QualType type);
  std::string symbol(const clang::FunctionDecl& function);

  const Program& program_;
  Routines& routines_;
  const clang::ASTContext& context_ = program_.context;
  llvm::SetVector<const clang::FunctionDecl*> functions_;  // the definitions to read
  llvm::DenseMap<const clang::Type*, bool> holds_pointers_;
  llvm::DenseMap<const clang::FunctionDecl*, std::string> symbols_;
  llvm::DenseSet<const clang::RecordDecl*> opened_;

  // Of the function that is being read.
  struct Body {
    Routine routine;
    const clang::FunctionDecl* function = nullptr;
    bool runs_on_device = false;
    Temporary self = 0;
    llvm::DenseMap<const clang::Decl*, Temporary> variables;
    llvm::DenseSet<Temporary> own;  // the addresses of its automatic variables
  } body_;
};

// What tells a field from all others in every view.
std::string field_key(const clang::FieldDecl& field);
// All functions that a virtual call of this one might reach have the same.
std::string virtual_key(const clang::FunctionDecl& function);

}  // namespace check::provenance
