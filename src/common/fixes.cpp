#include "common/fixes.hpp"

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
