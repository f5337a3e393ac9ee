#include "check/core/rewriter.hpp"

#include "check/core/source_text.hpp"

namespace check {

std::string obstacle_to(const Finding& finding, const Repairs& repairs) {
  const auto repair = repairs.find(finding.repair);
  if (repair == repairs.end()) return "";
  if (!repair->second.obstacle.empty()) return repair->second.obstacle;
  return repair->second.definition_seen ? "" : "its definition is in none of the files checked";
}

bool Rewriter::add(const std::set<Edit>& edits) {
  auto with_them = pending_;
  for (const Edit& edit : edits) {
    clang::tooling::Replacements& of_file = with_them[edit.getFilePath().str()];
    if (!llvm::is_contained(of_file, edit) && llvm::errorToBool(of_file.add(edit))) return false;
  }
  pending_ = std::move(with_them);
  return true;
}

void Rewriter::write() {
  for (const auto& [file, edits] : std::exchange(pending_, {})) {
    const std::string before = read_file(file);
    if (is_utf16(before)) throw InputError("cannot edit '" + display_path(file) + "': save it as UTF-8");
    llvm::Expected<std::string> after = clang::tooling::applyAllReplacements(before, edits);
    if (!after) throw InputError(llvm::toString(after.takeError()));
    write_file(file, *after);
    originals_.try_emplace(file, before);
  }
}

void Rewriter::undo() {
  for (const auto& [file, text] : originals_) write_file(file, text);
  originals_.clear();
}

}  // namespace check
