#include "session/monitor_process.hpp"

#include <fcntl.h>

#include <cstdlib>
#include <sstream>

#include "common/process.hpp"
#include "recording/session.hpp"
#include "session/installation.hpp"

namespace coalesce {
namespace {

constexpr const char* monitor_program = "coalesce-monitor";

// Each line is the number of a NoteKind and the note's text.
std::vector<Note> notes_in(const std::string& output) {
  std::vector<Note> notes;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    std::size_t digits = line.find(' ');
    if (line.find_first_not_of("0123456789") == digits && digits > 0 && digits < 3)
      notes.push_back({static_cast<NoteKind>(std::stoi(line)), line.substr(++digits)});
  }
  return notes;
}

}  // namespace

MonitorProcess::MonitorProcess(const std::filesystem::path& session) {
  auto [input, lifeline] = common::make_pipe();
  auto [output, their_output] = common::make_pipe(O_NONBLOCK);
  // It outlives us by a moment, and must not keep a pipe of the user's open meanwhile.
  common::SpawnOptions options{.input = input.get(),
                               .output = their_output.get(),
                               .errors = std::getenv("COALESCE_TRACE") != nullptr ? -1 : their_output.get()};
  if (const auto cupti = find_cupti()) options.added[cupti_variable] = *cupti;
  common::spawn({installed_file(monitor_program), session}, options);
  lifeline_ = std::move(lifeline);
  output_ = std::move(output);
}

std::vector<Note> MonitorProcess::obstacles() {
  std::string output(1U << 16U, '\0');
  output.resize(std::max<ssize_t>(read(output_.get(), output.data(), output.size()), 0));
  return notes_in(output);
}

std::optional<Note> find_missing_gpu() {
  if (!driver_version()) return Note{NoteKind::no_driver, "libcuda.so.1 was not found"};
  for (const Note& note :
       notes_in(common::run_process({installed_file(monitor_program), "--probe"}).output)) {
    if (note.kind == NoteKind::no_gpu) return note;
  }
  return std::nullopt;
}

bool surely_has_gpu() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return driver_version() && access("/dev/nvidiactl", R_OK | W_OK) == 0 &&
         (visible == nullptr || *visible == '0');
}

}  // namespace coalesce
