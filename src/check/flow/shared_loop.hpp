// A loop whose iterations the lanes of a warp can share out, since they have nothing in common but totals.
#pragma once

#include "check/flow/placed_accesses.hpp"
#include "check/flow/reductions.hpp"

namespace check {

class SharedLoop {
 public:
  struct Total {
    Fold fold;  // of all its statements
    PlacedAccess target;
    std::optional<PlacedAccess> place;  // where the least or greatest was found
  };

  SharedLoop(Evaluator& values, const clang::ForStmt& statement, const CallFrame& in);

  // Most lanes would have nothing to do.
  bool is_short() const { return length_ && length_->constant().value_or(INT64_MAX) < 12 * step; }
  // How many bytes an address moves in one iteration, if that is a constant.
  std::optional<std::int64_t> step_of(const PlacedAccess& access) const;
  // Whether an address that both accesses reach, at any time during `outer`, belongs to the same lane in
  // both. `outer` is null for a single run of each loop.
  bool has_same_lanes(const PlacedAccess& mine, const SharedLoop& other, const PlacedAccess& theirs,
                      const clang::Stmt* outer, const CallFrame* outer_frame) const;

  const clang::ForStmt& loop;
  const CallFrame& frame;
  const clang::VarDecl* counter = nullptr;
  const clang::Expr* start = nullptr;
  std::int64_t step = 0;
  std::vector<Total> totals;
  std::vector<PlacedAccess> accesses;  // to memory, other than the totals
  std::vector<std::pair<PlacedAccess, PlacedAccess>> must_be_apart;
  std::string obstacle;

 private:
  void read_header();
  void read_test(const clang::Expr& test);
  void find_totals(std::vector<PlacedAccess>& all);
  void add_total(const Fold& fold, std::vector<PlacedAccess>& all);
  void check_own(const PlacedAccess& written);
  void check_pair(const PlacedAccess& written, const PlacedAccess& other);
  bool stay_in_own_stretch(const PlacedAccess& a, const PlacedAccess& b) const;
  bool is_steady(const Formula& formula) const { return !values_.varies_in(formula, loop, frame); }
  bool is_declared_within(const PlacedAccess& access) const;
  void refuse(clang::SourceLocation place, const std::string& reason);

  Evaluator& values_;
  Atom count_{""};  // the counter's value
  Formula first_;
  std::optional<Formula> length_;  // at least the number of values that the counter takes
};

// Whether the two are shown not to touch one byte. They count from one base.
bool lie_side_by_side(const PlacedAccess& a, const PlacedAccess& b);

}  // namespace check
