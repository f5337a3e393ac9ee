#include "check/output/suppression.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "check/core/source_text.hpp"

namespace check {
namespace {

using llvm::StringRef;

bool hides(StringRef line, unsigned number, Finding& finding, const std::vector<RuleInfo>& rules) {
  if (!line.contains("aligned-check:")) return false;
  static const llvm::Regex comment(R"((//|/\*).*aligned-check: *ignore(-file)? *([[(]([^])]*)[])])?)");
  llvm::SmallVector<StringRef> parts;
  if (!comment.match(line, &parts)) return false;
  const bool alone = line.ltrim().starts_with(parts[1]);
  const bool whole_file = !parts[2].empty();
  const bool applies =
      whole_file || number == finding.where.line || (alone && number + 1 == finding.where.line);
  if (!applies) return false;
  if (parts[3].empty()) return true;
  llvm::SmallVector<StringRef> names;
  llvm::SplitString(parts[4], names, ", ");
  for (const StringRef name : names) {
    if (name.str() == finding.rule) return true;
    if (std::ranges::count(rules, name.str(), &RuleInfo::name) == 0)
      finding.notes.push_back({{finding.where.file, number, 1}, "'" + name.str() + "' is not a rule"});
  }
  return false;
}

}  // namespace

void apply_suppressions(Outcome& outcome) {
  SourceText text;
  std::vector<Finding> kept;
  for (Finding& finding : outcome.findings) {
    unsigned number = 0;
    bool hidden = false;
    for (const std::string& line : text.lines(finding.where.file))
      hidden = hidden || hides(line, ++number, finding, outcome.rules);
    if (!hidden) kept.push_back(std::move(finding));
  }
  outcome.hidden += outcome.findings.size() - kept.size();
  outcome.findings = std::move(kept);
}

}  // namespace check
