#include "check/fixes/trial_parse.hpp"

#include <fmt/format.h>

#include "check/ast/program.hpp"
#include "check/core/source_text.hpp"
#include "check/driver/check_project.hpp"

namespace check {
namespace {

// An edit moves the lines, which the key of a struct without a name holds. Such a struct is not compared.
void for_each_layout(const ProjectState& before, const ProjectState& after,
                     llvm::function_ref<void(const View&, const RecordLayout&, const RecordLayout&)> visit) {
  for (const auto& [unit, views] : after) {
    for (const auto& [view, state] : views) {
      const Layouts& earlier = before.at(unit).at(view).layouts;
      for (const auto& [key, layout] : state.layouts) {
        if (const auto old = earlier.find(key); old != earlier.end()) visit(view, old->second, layout);
      }
    }
  }
}

// A parameter that has become const can lose its calls to another overload.
std::string lost_call(const ProjectState& before, const ProjectState& after, const MeantChanges& meant) {
  for (const auto& [unit, views] : after) {
    for (const auto& [view, state] : views) {
      for (const auto& [function, old] : before.at(unit).at(view).calls) {
        if (meant.called_less.contains(function.first.substr(function.first.rfind(':') + 1))) continue;
        const auto now = state.calls.find(function);
        if (now != state.calls.end() && now->second.calls >= old.calls) continue;
        return fmt::format("after the edit, a call of '{}' ({}) would go to another overload", function.first,
                           line_of(old.place));
      }
    }
  }
  return "";
}

}  // namespace

void count_calls(const Program& program, ViewFacts& facts) {
  for (const Program::Use& use : program.uses) {
    const clang::FunctionDecl& written = *as_written(*use.callee).getCanonicalDecl();
    // A lambda has no overloads, and the name of its conversion spells its parameters.
    if (!written.isUserProvided() || !program.sources.is_users(written) ||
        llvm::isa<clang::CXXConversionDecl>(written))
      continue;
    // An edit moves places and changes signatures, but not the order of declarations.
    const auto is_earlier = [&](const clang::NamedDecl* other) {
      const clang::FunctionDecl* overload = other->getAsFunction();
      return overload != nullptr && !overload->isImplicit() &&
             overload->getCanonicalDecl()->getLocation() < written.getLocation();
    };
    const auto rank = llvm::count_if(
        written.getDeclContext()->getRedeclContext()->lookup(written.getDeclName()), is_earlier);
    std::string name = written.getNameAsString();
    if (const auto* scope = llvm::dyn_cast<clang::NamedDecl>(written.getDeclContext()))
      name.insert(0, plain_name(*scope).str() + "::");
    CallCount& count = facts.rules.of<CallCounts>()[{name, static_cast<std::size_t>(rank)}];
    count = {program.locate(written.getLocation()), count.calls + 1};
  }
}

bool is_compiled(const Unit& unit, const View& view) {
  return (unit.language != Language::cuda || view.pass != Pass::plain_host) && !view.library_target;
}

void add_state(const UnitViews& views, ProjectState& state) {
  for (const auto& [view, facts] : views.parsed()) {
    if (view.library_target) continue;
    ViewState& known = state[views.unit][view] = {{}, facts.layouts, facts.rules.of<CallCounts>()};
    for (const ParseError& error : facts.errors) known.errors.push_back(error.remark);
  }
}

std::vector<ProjectState> states_after(const std::vector<TrialParse>& trials, const ProjectState& before,
                                       const Settings& settings) {
  struct Task {
    std::size_t trial;
    const Unit* unit;
    View view;
    ProjectState state;
  };
  std::vector<Settings> edited(trials.size(), settings);
  std::vector<Task> tasks;
  for (std::size_t trial = 0; trial < trials.size(); ++trial) {
    edited[trial].edited_texts = common::edited_texts(trials[trial].edits, read_file);
    for (const auto& [unit, views] : before) {
      for (const auto& [view, state] : views) {
        const bool is_built = is_compiled(unit, view) && view.on_windows() == (unit.msvc || runs_on_windows);
        if (trials[trial].units.contains(unit.file) && (is_built || trials[trial].needs_every_view))
          tasks.push_back({trial, &unit, view});
      }
    }
  }
  in_parallel(tasks.size(), settings.jobs, [&](std::size_t index) {
    Task& task = tasks[index];
    UnitViews views(*task.unit, edited[task.trial], count_calls);
    views[task.view];
    add_state(views, task.state);
  });
  std::vector<ProjectState> after(trials.size());
  for (Task& task : tasks) after[task.trial][*task.unit].merge(task.state[*task.unit]);
  return after;
}

std::string damage_in(const ProjectState& before, const ProjectState& after, const MeantChanges& meant) {
  for (const auto& [unit, views] : after) {
    for (const auto& [view, state] : views) {
      const std::vector<Remark>& old_errors = before.at(unit).at(view).errors;
      for (const Remark& error : state.errors) {
        if (!is_compiled(unit, view) || std::ranges::count(state.errors, error.message, &Remark::message) <=
                                            std::ranges::count(old_errors, error.message, &Remark::message))
          continue;
        return fmt::format("after the edit, {} would not compile: {}", line_of(error.where), error.message);
      }
    }
  }
  std::string damage = lost_call(before, after, meant);
  for_each_layout(before, after, [&](const View& view, const RecordLayout& old, const RecordLayout& now) {
    const bool is_same =
        old.size == now.size &&
        std::ranges::equal(old.members, now.members, {}, &Member::offset_bits, &Member::offset_bits);
    const bool is_meant =
        meant.extended.contains(old.name) || (meant.reordered.contains(old.name) && now.size <= old.size);
    if (is_same || is_meant || !damage.empty()) return;
    damage = fmt::format(
        "{} defines '{}', whose layout would change ({} bytes before and {} after, in the {} view)",
        line_of(old.where), old.name, old.size, now.size, view.name());
  });
  return damage;
}

common::LayoutChange layout_change_in(const ProjectState& before, const ProjectState& after,
                                      const std::set<std::string>& reordered) {
  common::LayoutChange change;
  for_each_layout(before, after, [&](const View& view, const RecordLayout& old, const RecordLayout& now) {
    if (view.pass != Pass::device || view.on_windows() || !reordered.contains(old.name)) return;
    change = {old.size, now.size, {}};
    for (const Member& member : old.members) {
      const auto moved = std::ranges::find(now.members, member.name, &Member::name);
      if (moved != now.members.end())
        change.fields.push_back({member.offset_bits / 8, moved->offset_bits / 8, member.size_bits / 8});
    }
  });
  return change;
}

}  // namespace check
