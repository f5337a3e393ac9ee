#include "fixes/parts/kind.hpp"

namespace coalesce {

Behaviour behaviour_of(const Fix& fix) {
  return std::visit([](const auto& kind) { return behaviour_of_kind(kind); }, fix);
}

FixWords words_of(const Fix& fix, const Places& places) {
  FixWords words = std::visit([&](const auto& kind) { return words_of_kind(kind, places); }, fix);
  if (!places.library.empty() && !places.script)
    words.summary += fmt::format(" (the kernel belongs to {})", places.library);
  // Steps, sketches and conditions are those of CUDA C++, unless the fix is one of a Python call.
  if (places.language != Language::cuda && !std::holds_alternative<common::PassContiguous>(fix))
    return {.summary = words.summary, .price = words.price};
  return words;
}

std::string place_of(const Fix& fix) {
  const common::SourceLine definition = common::definition_in(fix);
  const std::vector<common::SourceLine>& lines = common::accesses_of(fix);
  if (definition.file.empty() && lines.empty()) return "";
  const common::SourceLine& line = definition.file.empty() ? lines.front() : definition;
  return location_text({line.file, line.line});
}

std::string subject_of(const Fix& fix) {
  const std::string name = common::name_in(fix);
  return name.empty() ? place_of(fix) : name;
}

}  // namespace coalesce
