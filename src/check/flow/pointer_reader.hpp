#pragma once

#include <llvm/ADT/MapVector.h>

#include "check/flow/known_functions.hpp"
#include "check/flow/symbols.hpp"

namespace check {

// Adds one view's code to the graph: the user's, and what that uses of a third party's. A pointer that goes
// into anything that is not modelled here escapes, and one that comes out of it is from outside.
class PointerReader {
 public:
  PointerReader(const Program& program, PointerGraph& graph) : program_(program), graph_(graph) {}

  void read();

 private:
  using Arguments = llvm::ArrayRef<const clang::Expr*>;

  // pointer_reader.cpp: declarations, and the objects that they make.
  void read_function(const clang::FunctionDecl& function);
  void read_variable(const clang::VarDecl& variable);
  void walk(const clang::Stmt* statement);
  void initialise(Node address, clang::QualType type, const clang::Expr* initialiser);
  const ObjectType* type_of(clang::QualType type);
  PointerGraph::Symbol& symbol(const clang::FunctionDecl& function);
  MemoryObject& variable(const clang::VarDecl& declared);
  MemoryObject& slot(const clang::FunctionDecl& function, int index);
  MemoryObject& field(const clang::FieldDecl& declared);
  Node made_at(const clang::Expr& expression, MemoryObject::Kind kind, clang::QualType type,
               const std::string& description, std::uint64_t alignment);
  Node raw_bytes_of(const clang::RecordDecl& record);
  Node outside(clang::QualType type, clang::SourceLocation place, const std::string& source);
  Node outside_value(clang::QualType type, clang::SourceLocation place, const std::string& source);
  void fill_from_outside(clang::QualType type, Node condition);
  void open(const clang::FunctionDecl& function);
  void use(PointerUse used, clang::SourceLocation place);
  void access(Node address, clang::QualType type, clang::SourceLocation place,
              PointerUse::Kind kind = PointerUse::Kind::access);

  // pointer_expressions.cpp. The value of an lvalue is its address.
  Node value(const clang::Expr* expression);
  Node take(const clang::Expr* expression);
  Node evaluate(const clang::Expr& expression);
  Node named(const clang::ValueDecl& declaration, const clang::Expr& mention);
  Node converted(const clang::CastExpr& cast);
  Node unary(const clang::UnaryOperator& operation);
  Node binary(const clang::BinaryOperator& operation);
  Node arithmetic(const clang::BinaryOperator& operation, Node left);
  Node stepped(Node pointer, clang::QualType type, Node count, const clang::Expr& expression);
  Node measured(const clang::UnaryExprOrTypeTraitExpr& measure);
  Node unknown(const clang::Expr& expression, const std::string& source);
  void initialise_parts(const clang::Expr& list, clang::ArrayRef<clang::Expr*> parts);

  // pointer_calls.cpp
  Node called(const clang::CallExpr& call);
  Node called(const clang::Expr& call, const clang::FunctionDecl* callee, Arguments arguments);
  Node called_known(const clang::Expr& call, llvm::StringRef name, const KnownFunction& known,
                    Arguments arguments);
  Node called_in_project(const clang::Expr& call, const clang::FunctionDecl& callee, Arguments arguments);
  Node created(const clang::CXXNewExpr& creation);
  void hand_over(const clang::Expr& argument, const std::string& receiver, Node only_if = 0,
                 bool one_object = false);
  void open_methods_in(clang::QualType type);

  const Program& program_;
  PointerGraph& graph_;
  const clang::ASTContext& context_ = program_.context;
  const clang::FunctionDecl* function_ = nullptr;
  llvm::SetVector<const clang::FunctionDecl*> functions_;  // the definitions to read
  llvm::MapVector<const clang::Expr*, Node> values_;
  llvm::DenseSet<const clang::Expr*> taken_;  // whose value goes somewhere that is modelled
  llvm::DenseSet<const clang::Stmt*> walked_;
  llvm::DenseMap<const clang::Type*, const ObjectType*> types_;
  llvm::DenseMap<const clang::Decl*, MemoryObject*> objects_;
  llvm::DenseMap<const clang::FunctionDecl*, std::string> symbols_;
  llvm::DenseMap<const clang::RecordDecl*, Node> filled_from_outside_;
  llvm::DenseSet<const clang::RecordDecl*> opened_;
};

}  // namespace check
