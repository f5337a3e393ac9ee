#include <algorithm>

#include "fixes/parts/kind.hpp"

namespace coalesce {
namespace {

constexpr std::size_t most_places = 12;

std::string named_line_text(const NamedLine& line) { return line.name + " at " + location_text(line.source); }

}  // namespace

std::string name_or(const std::string& name, const char* otherwise) {
  return name.empty() ? otherwise : name;
}

std::string arrays_text(const Places& places) {
  return name_or(some_of(places.arrays, most_places), "the array");
}

std::string lines_text(const common::OnLines& fix) {
  std::vector<common::SourceLine> lines = fix.accesses;
  std::ranges::sort(lines);
  std::vector<std::string> places;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const bool follows_in_file = i > 0 && lines[i - 1].file == lines[i].file;
    places.push_back(follows_in_file ? std::to_string(lines[i].line)
                                     : location_text({lines[i].file, lines[i].line}));
  }
  return name_or(some_of(places, most_places), "each of these accesses");
}

std::string declared_text(const common::SourceLine& line) {
  return line.file.empty() ? "" : " at " + location_text({line.file, line.line});
}

std::string variable_text(const common::OnVariable& fix) {
  return name_or(fix.variable, "the variable") + declared_text(fix.definition);
}

std::string shared_array_text(const common::OnVariable& fix) {
  if (fix.variable.empty()) return "the array";
  return fix.definition.file.empty() ? "the array that " + fix.variable + " points into" : variable_text(fix);
}

std::string thread_indices_text(const Places& places) {
  std::vector<std::string> indices;
  std::ranges::transform(places.thread_indices, std::back_inserter(indices), named_line_text);
  return name_or(some_of(indices, most_places), "whatever comes from threadIdx");
}

std::string loop_text(const Places& places) {
  return places.loop ? "the loop over " + named_line_text(*places.loop) : "the loop along the row";
}

}  // namespace coalesce
