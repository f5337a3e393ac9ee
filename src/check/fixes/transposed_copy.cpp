#include "check/fixes/plan.hpp"

namespace check {

void plan_fix(const Program& /*program*/, const common::TransposedCopy& /*fix*/, FixPlan& plan) {
  plan.refuse("it must be made by hand");
}

}  // namespace check
