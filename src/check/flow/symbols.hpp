// Names for functions, variables and types that are the same in every file and view.
#pragma once

#include "check/ast/program.hpp"
#include "check/flow/pointer_graph.hpp"

namespace check {

Region region_of(const Program& program, clang::SourceRange range);
// A variable's name holds in its function, and any other name everywhere.
Name name_in_scope(const Program& program, const clang::NamedDecl& declaration);

// Overloads that differ only in an integer type share one, since size_t is another on each platform.
// So is FILE.
std::string symbol_of(const Program& program, const clang::FunctionDecl& function);
std::string symbol_of(const Program& program, const clang::VarDecl& variable);

// The expression that this one merely stands for; null if there is none.
const clang::Expr* wrapped_in(const clang::Expr& expression);

// All instances of a template share it.
std::string family_of(const clang::RecordDecl& record);

// The structs that lie within a type, or also those behind its pointers, signatures and template arguments.
enum class Reach { by_value, any };
llvm::SetVector<const clang::RecordDecl*> users_records_in(const Program& program, clang::QualType type,
                                                           Reach reach);
ObjectType describe_type(const Program& program, clang::QualType type);

}  // namespace check
