#include "check/output/suppression.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "check/core/source_text.hpp"

namespace check {
namespace {

using llvm::StringRef;

bool hides(StringRef line, unsigned number, Finding& finding, const std::vector<RuleInfo>& rules) {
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
  std::map<std::string, std::vector<unsigned>> comment_lines;
  std::vector<Finding> kept;
  for (Finding& finding : outcome.findings) {
    const std::vector<std::string>& lines = text.lines(finding.where.file);
    const auto [commented, is_new] = comment_lines.try_emplace(finding.where.file);
    for (unsigned number = 1; is_new && number <= lines.size(); ++number) {
      if (StringRef(lines[number - 1]).contains("aligned-check:")) commented->second.push_back(number);
    }
    const bool hidden = llvm::any_of(commented->second, [&](unsigned number) {
      return hides(lines[number - 1], number, finding, outcome.rules);
    });
    if (!hidden) kept.push_back(std::move(finding));
  }
  outcome.hidden += outcome.findings.size() - kept.size();
  outcome.findings = std::move(kept);
}

}  // namespace check
