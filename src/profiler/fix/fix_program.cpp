#include "fix/fix_program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "common/files.hpp"
#include "fix/candidates.hpp"
#include "fix/original_lines.hpp"
#include "fix/patch.hpp"
#include "fix/planned_round.hpp"
#include "fix/rounds.hpp"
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
    keep_piped_input();
    best_ = unedited_ = bench_.first_profile();
    std::size_t round = 0;
    try {
      for (; run_round(round); ++round) listener_.progress("looking at what is left");
    } catch (const FixStopped& stopped) {
      // What earlier rounds kept has passed every check, and may have taken minutes to find.
      if (round > 0 && stopped.status > killed_by) conclude(false);
      throw;
    }
    conclude(options_.apply);
    if (!options_.apply) return;
    sources_.forget();
    final_headers_ = outcome_.headers;
  }

  // The sources and the program end as a pair, however the search ended.
  void clean_up() {
    const SourceJournal::Restored restored = restore_sources(sources_, listener_, "");
    if (!restored.files.empty() || !restored.left_alone.empty()) bench_.sources_changed();
    if (database_.empty() || !bench_.is_stale()) return;
    listener_.progress("building again, from the sources as they are and with the build's own flags");
    bench_.build.add_headers(final_headers_);
    bench_.rebuild();
  }

 private:
  void build_unedited() {
    listener_.progress("building");
    bench_.first_build();
    built_at_ = fs::file_time_type::clock::now();
    if (options_.database) {
      database_ = *options_.database;
      if (fs::is_directory(database_)) database_ /= "compile_commands.json";
      if (fs::exists(database_)) return;
      throw InputError(
          fmt::format("-p: there is no {}; leave -p out, or configure with "
                      "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                      database_.string()));
    }
    if (!bench_.build.commands().empty()) {
      database_ = scratch_.path() / "compile_commands.json";
      return common::write_bytes(database_, database_of(bench_.build.commands()));
    }
    database_ = database_near(run_.command.front()).value_or("");
    if (!database_.empty()) return;
    throw InputError(
        "the build ran no compiler that could be seen. If it had nothing to do, clean it first. If it "
        "compiles in "
        "a container or on a server, give nvcc -lineinfo -g. Name the folder of a compile_commands.json with "
        "-p");
  }

  // Returns whether it kept an edit, which may have uncovered another.
  bool run_round(std::size_t number) {
    std::vector<Attempt> attempts = attempts_for(best_);
    if (number > 0)
      carry_over(outcome_.attempts, attempts, changed_, cost_change(best_, best_, best_.kernels()).before);
    constexpr std::size_t most_rounds = 5;
    if (number == most_rounds)
      std::erase_if(attempts, [](const Attempt& each) { return each.verdict == Attempt::Verdict::pending; });
    if (const std::size_t count = pending_in(attempts).size(); count > 0)
      listener_.progress(
          fmt::format("reading the sources, for {} possible edit{}", count, count == 1 ? "" : "s"));
    PlannedRound round(std::move(attempts), best_, options_, checker_, database_);
    if (!round.root.empty()) root_ = round.root;
    const Selection kept = pending_in(round.attempts).empty() ? Selection() : search_in(round);
    for (Attempt& attempt : round.attempts) {
      attempt.round = number;
      lines_.renumber(attempt);
      outcome_.attempts.push_back(attempt);
    }
    if (!kept.empty()) keep(round, kept);
    return !kept.empty();
  }

  Selection search_in(PlannedRound& round) {
    for (const std::size_t index : pending_in(round.attempts)) enrol(round.plans[index]);
    if (!has_learnt_) learn_results();
    Found found = search(
        round.attempts, best_,
        {std::bind_front(&FixSession::try_edits, this, std::cref(round)),
         std::bind_front(&PlannedRound::clash, &round), std::bind_front(&PlannedRound::introduces, &round),
         std::bind_front(&FixSession::evidence_for, this), options_.assumes,
         [&](std::size_t index) { return round.plans[index].needs_include_path; }});
    best_ = std::move(found.measured);
    return found.kept;
  }

  void learn_results() {
    if (!unedited_.is_predicted) listener_.progress("learning the results and the noise");
    bench_.learn_results(unedited_);
    best_ = unedited_;
    has_learnt_ = true;
  }

  void enrol(const EditPlan& plan) {
    if (plan.needs_include_path) bench_.build.add_headers(installed_headers());
    for (const common::TextEdit& edit : plan.edits) {
      if (!sources_.enrol(edit.file, plan.units)) continue;
      const auto written = fs::last_write_time(edit.file);
      if (written > built_at_ && written <= fs::file_time_type::clock::now())
        throw FixStopped(edit.file + " was changed meanwhile, so the measurements no longer hold");
    }
  }

  void note_writing(bool has_changed) {
    if (has_changed) bench_.sources_changed();
  }

  std::string why_edits_are_lost(const common::TextEdits& edits) {
    for (const std::string& file : sources_.take_regenerated()) generated_.insert(file);
    for (const common::TextEdit& edit : edits) {
      if (generated_.contains(edit.file))
        return fmt::format(
            "the build writes {} anew, which undoes any edit. Compile the files that it comes from",
            fs::proximate(edit.file).string());
    }
    return "";
  }

  TriedBuild try_edits(const PlannedRound& round, const Selection& kept, const Selection& added,
                       Scrutiny scrutiny) {
    const auto why_lost = [&] { return why_edits_are_lost(round.edits_of(added)); };
    if (std::string reason = why_lost(); !reason.empty())
      return {Attempt::Verdict::refused, std::move(reason)};
    std::vector<std::string> names;
    for (const std::size_t index : added) names.push_back(listener_.name_of(round.attempts[index]));
    listener_.progress(
        fmt::format("{} {}", scrutiny == Scrutiny::glance ? "timing" : "trying", fmt::join(names, "; ")));
    Selection all = kept;
    all.insert(all.end(), added.begin(), added.end());
    const auto put_edits = [&](bool are_in) {
      note_writing(are_in ? sources_.write(round.edits_of(all)) : sources_.write_originals());
    };
    put_edits(true);
    return bench_.try_sources({best_, round.known_edit(kept_edit_, all), scrutiny, put_edits, why_lost});
  }

  VerifiedBy evidence_for(const Attempt& attempt, const Comparison& comparison) const {
    return comparison.evidence_for(unedited_.names_of(attempt.kernels));
  }

  // The next round's edits are planned on the text that holds these.
  void keep(const PlannedRound& round, const Selection& kept) {
    changed_.clear();
    for (const std::size_t index : kept) {
      changed_.merge(round.attempts[index].reach());
      if (round.plans[index].needs_include_path) outcome_.headers = installed_headers();
    }
    kept_edit_ = round.known_edit(kept_edit_, kept);
    lines_.follow(round.edits_of(kept), std::bind_front(&SourceJournal::kept_text, &sources_));
    sources_.keep(round.edits_of(kept));
    note_writing(sources_.write({}));
    built_at_ = fs::file_time_type::clock::now();
  }

  void conclude(bool applies) {
    outcome_.patch = patch_of(sources_, root_);
    outcome_.is_applied = applies;
    note_writing(applies ? sources_.write({}) : sources_.write_originals());
    if (root_ != fs::current_path()) outcome_.patch_root = root_;
    if (!unedited_.costs.empty())
      outcome_.total = cost_change(unedited_, best_, kernels_of_both(unedited_, best_));
    for (const std::string& label : unedited_.kernels())
      outcome_.untimed_kernels += unedited_.knows_cost_of(label) ? 0U : 1U;
    outcome_.comparison = best_.comparison;
    outcome_.build_tool = bench_.build.tool();
    bench_.describe(outcome_);
    // The result comes first, because the last build may be long.
    listener_.deliver(outcome_, unedited_, best_);
  }

  const FixOptions& options_;
  const RunOptions& run_;
  const FixListener& listener_;
  SourceJournal& sources_;
  Checker checker_;
  Workbench bench_;
  PrivateFolder scratch_;
  fs::path database_;  // empty until the first build has succeeded
  fs::path root_ = fs::current_path();
  fs::file_time_type built_at_;
  bool has_learnt_ = false;
  MeasuredBuild unedited_, best_;
  KnownEdit kept_edit_;
  Labels changed_;                   // by the last round
  std::set<std::string> generated_;  // the sources that the build writes
  OriginalLines lines_;
  std::string final_headers_;  // which the sources need once they are left edited
  FixOutcome outcome_;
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
