#include "check/fixes/field_runs.hpp"
#include "check/fixes/whole_copies.hpp"

namespace check {

void plan_whole_moves(const Program& program, const common::OnElements& fix, Plan& plan,
                      bool& lacks_headers) {
  plan_accesses(
      program, fix, "aligned/access.hpp", plan, lacks_headers, [&](const clang::FunctionDecl& function) {
        const auto address = [&](const clang::Expr& element) { return address_text(program, element); };
        common::TextEdits edits = rewrite_copies(program, fix, function, "", address);
        if (!edits.empty()) return edits;
        // A copy is a copy for any type, but statements that take fields may mean something else for another.
        edits = rewrite_field_runs(program, fix, function);
        plan.agree_on(program.place_name(function.getLocation()), edits);
        return edits;
      });
}

void plan_fix(const Program& program, const common::MoveWhole& fix, FixPlan& plan) {
  plan_whole_moves(program, fix, plan, plan.lacks_headers);
}

}  // namespace check
