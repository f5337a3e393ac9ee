// Parses edited text in memory, to see that it still compiles and that no other layout has changed.
#pragma once

#include "check/ast/unit_views.hpp"
#include "common/layout_change.hpp"
#include "common/text_edits.hpp"

namespace check {

struct ViewState {
  std::vector<Remark> errors;
  Layouts layouts;
};
using ProjectState = std::map<Unit, std::map<View, ViewState>>;

void add_state(const UnitViews& views, ProjectState& state);

// The same views of these units, after the edits.
ProjectState state_after(const common::TextEdits& edits, const std::set<std::string>& units,
                         const ProjectState& before, Settings settings);

// Empty if the edits broke nothing.
std::string damage_in(const ProjectState& before, const ProjectState& after,
                      const std::set<std::string>& reordered);

common::LayoutChange layout_change_in(const ProjectState& before, const ProjectState& after,
                                      const std::set<std::string>& reordered);

}  // namespace check
