#include "check/fixes/planner.hpp"

#include <llvm/Support/CrashRecoveryContext.h>

#include <mutex>

#include "check/core/source_text.hpp"
#include "check/driver/check_project.hpp"
#include "check/fixes/plan.hpp"
#include "check/fixes/siblings.hpp"
#include "check/fixes/trial_parse.hpp"
#include "common/ownership.hpp"

namespace check {
namespace {

using Batch = std::vector<std::size_t>;  // of requests whose edits do not clash

// What a view leaves for its unit.
struct ViewPlans {
  SeenText seen;
  std::set<std::size_t> concerns;  // the indices of requests
  bool reaches_every_file = false;
  bool depends_on_platform = false;
};

void plan_request(const Program& program, const Request& request, FixPlan& plan) {
  if (const auto* reference = std::get_if<ByReference>(&request)) return plan_fix(program, *reference, plan);
  std::visit([&](const auto& fix) { plan_fix(program, fix, plan); },
             std::get<common::MechanicalFix>(request));
}

// Code that only another platform compiles would otherwise count as unseen.
void consult_other_platforms(UnitViews& views) {
  ViewPlans all;
  for (const auto& [view, facts] : views.parsed()) {
    all.reaches_every_file |= facts.rules.of<ViewPlans>().reaches_every_file;
    all.depends_on_platform |= facts.rules.of<ViewPlans>().depends_on_platform;
  }
  const Questions asked = views[views.main_view()].asked;
  if (all.depends_on_platform || (all.reaches_every_file && (asked.word_size || asked.nvrtc))) {
    views.consult_every_view();
  } else if (all.reaches_every_file && asked.platform && !runs_on_windows &&
             views.toolchain.can_view_windows()) {
    const Platform other = views.main_view().on_windows() ? Platform::gnu_linux : Platform::windows_x64;
    views[views.view_of(other, views.is_cuda() ? Pass::nvcc_host : Pass::plain_host)];
  }
}

class Planner {
 public:
  Planner(const std::vector<Request>& requests, const std::vector<Unit>& units, const Settings& settings,
          EditUse use)
      : requests_(requests),
        use_(use),
        settings_(settings),
        root_(root_of(units)),
        plans_(requests.size()),
        proved_(requests.size()),
        concerned_(requests.size()) {
    const Rule planning{{"edits", ""},
                        Code::all,
                        std::bind_front(&Planner::read_view, this),
                        std::bind_front(&Planner::finish_unit, this)};
    const Outcome outcome = check_project(units, settings, {&planning}).outcome;
    if (!outcome.failures.empty()) {
      const Gap& failure = outcome.failures.front();
      unparsed_ = fmt::format("'{}' could not be parsed ({})", display_path(failure.file), failure.cause());
    }
    facts_.conclude(root_);
  }

  std::vector<ProvedEdits> prove() {
    std::vector<Batch> batches;
    for (std::size_t index = 0; index < plans_.size(); ++index) {
      plans_[index].complete(facts_);
      proved_[index].units = concerned_[index];
      conclude(plans_[index], proved_[index]);
      proved_[index].unread_sources = facts_.unseen.take_unread_sources();
      if (!proved_[index].obstacle.empty()) continue;
      const auto fits = [&](const auto& batch) {
        return !common::clash(edits_of(batch), proved_[index].edits);
      };
      const auto batch = llvm::find_if(batches, fits);
      (batch != batches.end() ? *batch : batches.emplace_back()).push_back(index);
    }
    try_in_memory(batches);
    for (ProvedEdits& each : proved_) {
      if (!each.obstacle.empty())
        each = {.obstacle = each.obstacle,
                .unread_sources = each.unread_sources,
                .has_unparsed_file = !unparsed_.empty(),
                .lacks_headers = each.lacks_headers};
    }
    return proved_;
  }

