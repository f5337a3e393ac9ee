// coalesce-monitor SESSION serves the collectors of a session until its input closes; with --probe it only
// looks for a GPU. For each obstacle it prints a line: the number of a NoteKind, and the note's text.

#include <unistd.h>

#include <future>
#include <optional>

#include "collect/cupti/cupti.hpp"
#include "collect/driver/driver.hpp"
#include "collect/driver/trace.hpp"
#include "collect/monitor/monitor_server.hpp"

namespace coalesce {
namespace {

void say(const Note& note) {
  std::printf("%d %s\n", static_cast<int>(note.kind), note.text.c_str());
  std::fflush(stdout);
}

int run(const std::filesystem::path& session, bool only_probes) {
  Trace trace;
  std::optional<Listener> listener;
  if (!only_probes) listener.emplace(session);
  load_driver();
  // Loading CUPTI takes as long as cuInit does.
  auto cupti_is_loaded = std::async(only_probes ? std::launch::deferred : std::launch::async, [] {
    load_cupti();
    load_cupti_helpers();
  });
  const CUresult status = driver.cuInit(0);
  if (status != CUDA_SUCCESS) say({NoteKind::no_gpu, "cuInit returned " + error_name(status)});
  trace.step("monitor: start the driver");
  if (status != CUDA_SUCCESS || only_probes) return 0;
  cupti_is_loaded.get();
  trace.step("monitor: load CUPTI");
  serve_collectors(listener.value(), STDIN_FILENO, say);
  return 0;
}

}  // namespace
}  // namespace coalesce

int main(int argc, char** argv) try {
  // Ctrl-C is for the program.
  setpgid(0, 0);
  return argc != 2 ? 2 : coalesce::run(argv[1], std::string_view(argv[1]) == "--probe");
} catch (const std::exception& error) {
  coalesce::say({coalesce::NoteKind::counters_unsupported, error.what()});
  return 1;
}
