#include "check/fix/apply.hpp"

#include "check/core/source_text.hpp"

namespace check {

std::string obstacle_to(const Finding& finding, const Repairs& repairs) {
  const auto repair = repairs.find(finding.repair);
  if (repair == repairs.end()) return "";
  if (!repair->second.obstacle.empty()) return repair->second.obstacle;
  return repair->second.definition_seen ? "" : "its definition is in none of the files checked";
}

std::size_t FileEditor::apply(const std::vector<Finding>& findings, const Repairs& repairs) {
  std::set<Edit> edits;
  std::size_t repaired = 0;
  for (const Finding& finding : findings) {
    const auto repair = repairs.find(finding.repair);
    if (finding.severity == Severity::note || repair == repairs.end() ||
        !obstacle_to(finding, repairs).empty())
      continue;
    edits.insert(repair->second.edits.begin(), repair->second.edits.end());
    ++repaired;
  }
  std::map<std::string, std::string> before;
  std::map<std::string, std::string> after;
  // From the end of each file, so that earlier offsets stay true.
  for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit) {
    if (!after.contains(edit->file)) after[edit->file] = before[edit->file] = read_file(edit->file);
    after[edit->file].replace(edit->offset, edit->length, edit->text);
  }
  for (const auto& [file, text] : after) {
    write_file(file, text);
    originals_.try_emplace(file, before[file]);
  }
  return repaired;
}

void FileEditor::undo() {
  for (const auto& [file, text] : originals_) write_file(file, text);
  originals_.clear();
}

}  // namespace check
