#include <algorithm>
#include <fstream>
#include <set>

#include "analysis/results/user_line.hpp"
#include "analysis/script/script_calls.hpp"
#include "recording/collections.hpp"
#include "session/program_details.hpp"
#include "session/source_excerpt.hpp"

namespace coalesce {
namespace {

const auto when_started = std::filesystem::file_time_type::clock::now();

class SourceFiles {
 public:
  SourceFiles(Recording& recording, const std::map<std::string, std::uint64_t>& compiled_sizes,
              std::filesystem::path program)
      : recording_(recording), compiled_sizes_(compiled_sizes), program_(std::move(program)) {}

  // Copies it into the recording, unless it cannot be trusted or read.
  void keep(const SourceLocation& location) {
    const auto& lines = file(location.file).lines;
    if (location.line - 1 < lines.size()) recording_.source_lines[location] = lines[location.line - 1];
  }

  // A script may hold a password anywhere, so of that only a few lines are kept, and only where it wastes.
  void keep_with_neighbours(const SourceLocation& location) {
    constexpr std::uint32_t neighbours = 2;
    for (std::uint32_t line = location.line - std::min(location.line, neighbours);
         line <= location.line + neighbours; ++line)
      keep({location.file, line});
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
    // A script is compiled as it starts.
    if (file.ends_with(".py")) return std::filesystem::last_write_time(file, error) > when_started;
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

using LinesByFile = std::map<std::string, std::set<std::uint32_t>>;

bool is_wasteful(const Instruction& instruction) {
  const Traffic traffic = instruction.traffic.value_or(Traffic{});
  return traffic.sectors > traffic.fewest_sectors || traffic.wavefronts > traffic.ideal_wavefronts;
}

// Of a library, only the line that a report may quote is kept.
void add_lines_of(const Instruction& instruction, SourceFiles& files, LinesByFile& own_lines) {
  const auto line = user_line(instruction.source);
  if (!line) return;
  if (is_wasteful(instruction)) files.note_if_unread(line->file);
  if (is_wasteful(instruction) && line->file.ends_with(".py")) files.keep_with_neighbours(*line);
  files.keep(*line);
  for (const SourceLocation& frame : instruction.source) {
    if (!is_library_file(frame.file) && !frame.file.ends_with(".py"))
      own_lines[frame.file].insert(frame.line);
  }
}

}  // namespace

void ProgramDetails::add_source_text(const std::filesystem::path& program) {
  SourceFiles files(recording_, compiled_sizes_, program);
  LinesByFile own_lines;
  for (const Kernel& kernel : recording_.kernels) {
    for (const AccessProfile& profile : kernel.profiles) {
      for (const auto& instructions : profile.instructions) {
        for (const Instruction& instruction : instructions) add_lines_of(instruction, files, own_lines);
      }
      const PythonFrame* caller = shown_frame(profile.launch);
      if (caller != nullptr && std::ranges::any_of(profile.global(), is_wasteful))
        files.keep_with_neighbours({caller->file, caller->line});
    }
  }
  for (const auto& [file, accesses] : own_lines) {
    for (const std::uint32_t number : excerpt_of(files.lines(file), accesses)) files.keep({file, number});
  }
}

}  // namespace coalesce
