// Stands in for a profiled program where there is no GPU: journals one made-up sample, then runs its
// arguments.

#include <unistd.h>

#include <cstdlib>

#include "recording/journal.hpp"
#include "recording/memory_log.hpp"
#include "recording/session.hpp"

namespace {

// A kernel leaves one float in memory: the number in `file`.
void log_memory(const std::string& folder, const char* file) {
  using namespace coalesce;
  float value = 0;
  std::ifstream(file) >> value;
  MemoryLogWriter log(folder);
  log.add(Buffer{.bytes = sizeof value});
  log.add(LaunchedKernel{"_Z4fakePf"});
  log.add(BufferUse{});
  const std::uint64_t image = log.add_image({reinterpret_cast<const char*>(&value), sizeof value});
  for (const Occasion occasion : {Occasion::launch, Occasion::end}) {
    log.add(Sighting{.occasion = occasion,
                     .was_written = true,
                     .bytes = sizeof value,
                     .digest = std::hash<float>()(value),
                     .kept_at = image,
                     .kept_bytes = sizeof value});
  }
}

}  // namespace

int main(int argc, char** argv) try {
  using namespace coalesce;
  const char* session = std::getenv(session_variable);
  if (session == nullptr) return 64;
  JournalWriter journal(session);
  const std::uint32_t kernel = journal.add_kernel("_Z4fakePf", {});
  journal.tally(journal.add_shape(kernel, {}, {})).launches = 5;
  journal.add_counters(kernel, {.launch = {.device = journal.add_device({.name = "no GPU"})},
                                .global = {{Counted{1, 8, 128}}}});
  if (std::getenv("FAKE_STUCK") != nullptr) journal.sample_begins(journal.add_kernel("_Z5stuckv", {}));
  if (std::getenv("FAKE_DENIED") != nullptr) journal.add_note({NoteKind::counters_denied, ""});
  if (const char* error = std::getenv("FAKE_ERROR")) journal.add_failure({"cuCtxSynchronize", error}, {});
  if (const char* file = std::getenv("FAKE_MEMORY")) {
    const auto watch = read_settings(session).memory_watch;
    if (watch) log_memory(watch->folder, file);
    setenv("FAKE_NEW_BYTE", std::to_string(watch ? watch->fresh_byte : 0).c_str(), 1);
  }
  return argc > 1 ? execvp(argv[1], argv + 1) : 0;
} catch (...) {
  return 70;
}
