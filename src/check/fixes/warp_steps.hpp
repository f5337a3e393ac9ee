// Who runs each statement once a warp has taken a thread's place: all lanes alike, the first lane alone, or
// the lanes by turns.
#pragma once

#include <deque>

#include "check/fixes/lane_loops.hpp"

namespace check {

struct WarpStep {
  const clang::Stmt* statement;
  const CallFrame* frame;
  const SharedLoop* shared = nullptr;
  bool is_first_lanes = false;          // it writes to memory, and changes nothing else
  const clang::Expr* by_all = nullptr;  // the part of such a statement that all lanes compute first
  std::vector<PlacedAccess> accesses;
  // The outermost loop around it, which all lanes run alike.
  const clang::Stmt* repeats_in = nullptr;
  const CallFrame* repeats_in_frame = nullptr;
  bool waits_before = false, waits_after = false;  // with __syncwarp
  std::vector<std::string> overlap_tests;
  // In a statement that all lanes run: the calls that the first makes for all, since they write to memory.
  std::vector<const clang::CallExpr*> passed_on;
};

enum class Sharing : std::uint8_t {
  plain,
  tests_overlap,  // one lane runs a whole loop where a test finds that its arrays overlap
  searches,       // loops that break are shared too
};

class WarpSteps {
 public:
  WarpSteps(SolitaryKernel& kernel, Sharing sharing, llvm::ArrayRef<const clang::Stmt*> left_out);

  std::vector<WarpStep> steps;  // in the order of the text
  std::string obstacle;

 private:
  void visit(const clang::Stmt* statement, const CallFrame& frame);
  bool share(const clang::Stmt& loop, const CallFrame& frame);
  void visit_plain(const clang::Stmt& statement, const CallFrame& frame);
  std::vector<const clang::CallExpr*> calls_to_pass_on(const WarpStep& step);
  bool holds_row_loop(const clang::Stmt* code, const CallFrame& frame);
  const SharedLoop& as_shared(const clang::Stmt& loop, const CallFrame& frame);
  bool need_waiting(const WarpStep& earlier, const PlacedAccess& a, const WarpStep& later,
                    const PlacedAccess& b) const;
  void place_waits();
  void join_waits();

  SolitaryKernel& kernel_;
  Evaluator& values_;
  Sharing sharing_;
  std::deque<SharedLoop> loops_;
  std::pair<const clang::Stmt*, const CallFrame*> repeats_in_;
  std::string why_not_shared_;
};

}  // namespace check
