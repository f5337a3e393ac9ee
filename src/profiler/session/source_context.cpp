#include "session/source_context.hpp"

#include <set>

#include "analysis/results/user_line.hpp"
#include "analysis/source/spelling.hpp"

namespace coalesce {
namespace {

std::set<SourceLocation> lines_of_accesses(const Recording& recording) {
  std::set<SourceLocation> lines;
  for (const Kernel& kernel : recording.kernels) {
    for (const AccessProfile& profile : kernel.profiles) {
      for (const Instruction& instruction : profile.global())
        lines.insert(instruction.source.begin(), instruction.source.end());
    }
  }
  return lines;
}

}  // namespace

void add_source_context(Recording& recording,
                        const std::function<std::span<const std::string>(const std::string&)>& lines_of) {
  SourceLines whole;
  std::set<std::string> files;
  const auto keep = [&](const SourceLocation& line) {
    if (whole.contains(line)) recording.source_lines[line] = whole[line];
  };
  for (const SourceLocation& line : lines_of_accesses(recording)) {
    if (is_library_file(line.file) || line.file.ends_with(".py")) continue;
    if (files.insert(line.file).second) {
      std::uint32_t number = 0;
      for (const std::string& text : lines_of(line.file))
        whole.emplace_hint(whole.end(), SourceLocation{line.file, ++number}, text);
    }
    keep(line);
    for (const std::uint32_t number : lines_behind(whole, line)) keep({line.file, number});
  }
  for (const Type& type : recording.types) {
    if (files.empty() || !type.definition || is_library_file(type.definition->file)) continue;
    const auto lines = lines_of(type.definition->file);
    if (type.definition->line - 1 < lines.size())
      recording.source_lines[*type.definition] = lines[type.definition->line - 1];
  }
}

}  // namespace coalesce
