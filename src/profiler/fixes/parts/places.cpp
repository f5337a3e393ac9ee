#include <algorithm>

#include "fixes/parts/kind.hpp"

namespace coalesce {
namespace {

constexpr std::size_t most_places = 12;

std::string named_line_text(const NamedLine& line) {
  return as_code(line.name) + " at " + location_text(line.source);
}

std::string named_lines_text(const std::vector<NamedLine>& lines) {
  std::vector<std::string> texts;
  std::ranges::transform(lines, std::back_inserter(texts), named_line_text);
  return some_of(texts, most_places);
}

}  // namespace

std::string name_or(const std::string& name, const char* otherwise) {
  return name.empty() ? otherwise : name;
}

std::string arrays_text(const Places& places) {
  return name_or(some_of(as_code(places.arrays), most_places), "the array");
}

std::string lines_text(const common::OnLines& fix) {
  std::vector<SourceLocation> lines;
  lines.reserve(fix.accesses.size());
  for (const common::SourceLine& line : fix.accesses) lines.push_back({line.file, line.line});
  return name_or(locations_text(lines, most_places), "each of these accesses");
}

std::string declared_text(const common::SourceLine& line) {
  return line.file.empty() ? "" : " at " + location_text({line.file, line.line});
}

std::string variable_text(const common::OnVariable& fix) {
  return name_or(as_code(fix.variable), "the variable") + declared_text(fix.definition);
}

std::string shared_array_text(const common::OnVariable& fix) {
  if (fix.variable.empty()) return "the array";
  return fix.definition.file.empty() ? "the array that " + as_code(fix.variable) + " points into"
                                     : variable_text(fix);
}

std::string thread_indices_text(const Places& places) {
  return name_or(named_lines_text(places.thread_indices), "whatever comes from threadIdx");
}

std::string loops_text(const Places& places) {
  return places.loops.empty() ? "the loops" : "each loop over " + named_lines_text(places.loops);
}

std::string totals_text(const Places& places) {
  return name_or(some_of(as_code(places.totals), most_places), "each sum, minimum or maximum");
}

std::string loop_text(const Places& places) {
  return places.loop ? "the loop over " + named_line_text(*places.loop) : "the loop along the row";
}

}  // namespace coalesce