 private:
  void read_view(const Program& program, ViewFacts& view_facts) {
    count_calls(program, view_facts);
    ViewPlans& left = view_facts.rules.of<ViewPlans>();
    std::vector<FixPlan> plans(requests_.size());
    for (std::size_t index = 0; index < plans.size(); ++index) {
      plan_request(program, requests_[index], plans[index]);
      if (!plans[index].concerns_view()) continue;
      left.concerns.insert(index);
      left.reaches_every_file |= plans[index].reaches_every_file;
      left.depends_on_platform |= plans[index].depends_on_platform;
    }
    const std::scoped_lock lock(turn_);
    for (const auto& [all, more] : llvm::zip(plans_, plans)) all.merge(more);
    if (!is_compiled(program.request.unit, program.request.view)) return;
    const bool changes_launches = llvm::any_of(plans, std::mem_fn(&FixPlan::changes_launches));
    // A crash that the parser's own guard caught would leave the lock held.
    if (!llvm::CrashRecoveryContext().RunSafely([&] { facts_.add(program, changes_launches); }))
      crashed_ = display_path(program.request.unit.file);
    left.seen = text_seen_by(program);
  }

  Findings finish_unit(UnitViews& views) {
    consult_other_platforms(views);
    const std::scoped_lock lock(turn_);
    add_state(views, before_);
    for (const auto& [view, view_facts] : views.parsed()) {
      ViewPlans& left = view_facts.rules.of<ViewPlans>();
      for (const std::size_t index : left.concerns) concerned_[index].insert(views.unit.file);
      for (const auto& [file, bytes] : left.seen) includers_[file].insert(views.unit.file);
      for (const ParseError& error : view_facts.errors) {
        if (error.harmless) leave_out(left.seen, *error.harmless);
        // In the views that the build uses, such an error fails the file instead.
        if (!error.harmless && view.platform != views.main_view().platform) left.seen.clear();
      }
      facts_.unseen.add(left.seen);
    }
    return {};
  }

  std::string obstacle_to(const Plan& plan) const {
    std::string obstacle = plan.first_obstacle(facts_);
    std::set<std::string> files;
    for (const common::TextEdit& edit : plan.edits) files.insert(edit.file);
    for (const std::string& file : files) {
      if (obstacle.empty()) obstacle = common::why_not_editable(file, root_);
      if (obstacle.empty() && is_utf16(read_file(file)))
        obstacle = display_path(file) + " is saved as UTF-16; save it as UTF-8";
    }
    return obstacle;
  }

  void conclude(const FixPlan& plan, ProvedEdits& proved) const {
    proved.lacks_headers = plan.lacks_headers;
    const bool needs_unparsed = !unparsed_.empty() && (plan.reaches_every_file || !plan.is_found);
    proved.obstacle = !crashed_.empty() ? "the pointers of '" + crashed_ + "' could not be followed"
                      : needs_unparsed  ? unparsed_
                                        : obstacle_to(plan);
    if (!proved.obstacle.empty()) return;
    proved.edits = plan.edits;
    proved.effects = static_cast<const common::EditEffects&>(plan);
    proved.assumptions = plan.all_assumptions(facts_);
    const auto add_if_possible = [&](const Plan& part) {
      std::string obstacle = obstacle_to(part);
      if (obstacle.empty() && common::clash(proved.edits, part.edits)) obstacle = "its edits would overlap";
      if (obstacle.empty()) proved.edits.insert(part.edits.begin(), part.edits.end());
      return obstacle;
    };
    proved.why_not_whole = add_if_possible(plan.whole_moves);
    for (const auto& [function, reference] : plan.references) {
      if (const std::string obstacle = add_if_possible(reference); !obstacle.empty()) {
        proved.still_by_value.insert(
            fmt::format("{} still takes it by value, which 32-bit MSVC before 2017 refuses: {}",
                        function.substr(0, function.find('\n')), obstacle));
      }
    }
    for (const common::TextEdit& edit : proved.edits) {
      if (const auto units = includers_.find(edit.file); units != includers_.end())
        proved.units.insert(units->second.begin(), units->second.end());
    }
  }

