#include "check/cli/fix_findings.hpp"

#include <fmt/format.h>

#include "check/core/source_text.hpp"
#include "check/fixes/planner.hpp"
#include "check/output/report.hpp"
#include "common/files.hpp"

namespace check {
namespace {

struct Round {
  common::TextEdits edits;
  std::size_t repaired = 0;
};

// Takes the repairs that hold and do not overlap, and notes why each other one was left.
Round choose_repairs(const std::vector<Unit>& units, const Settings& settings, Outcome& outcome) {
  std::vector<Finding*> findings;
  std::vector<Request> requests;
  for (Finding& finding : outcome.findings) {
    if (finding.severity == Severity::note || !finding.repair) continue;
    findings.push_back(&finding);
    requests.push_back(std::visit([](const auto& repair) { return Request(repair); }, *finding.repair));
  }
  Round round;
  if (requests.empty()) return round;
  const std::vector<ProvedEdits> proved = prove_edits(requests, units, settings, EditUse::together);
  for (std::size_t index = 0; index < proved.size(); ++index) {
    const ProvedEdits& repair = proved[index];
    // An alignment must not trade its finding for a C2719.
    const std::string& obstacle =
        repair.still_by_value.empty() ? repair.obstacle : *repair.still_by_value.begin();
    if (!obstacle.empty()) {
      findings[index]->notes.push_back({findings[index]->where, "not fixed: " + obstacle});
    } else if (!repair.assumptions.empty()) {
      findings[index]->notes.push_back(
          {findings[index]->where, "not fixed: it cannot be shown that " + *repair.assumptions.begin()});
    } else if (!common::clash(round.edits, repair.edits)) {
      round.edits.insert(repair.edits.begin(), repair.edits.end());
      ++round.repaired;
    }
  }
  return round;
}

}  // namespace

void fix_findings(const std::vector<Unit>& units, const Settings& settings, Outcome& outcome,
                  const std::function<Outcome()>& check_again) {
  if (!outcome.failures.empty()) {
    fmt::print(stderr,
               "aligned-check: nothing was fixed, because what could not be parsed may rule out an edit\n");
    return;
  }
  // Of two repairs that overlap, one waits for the next round.
  constexpr int most_rounds = 5;
  std::set<std::string> files;
  std::size_t repaired = 0;
  for (int count = 0; count < most_rounds; ++count) {
    const Round round = choose_repairs(units, settings, outcome);
    if (round.edits.empty()) break;
    const std::map<std::string, std::string> texts = common::edited_texts(round.edits, read_file);
    try {
      common::write_bytes(texts);
    } catch (const std::system_error& error) {
      throw InputError(error.what());
    }
    for (const auto& [file, text] : texts) files.insert(file);
    repaired += round.repaired;
    outcome = check_again();
  }
  fmt::print(stderr, "aligned-check: fixed {} in {}\n", counted(repaired, "finding"),
             counted(files.size(), "file"));
}

}  // namespace check
