#include "session/installation.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <sstream>

namespace coalesce {
namespace {

namespace fs = std::filesystem;

bool file_exists(const fs::path& path) { return access(path.c_str(), F_OK) == 0; }

fs::path collector_folder() {
  return (fs::read_symlink("/proc/self/exe").parent_path() / COALESCE_COLLECTORS_FROM_BIN).lexically_normal();
}

// One of NVIDIA's libraries. None leaves the search to the loader.
std::optional<fs::path> find_dependency(const EngineLibraries& engine) {
  if (const char* chosen = std::getenv(engine.dependency_variable)) return chosen;
  const bool is_cupti = std::string_view(engine.name) == counter_engine.name;
  // The one that the collector was built against comes before any other.
  const fs::path built_with = is_cupti ? COALESCE_CUPTI_FILE : COALESCE_SANITIZER_FILE;
  if (built_with.empty()) return std::nullopt;
  std::vector<fs::path> folders{built_with.parent_path()};
  const std::array<const char*, 5> toolkits{std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"),
                                            std::getenv("CONDA_PREFIX"), "/usr/local/cuda", "/opt/cuda"};
  for (const char* toolkit : toolkits) {
    if (toolkit == nullptr) continue;
    for (const char* below : {"lib64", "lib", "extras/CUPTI/lib64", "compute-sanitizer"})
      folders.push_back(fs::path(toolkit) / below);
  }
  for (const fs::path& folder : folders) {
    if (file_exists(folder / built_with.filename())) return folder / built_with.filename();
  }
  return std::nullopt;
}

std::string ask_probe(const fs::path& probe) {
  Environment added;
  if (const auto cupti = find_dependency(counter_engine)) {
    const char* current = std::getenv("LD_LIBRARY_PATH");
    added["LD_LIBRARY_PATH"] =
        cupti->parent_path().string() + (current != nullptr ? std::string(":") + current : "");
  }
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return "";
  // It is not waited for: it answers before it has finished with the counters.
  common::spawn({probe}, {.added = added, .output = ends[1]});
  close(ends[1]);
  std::array<char, 512> answer{};
  const ssize_t size = read(ends[0], answer.data(), answer.size());
  close(ends[0]);
  return {answer.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

}  // namespace

bool has_engine(const EngineLibraries& engine) { return file_exists(collector_folder() / engine.collector); }

Environment injection_environment(const EngineLibraries& engine, const fs::path& session,
                                  std::vector<Note>& notes) {
  if (!has_engine(engine)) {
    notes.push_back(
        {NoteKind::collector_not_loaded, "there is no " + (collector_folder() / engine.collector).string()});
    return {};
  }
  Environment added{{"CUDA_INJECTION64_PATH", collector_folder() / "libcoalesce-inject.so"},
                    {session_variable, session},
                    {engine_variable, engine.name}};
  if (const auto dependency = find_dependency(engine)) added[engine.dependency_variable] = *dependency;
  return added;
}

std::optional<Note> find_obstacle() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  if (driver == nullptr) return Note{NoteKind::no_driver, "libcuda.so.1 was not found"};
  dlclose(driver);
  const fs::path probe = collector_folder() / "coalesce-probe";
  if (!file_exists(probe)) return std::nullopt;
  std::istringstream answer(ask_probe(probe));
  int kind = 0;
  std::string reason;
  if (!(answer >> kind >> std::ws) || !std::getline(answer, reason)) return std::nullopt;
  return Note{static_cast<NoteKind>(kind), reason};
}

}  // namespace coalesce
