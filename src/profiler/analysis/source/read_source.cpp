#include "analysis/source/read_source.hpp"

#include <algorithm>

#include "analysis/results/user_line.hpp"
#include "analysis/source/declarations.hpp"
#include "recording/demangle.hpp"

namespace coalesce {
namespace {

bool shows_an_access(const std::string& text) {
  for (std::size_t star = text.find('*'); star != std::string::npos; star = text.find('*', star + 1)) {
    if (star + 1 < text.size() && text[star + 1] != ' ') return true;
  }
  return text.find('[') != std::string::npos || text.find("->") != std::string::npos;
}

// ptxas sometimes credits an access to the inlined function that computed its index. The caller's line is
// then the true one, and is never a wrong one.
void drop_index_helpers(std::vector<SourceLocation>& chain, const SourceLines& source) {
  while (const auto line = user_line(chain)) {
    const auto text = source.find(*line);
    if (text == source.end() || shows_an_access(text->second)) return;
    const std::vector callers(std::ranges::find(chain, *line) + 1, chain.end());
    const auto caller = user_line(callers);
    if (!caller || is_library_file(caller->file) || text->second.find("asm") != std::string::npos) return;
    chain = callers;
  }
}

std::vector<Declaration> declarations_of(const Kernel& kernel, const Instruction& instruction,
                                         MemorySpace space, std::uint32_t line,
                                         const SourceDeclarations& file) {
  if (!instruction.copied_parameter) return file.named_on(line, space);
  const auto parameter =
      file.parameter(line, split_signature(demangle(kernel.symbol)).function, *instruction.copied_parameter);
  return parameter ? std::vector{*parameter} : std::vector<Declaration>{};
}

}  // namespace

Recording with_source_read(Recording recording) {
  const SourceLines& source = recording.source_lines;
  std::map<std::string, SourceDeclarations> files;
  const auto read = [&](const Kernel& kernel, Instruction& instruction, MemorySpace space) {
    if (instruction.has_saved_declarations) return;
    if (space != MemorySpace::local) drop_index_helpers(instruction.source, source);
    if (space == MemorySpace::global || instruction.local_use == LocalUse::spill) return;
    const auto line = user_line(instruction.source);
    if (!line) return;
    const SourceDeclarations& file = files.try_emplace(line->file, source, line->file).first->second;
    instruction.declarations = declarations_of(kernel, instruction, space, line->line, file);
  };
  for (Kernel& kernel : recording.kernels) {
    for (AccessProfile& profile : kernel.profiles) {
      for (const MemorySpace space : all_spaces) {
        for (Instruction& instruction : profile.instructions[space]) read(kernel, instruction, space);
      }
    }
  }
  return recording;
}

}  // namespace coalesce
