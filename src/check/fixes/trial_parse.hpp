// Parses edited text in memory, to see that it still compiles, and that no call or other layout has changed.
#pragma once

#include "check/ast/unit_views.hpp"
#include "common/layout_change.hpp"
#include "common/text_edits.hpp"

namespace check {

// How often each of the user's functions is named, by its name and its rank among those of that name.
struct CallCount {
  Location place;
  int calls = 0;
};
using CallCounts = std::map<std::pair<std::string, std::size_t>, CallCount>;
void count_calls(const Program& program, ViewFacts& facts);

struct ViewState {
  std::vector<Remark> errors;
  Layouts layouts;
  CallCounts calls;
};
using ProjectState = std::map<Unit, std::map<View, ViewState>>;

// Whether a compiler takes this view. The others are only consulted, and may have errors anyway.
bool is_compiled(const Unit& unit, const View& view);

void add_state(const UnitViews& views, ProjectState& state);

struct TrialParse {
  common::TextEdits edits;
  std::set<std::string> units;
  bool needs_every_view = false;  // and not only those that a compiler of this build takes
};

// For each trial, the same views of its units after its edits. All are parsed side by side.
std::vector<ProjectState> states_after(const std::vector<TrialParse>& trials, const ProjectState& before,
                                       const Settings& settings);

// As in FixPlan.
struct MeantChanges {
  std::set<std::string> reordered, extended, called_less;
};

// Empty if the edits broke nothing.
std::string damage_in(const ProjectState& before, const ProjectState& after, const MeantChanges& meant);

common::LayoutChange layout_change_in(const ProjectState& before, const ProjectState& after,
                                      const std::set<std::string>& reordered);

}  // namespace check
