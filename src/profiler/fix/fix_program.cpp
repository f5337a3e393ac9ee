#include "fix/fix_program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "common/files.hpp"
#include "fix/candidates.hpp"
#include "fix/checker.hpp"
#include "fix/compile_commands.hpp"
#include "fix/patch.hpp"
#include "fix/workbench.hpp"
#include "recording/input_error.hpp"

namespace coalesce {
namespace {

namespace fs = std::filesystem;

SourceJournal::Restored restore_sources(SourceJournal& sources, const FixListener& listener,
                                        const char* occasion) {
  SourceJournal::Restored restored = sources.restore();
  for (const std::string& file : restored.files)
    listener.progress(fmt::format("restored {}{}", fs::proximate(file).string(), occasion));
  for (const auto& [file, copy] : restored.left_alone) {
    listener.progress(
        fmt::format("{} was changed while it held a trial edit, and is left as it is. Its original is {}",
                    fs::proximate(file).string(), fs::proximate(copy).string()));
  }
  return restored;
}

// Returns the files that could not be put back.
std::vector<std::string> undo_killed_runs(SourceJournal& sources, const FixListener& listener) {
  std::vector<std::string> left_edited;
  const auto undo = [&](SourceJournal& journal) {
    for (const auto& [file, copy] :
         restore_sources(journal, listener, ", which an earlier run had left edited").left_alone)
      left_edited.push_back(fs::proximate(file));
  };
  undo(sources);
  for (const fs::path& home : homes_of_other_journals()) {
    SourceJournal other(home);
    undo(other);
  }
  return left_edited;
}

class FixSession {
 public:
  FixSession(const FixOptions& options, const RunOptions& run, const FixListener& listener,
             SourceJournal& sources)
      : options_(options), run_(run), listener_(listener), sources_(sources), bench_(options, run) {}

  void run(std::vector<std::string> left_edited) {
    outcome_.left_edited = std::move(left_edited);
    build_unedited();
    listener_.progress("profiling");
    MeasuredBuild unedited = bench_.first_profile();
    outcome_.attempts = attempts_for(unedited);
    plan();
    Found found{{}, unedited};
    if (!pending().empty()) {
      if (!unedited.is_predicted) listener_.progress("learning the results and the noise");
      bench_.learn_results(unedited);
      found = search(outcome_.attempts, unedited,
                     {std::bind_front(&FixSession::try_edits, this),
                      [&](std::size_t a, std::size_t b) { return clash(plans_[a].edits, plans_[b].edits); }});
    }
    conclude(unedited, found);
    // The result comes first, because the last build may be long.
    listener_.deliver(outcome_, unedited, found.measured);
    if (options_.apply) sources_.forget();
  }

  // The sources and the program end as a pair, however the search ended.
  void clean_up() {
    const SourceJournal::Restored restored = restore_sources(sources_, listener_, "");
    if (!restored.files.empty() || !restored.left_alone.empty()) bench_.sources_changed();
    if (!bench_.is_stale()) return;
    listener_.progress("building again, so that the program matches the sources");
    bench_.rebuild();
  }

 private:
  Selection pending() const {
    Selection indices;
    for (std::size_t i = 0; i < outcome_.attempts.size(); ++i) {
      if (outcome_.attempts[i].verdict == Attempt::Verdict::pending) indices.push_back(i);
    }
    return indices;
  }

  std::vector<Fix> fixes_of(const Selection& selection) const {
    std::vector<Fix> fixes;
    for (const std::size_t index : selection) fixes.push_back(outcome_.attempts[index].advice.fix);
    return fixes;
  }

  common::TextEdits edits_of(const Selection& selection) const {
    common::TextEdits edits;
    for (const std::size_t index : selection)
      edits.insert(plans_[index].edits.begin(), plans_[index].edits.end());
    return edits;
  }

  std::optional<std::string> known_database() const {
    if (options_.database) return options_.database;
    return fs::exists(run_.command.front()) ? database_near(run_.command.front()) : std::nullopt;
  }

