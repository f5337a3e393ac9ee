#include "common/fixes.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace common {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SourceLine, file, line)

namespace {

template <std::size_t Index = 0>
MechanicalFix fix_of_kind(const std::string& kind) {
  if constexpr (Index == std::variant_size_v<MechanicalFix>) {
    throw std::invalid_argument("no edit makes a fix of kind '" + kind + "'");
  } else {
    using Kind = std::variant_alternative_t<Index, MechanicalFix>;
    return kind == Kind::kind ? Kind{} : fix_of_kind<Index + 1>(kind);
  }
}

}  // namespace

std::optional<MechanicalFix> as_mechanical(const Fix& fix) {
  // The checker writes a prefetch, and does not turn the host's accesses into copies.
  if (const auto* kept = std::get_if<KeepOnDevice>(&fix); kept != nullptr && kept->by_copies)
    return std::nullopt;
  return std::visit(
      []<class Kind>(const Kind& each) -> std::optional<MechanicalFix> {
        if constexpr (Mechanical<Kind>) return each;
        return std::nullopt;
      },
      fix);
}

std::vector<SourceLine>& accesses_of(Fix& fix) { return part_of<OnLines>(fix)->accesses; }
const std::vector<SourceLine>& accesses_of(const Fix& fix) { return part_of<OnLines>(fix)->accesses; }

std::string name_in(const Fix& fix) {
  const auto* of_struct = part_of<OnStruct>(fix);
  return of_struct != nullptr ? of_struct->type : variable_in(fix);
}

std::string variable_in(const Fix& fix) {
  const auto* of_variable = part_of<OnVariable>(fix);
  return of_variable != nullptr ? of_variable->variable : "";
}

std::uint64_t size_in(const Fix& fix) {
  const auto* of_elements = part_of<OnElements>(fix);
  return of_elements != nullptr ? of_elements->size : 0;
}

SourceLine definition_in(const Fix& fix) {
  if (const auto* of_struct = part_of<ChangesStruct>(fix)) return of_struct->definition;
  const auto* of_variable = part_of<OnVariable>(fix);
  return of_variable != nullptr ? of_variable->definition : SourceLine{};
}

bool is_same_edit(const Fix& a, const Fix& b) {
  if (a.index() != b.index() || name_in(a) != name_in(b) || definition_in(a) != definition_in(b))
    return false;
  // Without -g, a struct is known by its name alone.
  const bool is_named_struct = part_of<ChangesStruct>(a) != nullptr && !name_in(a).empty();
  if (is_named_struct || !definition_in(a).file.empty()) return true;
  const std::vector<SourceLine>& lines = accesses_of(a);
  return lines == accesses_of(b) || std::ranges::find_first_of(lines, accesses_of(b)) != lines.end();
}

void absorb(Fix& fix, const Fix& same) {
  std::vector<SourceLine>& lines = accesses_of(fix);
  if (auto* changed = part_of<ChangesStruct>(fix)) {
    // Only the lines that the new definition alone would not mend are rewritten.
    const bool must_move_whole = part_of<ChangesStruct>(same)->moves_whole;
    if (changed->moves_whole && !must_move_whole) return;
    if (!changed->moves_whole && must_move_whole) lines.clear();
    changed->moves_whole = must_move_whole;
  }
  for (const SourceLine& line : accesses_of(same)) {
    if (std::ranges::count(lines, line) == 0) lines.push_back(line);
  }
}

void to_json(nlohmann::json& out, const MechanicalFix& fix) {
  out = {{"kind", kind_of(fix)}};
  const auto write = [&](const char* name, const auto& member) { out[name] = member; };
  std::visit([&](auto copy) { copy.members(write); }, fix);
}

void from_json(const nlohmann::json& in, MechanicalFix& fix) {
  const auto read = [&](const char* name, auto& member) {
    try {
      if (in.contains(name)) in[name].get_to(member);
    } catch (const nlohmann::json::exception&) {
      throw std::invalid_argument(std::string("a fix's '") + name + "' has the wrong type");
    }
  };
  std::string kind;
  read("kind", kind);
  fix = fix_of_kind(kind);
  std::visit([&](auto& each) { each.members(read); }, fix);
}

}  // namespace common
