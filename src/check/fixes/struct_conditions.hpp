// What every edit to a struct's definition needs.
#pragma once

#include "check/core/source_text.hpp"
#include "check/fixes/plan.hpp"

namespace check {

// The user's structs that the fix names. The branches of an #ifdef may each define one.
std::vector<const clang::RecordDecl*> find_struct(const Program& program, const common::OnStruct& fix,
                                                  FixPlan& plan);

// No code that is not followed may share the struct, or depend on this side of its layout.
void require_all_uses_known(const Program& program, const clang::RecordDecl& record, Exposure::To side,
                            FixPlan& plan);

// The earliest, so that a refusal does not depend on the order in which the files were read.
class FirstObstacle {
 public:
  void note(const Location& place, const std::string& what);
  std::string text() const { return first_ ? line_of(first_->where) + " " + first_->message : ""; }

 private:
  std::optional<Remark> first_;
};

}  // namespace check
