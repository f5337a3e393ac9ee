#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

// How the checker learns the project's files and flags when -p does not say.
namespace coalesce {

struct CompileCommand {
  std::filesystem::path folder;
  std::vector<std::string> words;
  std::vector<std::string> sources;  // among the words

  bool is_nvcc() const { return std::filesystem::path(words.front()).filename() == "nvcc"; }
  auto operator<=>(const CompileCommand&) const = default;
};

// What the preloaded library saw of one build.
struct SeenBuild {
  std::set<CompileCommand> commands;
  bool ran_make = false;
};

SeenBuild read_build_log(const std::filesystem::path& folder);

// As a compile_commands.json.
std::string database_of(const std::set<CompileCommand>& commands);

// The compile_commands.json in the program's folder or one above it, up to the current one.
std::optional<std::filesystem::path> database_near(const std::filesystem::path& program);

}  // namespace coalesce
