#include "targets/ptxas_check.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <vector>

namespace coalesce {
namespace {

// A file in memory that a child process inherits, so that nothing is left behind.
class MemoryFile {
 public:
  MemoryFile() : descriptor_(memfd_create("ptx", 0)) {}
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }
  std::string path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

 private:
  int descriptor_;
};

// Returns the exit status, or nothing if the program did not run to its end.
std::optional<int> run(std::vector<std::string> command, const MemoryFile& log) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_adddup2(&actions, log.descriptor(), stream);
  }
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status)) return std::nullopt;
  return WEXITSTATUS(status);
}

// "ptxas FILE, line 12; error   : Feature ..." becomes "line 12: Feature ...".
std::string first_error(const MemoryFile& log) {
  std::ifstream lines(log.path());
  for (std::string line; std::getline(lines, line);) {
    const std::size_t level = std::min(line.find("error   : "), line.find("fatal   : "));
    if (level == std::string::npos) continue;
    const std::size_t place = line.find(", line ");
    const std::string where =
        place < level ? line.substr(place + 2, line.find(';', place) - place - 2) + ": " : "";
    return where + line.substr(line.find(": ", level) + 2);
  }
  return {};
}

PtxCheck check_for(const std::filesystem::path& ptxas, const MemoryFile& input, Architecture target) {
  const MemoryFile log;
  const auto status = run(
      {ptxas, "--compile-only", "-arch=compute_" + target.digits(), "-o", "/dev/null", input.path()}, log);
  if (status == 0) return {PtxCheck::Result::accepted};
  const std::string error = first_error(log);
  if (!status || error.empty()) return {.message = "ptxas did not run to its end"};
  for (const char* too_old : {"Unsupported .version", "is not defined for option"}) {
    if (error.find(too_old) != std::string::npos)
      return {.message = "this ptxas does not know its version or target"};
  }
  return {PtxCheck::Result::refused, error};
}

}  // namespace

std::optional<std::filesystem::path> find_ptxas() {
  const auto variable = [](const char* name) {
    const char* const value = std::getenv(name);
    return std::string(value != nullptr ? value : "");
  };
  std::istringstream folders(fmt::format("{}:{}/bin:{}/bin:/usr/local/cuda/bin", variable("PATH"),
                                         variable("CUDA_HOME"), variable("CUDA_PATH")));
  for (std::string folder; std::getline(folders, folder, ':');) {
    auto candidate = std::filesystem::path(folder) / "ptxas";
    if (!folder.empty() && access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return std::nullopt;
}

PtxCheck check_ptx(const std::filesystem::path& ptxas, const CodeImage& image) {
  std::string buffer;
  const MemoryFile input;
  if (!(std::ofstream(input.path()) << contents_of(image, buffer) << std::flush)) {
    return {.message = "no temporary file could be written"};
  }
  PtxCheck check = check_for(ptxas, input, image.architecture);
  // A toolkit that has dropped an old target still holds PTX to that target's features.
  constexpr Architecture oldest_in_cuda_13{75};
  if (check.result == PtxCheck::Result::not_checked && image.architecture < oldest_in_cuda_13) {
    check = check_for(ptxas, input, oldest_in_cuda_13);
  }
  return check;
}

}  // namespace coalesce
