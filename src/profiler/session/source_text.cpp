#include <algorithm>
#include <fstream>
#include <set>

#include "analysis/results/user_line.hpp"
#include "analysis/source/declarations.hpp"
#include "analysis/source/spelling.hpp"
#include "recording/collections.hpp"
#include "recording/demangle.hpp"
#include "session/program_details.hpp"

namespace coalesce {
namespace {

class SourceFiles {
 public:
  SourceFiles(Recording& recording, const std::map<std::string, std::uint64_t>& compiled_sizes,
              std::filesystem::path program)
      : recording_(recording), compiled_sizes_(compiled_sizes), program_(std::move(program)) {}

  // Null if the line cannot be trusted or read.
  const std::string* line(const SourceLocation& location) {
    const auto& lines = file(location.file).lines;
    return location.line - 1 < lines.size() ? &lines[location.line - 1] : nullptr;
  }

  // Copies it into the recording.
  void keep(const SourceLocation& location) {
    if (const std::string* text = line(location)) recording_.source_lines[location] = *text;
  }

  const SourceDeclarations& declarations(const std::string& name) {
    File& source = file(name);
    if (!source.declarations) source.declarations.emplace(name, source.lines);
    return *source.declarations;
  }

  void note_if_unread(const std::string& name) {
    if (const char* why = file(name).why_unread)
      add_unique(recording_.notes,
                 {NoteKind::detail_missing, "The source " + name + why + ", so its lines are not shown."});
  }

  std::span<const std::string> lines(const std::string& name) { return file(name).lines; }

 private:
  struct File {
    std::vector<std::string> lines;
    const char* why_unread = nullptr;
    std::optional<SourceDeclarations> declarations;
  };

  File& file(const std::string& name) {
    const auto [entry, is_new] = files_.try_emplace(name);
    if (is_new) entry->second = read(name);
    return entry->second;
  }

  bool has_changed(const std::string& file) const {
    std::error_code error;
    if (const auto size = compiled_sizes_.find(file); size != compiled_sizes_.end()) {
      return size->second != std::filesystem::file_size(file, error);
    }
    const auto built = std::filesystem::last_write_time(program_, error);
    return !error && std::filesystem::last_write_time(file, error) > built + std::chrono::seconds(2);
  }

  File read(const std::string& file) {
    constexpr std::size_t longest_line = 400;
    std::error_code error;
    std::ifstream in;
    if (std::filesystem::is_regular_file(file, error)) in.open(file, std::ios::binary);
    if (!in.is_open()) return {.why_unread = " cannot be read"};
    if (has_changed(file)) return {.why_unread = " has changed since it was compiled"};
    std::vector<std::string> lines;
    for (std::string text; std::getline(in, text);) {
      if (text.ends_with('\r')) text.pop_back();
      lines.push_back(text.substr(0, longest_line));
    }
    return {std::move(lines)};
  }

  Recording& recording_;
  const std::map<std::string, std::uint64_t>& compiled_sizes_;
  std::filesystem::path program_;
  std::map<std::string, File> files_;
};

bool shows_an_access(const std::string& text) {
  for (std::size_t star = text.find('*'); star != std::string::npos; star = text.find('*', star + 1)) {
    if (star + 1 < text.size() && text[star + 1] != ' ') return true;
  }
  return text.find('[') != std::string::npos || text.find("->") != std::string::npos;
}

// ptxas sometimes credits an access to the inlined function that computed its index. The caller's line is
// then the true one, and is never a wrong one.
void drop_index_helpers(std::vector<SourceLocation>& chain, SourceFiles& files) {
  while (const auto line = user_line(chain)) {
    const std::string* text = files.line(*line);
    const std::vector callers(std::ranges::find(chain, *line) + 1, chain.end());
    const auto caller = user_line(callers);
    if (text == nullptr || shows_an_access(*text) || !caller || is_library_file(caller->file)) return;
    if (text->find("asm") != std::string::npos) return;
    chain = callers;
  }
}

std::vector<Declaration> declarations_of(const Kernel& kernel, const Instruction& instruction,
                                         MemorySpace space, const SourceLocation& line, SourceFiles& files) {
  if (space == MemorySpace::global || instruction.local_use == LocalUse::spill) return {};
  const SourceDeclarations& source = files.declarations(line.file);
  if (!instruction.copied_parameter) return source.named_on(line.line, space);
  const auto parameter = source.parameter(line.line, split_signature(demangle(kernel.symbol)).function,
                                          *instruction.copied_parameter);
  return parameter ? std::vector{*parameter} : std::vector<Declaration>{};
}

void add_text(const Kernel& kernel, Instruction& instruction, MemorySpace space, SourceFiles& files) {
  if (space != MemorySpace::local) drop_index_helpers(instruction.source, files);
  const auto line = user_line(instruction.source);
  if (!line) return;
  const Traffic traffic = instruction.traffic.value_or(Traffic{});
  if (traffic.sectors > traffic.fewest_sectors || traffic.wavefronts > traffic.ideal_wavefronts)
    files.note_if_unread(line->file);
  files.keep(*line);
  instruction.declarations = declarations_of(kernel, instruction, space, *line, files);
  for (const Declaration& declaration : instruction.declarations) files.keep(declaration.source);
}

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

// Adds the lines that let a fix be written in the source's own names: for each global access the head of
// its kernel and the statements behind its index, and the first line of each struct.
void add_source_context(const Recording& recording, SourceFiles& sources) {
  SourceLines whole;
  std::set<std::string> files;
  for (const SourceLocation& line : lines_of_accesses(recording)) {
    if (is_library_file(line.file) || line.file.ends_with(".py")) continue;
    if (files.insert(line.file).second) {
      std::uint32_t number = 0;
      for (const std::string& text : sources.lines(line.file))
        whole.emplace_hint(whole.end(), SourceLocation{line.file, ++number}, text);
    }
    sources.keep(line);
    for (const std::uint32_t number : lines_behind(whole, line)) sources.keep({line.file, number});
  }
  for (const Type& type : recording.types) {
    if (files.empty() || !type.definition || is_library_file(type.definition->file)) continue;
    sources.keep(*type.definition);
  }
}

}  // namespace

void ProgramDetails::add_source_text(const std::filesystem::path& program) {
  SourceFiles files(recording_, compiled_sizes_, program);
  for (Kernel& kernel : recording_.kernels) {
    for (AccessProfile& profile : kernel.profiles) {
      for (const MemorySpace space : all_spaces) {
        for (Instruction& instruction : profile.instructions[space])
          add_text(kernel, instruction, space, files);
      }
    }
  }
  add_source_context(recording_, files);
}

}  // namespace coalesce
