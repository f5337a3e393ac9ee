#pragma once

#include "check/flow/project_facts.hpp"
#include "common/fixes.hpp"
#include "common/layout_change.hpp"
#include "common/text_edits.hpp"

namespace check {

// What only all files together can show. It returns the obstacle, or nothing if it holds.
using Condition = std::function<std::string(const ProjectFacts&)>;

// Edits that are made together or not at all. Every view of every file may add to it.
struct Plan {
  common::TextEdits edits;
  std::string obstacle;
  std::vector<Condition> conditions;
  std::string if_never_found;  // the obstacle, unless some view sets `is_found`
  std::string if_unchanged;    // the obstacle, unless some view adds an edit
  bool is_found = false;

  // The first reason stays. An empty one is none.
  void refuse(const std::string& reason);
  // For text that several instances of a template share. Unless each gives these edits, none is made.
  void agree_on(const std::string& place, const common::TextEdits& same);
  void merge(const Plan& other);
  std::string first_obstacle(const ProjectFacts& facts) const;

 private:
  std::map<std::string, common::TextEdits> agreed_;
};

struct FixPlan : Plan, common::EditEffects {
  // What it leans on and cannot show, such as "`in` and `out` never overlap". Only `fix --assume` makes it.
  std::set<std::string> assumptions;
  // Each is an assumption unless its condition holds.
  std::vector<std::pair<Condition, std::string>> assumed_unless_shown;
  // Steps that need all files to have been read. They run before the conditions, and may add anything.
  std::vector<std::function<void(const ProjectFacts&, FixPlan&)>> completions;
  RuleData gathered;  // what those steps leave for one another

  Plan whole_moves;                        // that an edit to a struct calls for, but can do without
  std::map<std::string, Plan> references;  // likewise, by the name of the function
  std::set<std::string> reordered;         // the structs whose layout it is meant to change
  std::set<std::string> extended;          // likewise, those that it gives other members
  std::set<std::string> called_less;       // the functions, without scope, some of whose calls it removes
  bool changes_launches = false;
  bool reaches_every_file = false;
  bool depends_on_platform = false;  // even without an #if
  bool lacks_headers = false;

  void assume_unless(Condition is_shown, std::string assumption);
  std::set<std::string> all_assumptions(const ProjectFacts& facts) const;
  void merge(const FixPlan& other);
  void complete(const ProjectFacts& facts);
  bool concerns_view() const {
    return is_found || !edits.empty() || whole_moves.is_found || !references.empty();
  }
};

// Each adds what one view shows. A kind of fix that has none does not compile.
void plan_fix(const Program& program, const ByReference& fix, FixPlan& plan);
void plan_fix(const Program& program, const common::Align& fix, FixPlan& plan);
void plan_fix(const Program& program, const common::FollowContiguous& fix, FixPlan& plan);
void plan_fix(const Program& program, const common::ConstantIndex& fix, FixPlan& plan);
void plan_fix(const Program& program, const common::GridConstant& fix, FixPlan& plan);
void plan_fix(const Program& program, const common::HoldInRegisters& fix, FixPlan& plan);
void plan_fix(const Program& program, const common::Interleave& fix, FixPlan& plan);
void plan_fix(const Program& program, const common::KeepOnDevice& fix, FixPlan& plan);
void plan_fix(const Program& program, const common::MorePerThread& fix, FixPlan& plan);
void plan_fix(const Program& program, const common::MoveWhole& fix, FixPlan& plan);
void plan_fix(const Program& program, const common::PadRows& fix, FixPlan& plan);
void plan_fix(const Program& program, const common::ReduceInBlock& fix, FixPlan& plan);
void plan_fix(const Program& program, const common::ReduceInWarp& fix, FixPlan& plan);
void plan_fix(const Program& program, const common::ReorderFields& fix, FixPlan& plan);
void plan_fix(const Program& program, const common::SplitFields& fix, FixPlan& plan);
void plan_fix(const Program& program, const common::SpreadLoop& fix, FixPlan& plan);
void plan_fix(const Program& program, const common::TransposedCopy& fix, FixPlan& plan);
void plan_fix(const Program& program, const common::SwapXAndY& fix, FixPlan& plan);
void plan_fix(const Program& program, const common::WarpAccess& fix, FixPlan& plan);
void plan_fix(const Program& program, const common::WarpPerRow& fix, FixPlan& plan);
void plan_fix(const Program& program, const common::WidenBlock& fix, FixPlan& plan);

// The parts of those that other fixes use too.
void plan_reference(const Program& program, const clang::FunctionDecl& function, unsigned index, Plan& plan);
void plan_alignment(const Program& program, const clang::RecordDecl& record, unsigned alignment,
                    FixPlan& plan);
void plan_whole_moves(const Program& program, const common::OnElements& fix, Plan& plan, bool& lacks_headers);

}  // namespace check
