// What the text of a condition says about the addresses that pass it.
#pragma once

#include "check/ast/syntax.hpp"

namespace check {

// A bounds, null or status check lets threads through whatever their address. Any other test might select
// aligned ones.
bool is_bounds_check(const clang::Expr* condition);
// A test that there is work to do, such as `count == 0` or `items.empty()`. In device code, only of a
// kernel's parameters.
bool is_emptiness_check(const clang::Expr* condition, bool on_host);
// The pointers whose alignment it tests; none if it asks anything else too.
std::vector<const clang::Expr*> pointers_tested_by(const clang::Expr* condition);

}  // namespace check
