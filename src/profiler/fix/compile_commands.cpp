#include "fix/compile_commands.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <iterator>
#include <nlohmann/json.hpp>
#include <sstream>

namespace coalesce {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> sources_of(const CompileCommand& command) {
  constexpr std::array endings{".cu", ".cpp", ".cc", ".cxx", ".c++", ".c", ".C"};
  std::vector<std::string> sources;
  for (std::size_t i = 1; i < command.words.size(); ++i) {
    const std::string &word = command.words[i], &before = command.words[i - 1];
    // Such a command only preprocesses.
    if (word == "-M" || word == "-MM" || word == "-E") return {};
    std::error_code ignored;
    if (before != "-o" && before != "-include" &&
        std::ranges::count(endings, fs::path(word).extension().string()) > 0 &&
        fs::is_regular_file(command.folder / word, ignored))
      sources.push_back(word);
  }
  return sources;
}

void insert_words(std::vector<std::string>& words, std::ptrdiff_t place, const std::string& flags) {
  std::istringstream text(flags);
  words.insert(words.begin() + place, std::istream_iterator<std::string>(text), {});
}

}  // namespace

SeenBuild read_build_log(const fs::path& folder) {
  SeenBuild seen;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    std::ifstream file(entry.path());
    std::string here, prepended, appended;
    for (std::string* field : {&here, &prepended, &appended}) std::getline(file, *field, '\0');
    CompileCommand command{here};
    for (std::string word; std::getline(file, word, '\0');) command.words.push_back(word);
    if (command.words.empty()) continue;
    if (command.words.front().ends_with("make")) {
      seen.ran_make = true;
      continue;
    }
    if (command.is_nvcc()) {
      insert_words(command.words, 1, prepended);
      insert_words(command.words, std::ssize(command.words), appended);
    }
    command.sources = sources_of(command);
    if (!command.sources.empty()) seen.commands.insert(std::move(command));
  }
  return seen;
}

std::string database_of(const std::set<CompileCommand>& commands) {
  nlohmann::json entries = nlohmann::json::array();
  for (const CompileCommand& command : commands) {
    for (const std::string& source : command.sources)
      entries.push_back(
          {{"directory", command.folder.string()}, {"file", source}, {"arguments", command.words}});
  }
  return entries.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<fs::path> database_near(const fs::path& program) {
  if (!fs::exists(program)) return std::nullopt;
  for (fs::path folder = fs::canonical(program).parent_path();
       !folder.lexically_relative(fs::current_path()).string().starts_with("..");
       folder = folder.parent_path()) {
    if (fs::exists(folder / "compile_commands.json")) return folder / "compile_commands.json";
    if (folder == fs::current_path()) break;
  }
  return std::nullopt;
}

}  // namespace coalesce
