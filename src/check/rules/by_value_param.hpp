#pragma once

#include "check/ast/program.hpp"
#include "check/rules/rule.hpp"

namespace check {

// A by-value parameter that the host compiler sees, with a requested alignment above 4.
struct AlignedParameter {
  Location where;
  std::string description;  // "parameter 's' of 'mirrored'"
  std::string type;
  unsigned alignment = 0;
  bool in_x86_register = false;  // one of the SIMD values that 32-bit MSVC does not put on the stack
  bool users_choice = false;     // the user wrote both the request and the signature
  bool of_kernel = false;
  bool in_c = false;  // where there are no references
  // For one that only an old standard library declares: the first and last _MSC_VER that do.
  std::optional<std::pair<unsigned, unsigned>> old_library;
  bool never_called = false;  // failing by its declaration alone
  std::vector<Remark> notes;
  std::optional<Repair> repair;
};

struct ParameterFacts {
  std::vector<AlignedParameter> parameters;
  bool uses_cxx17 = false;
  Questions asked;  // by anything that could add or align one
};

// Works out which versions of MSVC refuse which of a file's parameters.
Findings find_refused_parameters(UnitViews& views);

}  // namespace check