  common::TextEdits edits_of(llvm::ArrayRef<std::size_t> batch) const {
    common::TextEdits edits;
    for (const std::size_t index : batch)
      edits.insert(proved_[index].edits.begin(), proved_[index].edits.end());
    return edits;
  }

  TrialParse trial_of(const Batch& batch) const {
    TrialParse trial{edits_of(batch)};
    for (const std::size_t index : batch) {
      const FixPlan& plan = plans_[index];
      trial.needs_every_view |= plan.reaches_every_file || plan.depends_on_platform;
      // A file that only includes an edited function does not use it, and its build will show an error.
      const bool is_local = use_ == EditUse::one_by_one && !plan.reaches_every_file && plan.extended.empty();
      const std::set<std::string>& units = is_local ? concerned_[index] : proved_[index].units;
      trial.units.insert(units.begin(), units.end());
      for (const common::TextEdit& edit : proved_[index].edits) {
        const auto includers = includers_.find(edit.file);
        const auto is_parsed = [&](const std::string& unit) { return trial.units.contains(unit); };
        if (includers != includers_.end() && llvm::none_of(includers->second, is_parsed))
          trial.units.insert(includers->second.begin(), includers->second.end());
      }
    }
    return trial;
  }

  // Returns those that fail, and blames the last request of each.
  std::vector<Batch> failures_among(const std::vector<Batch>& batches) {
    std::vector<TrialParse> trials;
    std::ranges::transform(batches, std::back_inserter(trials), std::bind_front(&Planner::trial_of, this));
    const std::vector<ProjectState> states = states_after(trials, before_, settings_);
    std::vector<Batch> failures;
    for (const auto& [batch, after] : llvm::zip(batches, states)) {
      MeantChanges meant;
      for (const std::size_t index : batch) {
        const FixPlan& plan = plans_[index];
        meant.reordered.insert(plan.reordered.begin(), plan.reordered.end());
        meant.extended.insert(plan.extended.begin(), plan.extended.end());
        meant.called_less.insert(plan.called_less.begin(), plan.called_less.end());
        proved_[index].layout_change = layout_change_in(before_, after, plan.reordered);
      }
      proved_[batch.back()].obstacle = damage_in(before_, after, meant);
      if (!proved_[batch.back()].obstacle.empty()) failures.push_back(batch);
    }
    return failures;
  }

  // Whole batches first, since those nearly always pass.
  void try_in_memory(const std::vector<Batch>& batches) {
    std::vector<Batch> alone;
    for (const Batch& failed : failures_among(batches)) {
      if (failed.size() == 1) continue;
      Batch passed;
      for (const std::size_t index : failed) {
        if (use_ == EditUse::one_by_one) {
          alone.push_back({index});
          continue;
        }
        passed.push_back(index);
        if (!failures_among({passed}).empty()) passed.pop_back();
      }
    }
    failures_among(alone);
  }

  const std::vector<Request>& requests_;
  const EditUse use_;
  const Settings& settings_;
  const std::filesystem::path root_;
  std::mutex turn_;
  ProjectFacts facts_;
  ProjectState before_;
  std::map<std::string, std::set<std::string>> includers_;
  std::vector<FixPlan> plans_;
  std::vector<ProvedEdits> proved_;
  std::vector<std::set<std::string>> concerned_;  // the units in which each request found its subject
  std::string unparsed_, crashed_;
};

}  // namespace

std::filesystem::path root_of(const std::vector<Unit>& units) {
  std::set<std::string> files;
  for (const Unit& unit : units) files.insert(unit.file);
  return common::project_root(files);
}

std::vector<ProvedEdits> prove_edits(const std::vector<Request>& requests, const std::vector<Unit>& units,
                                     Settings settings, EditUse use) {
  settings.plans_edits = true;
  const Prover prove = [&](const auto& asked, const auto& read) {
    return Planner(asked, read, settings, use).prove();
  };
  std::vector<ProvedEdits> proved = prove(requests, units);
  retry_with_siblings(requests, units, proved, prove);
  return proved;
}

}  // namespace check
