#pragma once

#include "check/ast/program.hpp"
#include "check/rules/rule.hpp"

namespace check {

struct CastFacts {
  bool has_widening = false;
  bool msvc_may_drop_alignment = false;
};

// Whether a request for alignment in the user's code may be missing under MSVC.
bool msvc_may_drop_alignment(const Program& program);
// The casts that are misaligned only without those requests.
Findings find_casts_misaligned_on_windows(UnitViews& views);

}  // namespace check
