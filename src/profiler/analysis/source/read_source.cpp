#include "analysis/source/read_source.hpp"

#include <algorithm>

#include "analysis/results/user_line.hpp"
#include "analysis/source/declarations.hpp"
#include "analysis/source/function_text.hpp"
#include "recording/demangle.hpp"

namespace coalesce {
namespace {

bool shows_an_access(const std::string& text) {
  for (std::size_t star = text.find('*'); star != std::string::npos; star = text.find('*', star + 1)) {
    if (star + 1 < text.size() && text[star + 1] != ' ') return true;
  }
  return text.find_first_of("[]") != std::string::npos || text.find("->") != std::string::npos;
}

// ptxas sometimes credits an access to the inlined function that computed its index. The caller's line is
// then the true one, and is never a wrong one.
void drop_index_helpers(std::vector<SourceLocation>& chain, const SourceLines& source) {
  while (const auto line = user_line(chain)) {
    const auto text = source.find(*line);
    if (text == source.end() || shows_an_access(text->second)) return;
    const std::vector callers(std::ranges::find(chain, *line) + 1, chain.end());
    const auto caller = user_line(callers);
    if (!caller || is_library_file(caller->file) || text->second.find("asm") != std::string::npos ||
        text->second.find("curand") != std::string::npos)
      return;
    chain = callers;
  }
}

// As `body(i);` does. A call whose result is used may be an accessor, whose caller makes the access.
bool runs_callers_code(const SourceLines& source, const SourceLocation& call, const SourceLocation& callee) {
  const FunctionText function(source, call);
  const WordSpan words = function.last_line();
  for (std::size_t at = 0; at + 1 < words.size(); ++at) {
    if (words[at + 1] != "(" || !is_name(words[at]) || !function.has_parameter(words[at])) continue;
    const std::size_t end = closing(words, at + 1) + 1;
    const bool is_statement = (at == 0 || is_among(words[at - 1], {")", "{", ";", "else"})) &&
                              (end >= words.size() || words[end] == ";");
    if (is_statement || FunctionText(source, callee).is_lambda()) return true;
  }
  return false;
}

// A launcher only runs the lambda or functor that it is given, which is then the user's outermost function.
void drop_launcher(std::vector<SourceLocation>& chain, const SourceLines& source) {
  if (chain.size() < 2 || is_library_file(chain.back().file)) return;
  for (std::size_t call = 1; call < chain.size(); ++call) {
    if (is_library_file(chain[call - 1].file) || !runs_callers_code(source, chain[call], chain[call - 1]))
      continue;
    return chain.resize(call);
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

// Code that is commented out would be read like any other.
void drop_block_comments(SourceLines& source) {
  const SourceLocation* open_after = nullptr;
  for (auto& [location, text] : source) {
    if (location.file.ends_with(".py") || location.file.starts_with('<')) continue;
    bool is_open =
        open_after != nullptr && location == SourceLocation{open_after->file, open_after->line + 1};
    std::string code;
    for (std::string_view rest = text; !rest.empty(); is_open = !is_open) {
      const std::size_t sign = rest.find(is_open ? "*/" : "/*");
      const bool is_last =
          sign == std::string_view::npos ||
          (!is_open && (rest.find("//") < sign || std::ranges::count(rest.substr(0, sign), '"') % 2 != 0));
      if (!is_open) code += is_last ? rest : rest.substr(0, sign);
      if (is_last) break;
      rest.remove_prefix(sign + 2);
    }
    text = std::move(code);
    open_after = is_open ? &location : nullptr;
  }
}

}  // namespace

Recording with_source_read(Recording recording) {
  drop_block_comments(recording.source_lines);
  const SourceLines& source = recording.source_lines;
  std::map<std::string, SourceDeclarations> files;
  std::map<std::vector<SourceLocation>, std::vector<SourceLocation>> without_launcher;
  const auto read = [&](const Kernel& kernel, Instruction& instruction, MemorySpace space) {
    if (instruction.has_saved_declarations) return;
    // Many instructions share a chain.
    const auto [entry, is_new] = without_launcher.try_emplace(instruction.source, instruction.source);
    if (is_new) drop_launcher(entry->second, source);
    instruction.source = entry->second;
    if (space != MemorySpace::local) drop_index_helpers(instruction.source, source);
    if (space == MemorySpace::global || instruction.local_use == LocalUse::spill) return;
    const auto line = user_line(instruction.source);
    if (!line) return;
    const auto file_of = [&](const SourceLocation& frame) -> const SourceDeclarations& {
      return files.try_emplace(frame.file, source, frame.file).first->second;
    };
    if (space == MemorySpace::shared || instruction.copied_parameter) {
      instruction.declarations = declarations_of(kernel, instruction, space, line->line, file_of(*line));
      return;
    }
    // An inlined function may know a local array only as a pointer, and its caller by name.
    for (const SourceLocation& frame : instruction.source) {
      if (frame == *line || !is_library_file(frame.file))
        instruction.declarations = file_of(frame).named_on(frame.line, space);
      if (!instruction.declarations.empty()) return;
    }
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
