#include "session/source_text.hpp"

#include <algorithm>
#include <fstream>

#include "analysis/results/user_line.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

class SourceFiles {
 public:
  SourceFiles(std::vector<Note>& notes, const std::map<std::string, std::uint64_t>& compiled_sizes,
              std::filesystem::path program)
      : notes_(notes), compiled_sizes_(compiled_sizes), program_(std::move(program)) {}

  // Null if the line cannot be trusted or read.
  const std::string* line(const SourceLocation& location) {
    const auto [entry, is_new] = lines_.try_emplace(location.file);
    if (is_new) entry->second = read(location.file);
    return location.line - 1 < entry->second.size() ? &entry->second[location.line - 1] : nullptr;
  }

 private:
  bool has_changed(const std::string& file) const {
    std::error_code error;
    if (const auto size = compiled_sizes_.find(file); size != compiled_sizes_.end()) {
      return size->second != std::filesystem::file_size(file, error);
    }
    const auto built = std::filesystem::last_write_time(program_, error);
    return !error && std::filesystem::last_write_time(file, error) > built + std::chrono::seconds(2);
  }

  std::vector<std::string> read(const std::string& file) {
    constexpr std::size_t longest_line = 400;
    std::error_code error;
    std::ifstream in;
    if (std::filesystem::is_regular_file(file, error)) in.open(file, std::ios::binary);
    if (!in.is_open() || has_changed(file)) {
      const char* why = in.is_open() ? " has changed since it was compiled" : " cannot be read";
      add_unique(notes_,
                 {NoteKind::detail_missing, "The source " + file + why + ", so its lines are not shown."});
      return {};
    }
    std::vector<std::string> lines;
    for (std::string text; std::getline(in, text);) {
      if (text.ends_with('\r')) text.pop_back();
      lines.push_back(text.substr(0, longest_line));
    }
    return lines;
  }

  std::vector<Note>& notes_;
  const std::map<std::string, std::uint64_t>& compiled_sizes_;
  std::filesystem::path program_;
  std::map<std::string, std::vector<std::string>> lines_;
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
    chain = callers;
  }
}

}  // namespace

void add_source_text(Recording& recording, const std::map<std::string, std::uint64_t>& compiled_sizes,
                     const std::filesystem::path& program) {
  SourceFiles files(recording.notes, compiled_sizes, program);
  for (Kernel& kernel : recording.kernels) {
    for (AccessProfile& profile : kernel.profiles) {
      for (Instruction& instruction : profile.global()) {
        if (!instruction.traffic || instruction.traffic->sectors == instruction.traffic->fewest_sectors)
          continue;
        drop_index_helpers(instruction.source, files);
        const auto line = user_line(instruction.source);
        if (const std::string* text = line ? files.line(*line) : nullptr)
          recording.source_lines[*line] = *text;
      }
    }
  }
}

}  // namespace coalesce