  void build_unedited() {
    listener_.progress("building");
    const std::string log = bench_.first_build(!known_database());
    built_at_ = fs::file_time_type::clock::now();
    if (const auto known = known_database()) {
      database_ = *known;
      if (fs::is_directory(database_)) database_ /= "compile_commands.json";
      if (fs::exists(database_)) return;
      throw InputError(fmt::format("-p: there is no {}; configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                                   database_.string()));
    }
    const auto commands = database_from(options_.build + "\n" + log);
    if (!commands) {
      throw InputError(
          "the build shows no compiler's command line, so its files and flags are unknown. Name the folder "
          "of a compile_commands.json with -p; CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, "
          "and `bear` for any other build");
    }
    database_ = scratch_.path() / "compile_commands.json";
    common::write_bytes(database_, *commands);
  }

  void plan() {
    const Selection wanted = pending();
    if (wanted.empty()) return;
    listener_.progress("reading the sources");
    EditPlans plans = checker_.plan(fixes_of(wanted), database_);
    root_ = plans.root;
    plans_.resize(outcome_.attempts.size());
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      plans_[wanted[i]] = std::move(plans.each.at(i));
      adopt(wanted[i]);
    }
  }

  void adopt(std::size_t index) {
    const EditPlan& plan = plans_[index];
    Attempt& attempt = outcome_.attempts[index];
    attempt.reason = plan.obstacle;
    attempt.left_out = plan.left_out;
    if (!attempt.reason.empty()) {
      attempt.verdict = Attempt::Verdict::refused;
      plans_[index] = {};
      return;
    }
    if (!plan.left_out.why_not_whole.empty()) {
      // The prediction was for more than this edit.
      attempt.predicted_efficiency = attempt.predicted_speed_up = std::nullopt;
      if (auto* fix = common::part_of<common::ChangesStruct>(attempt.advice.fix)) fix->moves_whole = false;
    }
    // One edit to a template serves all of its instantiations.
    const auto twin = std::ranges::find(plans_, plan.edits, &EditPlan::edits);
    if (&*twin != &plan) {
      attempt.verdict = Attempt::Verdict::superseded;
      Attempt& first = outcome_.attempts[static_cast<std::size_t>(twin - plans_.begin())];
      first.bystanders.merge(attempt.reach());
      first.predicted_speed_up.reset();
    }
    for (const common::TextEdit& edit : plan.edits) {
      sources_.enrol(edit.file, plan.units);
      const auto written = fs::last_write_time(edit.file);
      if (written > built_at_ && written <= fs::file_time_type::clock::now())
        throw FixStopped(edit.file + " was changed meanwhile, so the measurements no longer hold");
    }
  }

  void write(const Selection& selection) {
    if (sources_.write(edits_of(selection))) bench_.sources_changed();
  }

  TriedBuild try_edits(const Selection& kept, const Selection& added) {
    std::vector<std::string> names;
    const std::vector<Fix> fixes = fixes_of(added);
    std::ranges::transform(fixes, std::back_inserter(names), listener_.name_of);
    listener_.progress(fmt::format("trying {}", fmt::join(names, "; ")));
    Selection all = kept;
    all.insert(all.end(), added.begin(), added.end());
    write(all);
    KnownEdit edit;
    for (const std::size_t index : all) edit.layout_changes.push_back(plans_[index].layout_change);
    return bench_.try_sources(edit, [&](bool are_in) { write(are_in ? all : Selection()); });
  }

  void conclude(const MeasuredBuild& unedited, const Found& found) {
    outcome_.patch = patch_of(edits_of(found.kept), sources_, root_);
    outcome_.is_applied = options_.apply;
    write(options_.apply ? found.kept : Selection());
    if (root_ != fs::current_path()) outcome_.patch_root = root_;
    const Labels kernels = unedited.kernels();
    if (!unedited.costs.empty()) outcome_.total = cost_change(unedited, found.measured, kernels);
    for (const std::string& label : kernels)
      outcome_.untimed_kernels += unedited.knows_cost_of(label) ? 0U : 1U;
    outcome_.comparison = found.measured.comparison;
    for (const std::size_t index : found.kept) {
      Attempt& attempt = outcome_.attempts[index];
      attempt.evidence = outcome_.comparison.evidence_for(unedited.names_of(attempt.kernels));
    }
    outcome_.headers = installed_headers();
    bench_.describe(outcome_);
    outcome_.builds += bench_.is_stale() ? 1U : 0U;
  }

  const FixOptions& options_;
  const RunOptions& run_;
  const FixListener& listener_;
  SourceJournal& sources_;
  Checker checker_;
  Workbench bench_;
  PrivateFolder scratch_;
  fs::path database_;
  fs::path root_ = fs::current_path();
  fs::file_time_type built_at_;
  FixOutcome outcome_;
  std::vector<EditPlan> plans_;  // one for each attempt
};

}  // namespace

void fix_program(const FixOptions& options, const RunOptions& run, const FixListener& listener) {
  defer_interruptions();
  SourceJournal sources(journal_home());
  const std::vector<std::string> left_edited = undo_killed_runs(sources, listener);
  FixSession session(options, run, listener, sources);
  std::exception_ptr failure;
  try {
    session.run(left_edited);
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  try {
    session.clean_up();
  } catch (const FixStopped& stopped) {
    listener.progress("the program may not match the sources: build it again");
    if (!failure) throw;
    listener.progress(stopped.what());
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace coalesce
