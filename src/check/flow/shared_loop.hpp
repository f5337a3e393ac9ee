// A loop whose iterations the lanes of a warp can share out, since they have nothing in common but totals.
#pragma once

#include "check/flow/counted_loop.hpp"
#include "check/flow/reductions.hpp"

namespace check {

class SharedLoop : public CountedLoop {
 public:
  struct Total {
    Fold fold;  // of all its statements
    PlacedAccess target;
    std::optional<PlacedAccess> place;  // where the least or greatest was found
    std::string name;                   // in the loop's function, if a function that it calls adds to it
  };

  // With a `stride`, the iterations are those of all the threads that take steps of that length side by side.
  // With `may_break`, the caller sees to its exits.
  SharedLoop(Evaluator& values, const clang::Stmt& statement, const CallFrame& in,
             std::optional<Formula> stride = std::nullopt, bool may_break = false);

  // Whether an address that both accesses reach, at any time during `outer`, belongs to the same lane in
  // both. `outer` is null for a single run of each loop.
  bool has_same_lanes(const PlacedAccess& mine, const SharedLoop& other, const PlacedAccess& theirs,
                      const clang::Stmt* outer, const CallFrame* outer_frame) const;

  std::vector<Total> totals;
  std::vector<PlacedAccess> accesses;  // to memory, other than the totals
  std::vector<std::pair<PlacedAccess, PlacedAccess>> must_be_apart;
  // The steppers whose last values are used later, each with the obstacle to an edit that cannot restore it.
  std::map<std::size_t, std::string> outlasting;

 private:
  void check_clauses();
  void find_totals(const clang::Stmt* statement, const CallFrame& in, std::vector<PlacedAccess>& all);
  void add_total(const Fold& fold, const CallFrame& in, std::vector<PlacedAccess>& all);
  void add_totals(const FieldSums& sums, std::vector<PlacedAccess>& all);
  std::string name_in_loop(const PlacedAccess& own) const;
  void check_totals(const std::vector<PlacedAccess>& others);
  void check_own(const PlacedAccess& written);
  void check_set_anew(const clang::VarDecl& variable, const clang::Stmt& use);
  void check_pair(const PlacedAccess& written, const PlacedAccess& other);
  bool stay_in_own_stretch(const PlacedAccess& a, const PlacedAccess& b) const;
  bool is_declared_within(const PlacedAccess& access) const;
};

// Whether the two are shown not to touch one byte. They count from one base.
bool lie_side_by_side(const PlacedAccess& a, const PlacedAccess& b);

}  // namespace check
