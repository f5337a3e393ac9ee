#include "fix/compile_commands.hpp"

#include <wordexp.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <sstream>
#include <vector>

namespace coalesce {
namespace {

namespace fs = std::filesystem;
using ShellWords = std::vector<std::string>;

// Quotes, variables and patterns are expanded; nothing is run.
ShellWords shell_words(const std::string& command) {
  wordexp_t expanded{};
  if (wordexp(command.c_str(), &expanded, WRDE_NOCMD) != 0) return {};
  ShellWords words(expanded.we_wordv, expanded.we_wordv + expanded.we_wordc);
  wordfree(&expanded);
  return words;
}

// The parts of a line between the shell's operators.
std::vector<std::string> simple_commands(const std::string& line) {
  std::vector<std::string> commands(1);
  char quote = 0, previous = 0;
  for (const char c : line) {
    if (previous != '\\' && (quote == 0 ? c == '"' || c == '\'' : c == quote)) quote = quote == 0 ? c : '\0';
    if (quote == 0 && previous != '\\' && std::string_view(";&|<>()").find(c) != std::string_view::npos) {
      commands.emplace_back();
    } else {
      commands.back() += c;
    }
    previous = c;
  }
  return commands;
}

bool is_compiler(const std::string& word) {
  const std::string name = fs::path(word).filename();
  constexpr std::array known{"nvcc", "g++", "gcc", "c++", "clang", "mpicxx", "mpicc"};
  return name == "cc" ||
         (!name.starts_with('-') && name.find('=') == std::string::npos &&
          std::ranges::any_of(known, [&](const char* part) { return name.find(part) != std::string::npos; }));
}

bool is_source(const fs::path& file) {
  constexpr std::array endings{".cu", ".cpp", ".cc", ".cxx", ".c", ".C"};
  std::error_code ignored;
  return std::ranges::count(endings, file.extension().string()) > 0 && fs::is_regular_file(file, ignored);
}

// make -w brackets its commands with these, and quotes the folder.
void follow_make(const std::string& line, std::vector<fs::path>& folders) {
  const std::string entering = ": Entering directory '";
  if (const std::size_t at = line.find(entering); at != std::string::npos) {
    folders.emplace_back(line.substr(at + entering.size(), line.size() - at - entering.size() - 1));
  } else if (line.find(": Leaving directory '") != std::string::npos && folders.size() > 1) {
    folders.pop_back();
  }
}

}  // namespace

std::optional<fs::path> database_near(const fs::path& program) {
  for (fs::path folder = fs::canonical(program).parent_path();
       !folder.lexically_relative(fs::current_path()).string().starts_with("..");
       folder = folder.parent_path()) {
    if (fs::exists(folder / "compile_commands.json")) return folder / "compile_commands.json";
    if (folder == fs::current_path()) break;
  }
  return std::nullopt;
}

std::optional<std::string> database_from(const std::string& commands_and_log) {
  nlohmann::json entries;
  std::vector<fs::path> folders{fs::current_path()};
  std::istringstream lines(commands_and_log);
  for (std::string line; std::getline(lines, line);) {
    for (std::string more; line.ends_with('\\') && std::getline(lines, more);)
      line.replace(line.size() - 1, 1, more);
    follow_make(line, folders);
    fs::path folder = folders.back();
    for (const std::string& command : simple_commands(line)) {
      ShellWords words = shell_words(command);
      if (words.size() == 2 && words.front() == "cd") folder /= words.back();
      // Launchers such as ccache, and variables, may come first.
      words.erase(words.begin(), std::ranges::find_if(words, is_compiler));
      if (words.empty() || is_source(folder / words.front())) continue;
      for (const std::string& word : words) {
        if (is_source(folder / word))
          entries.push_back({{"directory", folder.string()}, {"file", word}, {"arguments", words}});
      }
    }
  }
  if (entries.empty()) return std::nullopt;
  return entries.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace coalesce
