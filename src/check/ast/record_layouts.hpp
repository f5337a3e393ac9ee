#pragma once

#include "check/ast/program.hpp"

namespace check {

// The user's records, and those of third parties that they use.
Layouts measure_records(const Program& program);

// A long double, a library's type of them such as std::complex<long double>, or an array of either.
bool is_made_of_long_double(const Program& program, clang::QualType type);

}  // namespace check
