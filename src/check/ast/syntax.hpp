// Small questions about CUDA code that several rules ask.
#pragma once

#include "check/ast/clang_ast.hpp"

namespace check {

// Whether it is declared __device__, __shared__ and so on; `space` is the word between the underscores.
bool is_marked(const clang::Decl& declaration, llvm::StringRef space);
bool is_kernel(const clang::FunctionDecl& function);
// Never shown to the host compiler. Lambdas and local classes take after the function around them.
bool is_device_only(const clang::FunctionDecl& function);

bool has_device_call_operator(const clang::RecordDecl& record);
// Whether it launches a kernel, with <<< >>> or through the runtime API.
bool is_launch(const clang::CallExpr& call);
// Whether the function of this name launches a kernel, or makes or takes a pointer whose alignment is
// followed.
bool works_on_gpu_memory(llvm::StringRef name);

// The complete record that `type` is, or is an array of.
const clang::RecordDecl* record_of(clang::QualType type);
// The types of a record's direct bases and fields.
std::vector<clang::QualType> parts_of(const clang::RecordDecl& record);
bool contains(const clang::RecordDecl& outer, const clang::RecordDecl& inner);
std::uint64_t size_in_bytes(const clang::RecordDecl& record);
std::uint64_t alignment_in_bytes(const clang::RecordDecl& record);
// The template's own definition for an instantiation, and otherwise the declaration itself.
const clang::RecordDecl& as_written(const clang::RecordDecl& record);
const clang::FunctionDecl& as_written(const clang::FunctionDecl& function);
// The arguments of a template's instance, with a null type for each that is not a type.
std::vector<clang::QualType> type_arguments(const clang::RecordDecl* record);

std::string type_name(clang::QualType type, const clang::ASTContext& context);
std::string record_name(const clang::RecordDecl& record);
std::string function_name(const clang::FunctionDecl& function);
// Empty for operators, constructors and the like.
llvm::StringRef plain_name(const clang::NamedDecl& declaration);
bool is_in_namespace(const clang::Decl& declaration, llvm::StringRef name);

// The function that an expression names, calls as a member or constructs with.
const clang::FunctionDecl* function_used_by(const clang::Stmt& statement);
// Empty unless it calls a function by name.
llvm::StringRef callee_name(const clang::CallExpr& call);
// Null unless the statement is exactly that: no parenthesis or cast is looked through.
const clang::VarDecl* variable_named_by(const clang::Stmt* statement);
const clang::FieldDecl* field_named_by(const clang::Stmt* statement);
const clang::Expr* operand_of(clang::UnaryOperatorKind kind, const clang::Stmt* statement);
bool reinterprets_memory(const clang::CastExpr& cast);
std::string assembly_text(const clang::GCCAsmStmt& assembly);
// The expressions among a name's template arguments as they are written, also inside the types there and in
// its class's.
std::vector<const clang::Expr*> constant_template_arguments(const clang::DeclRefExpr& name);
// A % or an &.
bool takes_remainder(const clang::Stmt& statement);

using StatementVisitor = llvm::function_ref<void(const clang::Stmt&)>;
void for_each_statement(const clang::Stmt* root, StatementVisitor visit);
bool holds_statement(const clang::Stmt* root, llvm::function_ref<bool(const clang::Stmt&)> is_sought);
// Only what ends up in the function's code: no branch that a constant rules out, no lambda body, no sizeof.
void for_each_compiled_statement(const clang::FunctionDecl& function, StatementVisitor visit);

}  // namespace check
