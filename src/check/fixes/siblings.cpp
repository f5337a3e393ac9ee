#include "check/fixes/siblings.hpp"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace check {
namespace {

// Each costs as much time as a file of the program itself.
constexpr std::size_t most_siblings = 12;

std::optional<Unit> unit_like_its_neighbour(const std::string& file, const std::vector<Unit>& units) {
  const std::filesystem::path ending = std::filesystem::path(file).extension();
  if (ending == ".hip" || ending == ".m" || ending == ".mm") return std::nullopt;
  const Language language = ending == ".cu" ? Language::cuda : ending == ".c" ? Language::c : Language::cxx;
  Unit unit = std::ranges::max(units, {}, [&](const Unit& other) {
    return std::pair(other.language == language, std::ranges::mismatch(file, other.file).in1 - file.begin());
  });
  if ((unit.language == Language::c) != (language == Language::c)) unit.standard.clear();
  unit.file = file;
  unit.language = language;
  return unit;
}

bool changes_a_layout(const common::MechanicalFix& fix) {
  return common::part_of<common::ChangesStruct>(fix) != nullptr ||
         std::holds_alternative<common::SplitFields>(fix) || std::holds_alternative<common::Interleave>(fix);
}

}  // namespace

void retry_with_siblings(const std::vector<Request>& requests, const std::vector<Unit>& units,
                         std::vector<ProvedEdits>& proved, const Prover& prove) {
  std::vector<std::size_t> indices;
  std::vector<Request> again;
  std::set<std::string> siblings;
  for (const auto& [index, request] : llvm::enumerate(requests)) {
    const auto* fix = std::get_if<common::MechanicalFix>(&request);
    const std::set<std::string>& unread = proved[index].unread_sources;
    if (fix == nullptr || !changes_a_layout(*fix) || proved[index].obstacle.empty() || unread.empty() ||
        unread.size() > most_siblings)
      continue;
    indices.push_back(index);
    again.push_back(request);
    siblings.insert(unread.begin(), unread.end());
  }
  std::vector<Unit> all = units;
  for (const std::string& file : siblings) {
    if (const std::optional<Unit> unit = unit_like_its_neighbour(file, units)) all.push_back(*unit);
  }
  if (all.size() == units.size()) return;
  const std::vector<ProvedEdits> answers = prove(again, all);
  for (const auto& [index, answer] : llvm::zip(indices, answers)) {
    // A file that the borrowed flags do not suit is still best described as unread.
    if (!answer.has_unparsed_file) proved[index] = answer;
  }
}

}  // namespace check
