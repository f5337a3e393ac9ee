#include "fix/steps.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <fstream>
#include <iterator>
#include <sstream>
#include <system_error>
#include <thread>

#include "common/files.hpp"
#include "recording/session.hpp"
#include "session/child_process.hpp"

namespace coalesce {
namespace {

constexpr std::array interruptions{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};

volatile std::sig_atomic_t noted_signal = 0;

std::string contents_of(std::FILE* file) {
  return common::read_bytes("/proc/self/fd/" + std::to_string(fileno(file)));
}

std::set<pid_t> our_children() {
  std::ifstream list("/proc/thread-self/children");
  return {std::istream_iterator<pid_t>(list), {}};
}

}  // namespace

void defer_interruptions() {
  for (const int signal : interruptions) {
    // Under nohup, a hangup must stay ignored.
    if (std::signal(signal, [](int number) { noted_signal = number; }) == SIG_IGN)
      std::signal(signal, SIG_IGN);
  }
}

void stop_if_interrupted(std::optional<int> ending) {
  const int signal = noted_signal;
  noted_signal = 0;
  if (signal != 0) throw FixStopped("interrupted", killed_by + signal);
  if (ending) throw FixStopped("interrupted", *ending > killed_by ? *ending : killed_by + SIGINT);
}

void keep_piped_input() {
  constexpr int patience_ms = 200;
  constexpr std::size_t most_bytes = std::size_t{4} << 30U;
  struct stat status{};
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  if (fstat(STDIN_FILENO, &status) != 0 || !S_ISFIFO(status.st_mode) || poll(&input, 1, patience_ms) <= 0)
    return;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> copy(std::tmpfile(), std::fclose);
  for (std::size_t kept = 0; kept <= most_bytes; stop_if_interrupted()) {
    if (poll(&input, 1, patience_ms) <= 0) continue;
    const ssize_t moved =
        copy ? splice(STDIN_FILENO, nullptr, fileno(copy.get()), nullptr, most_bytes, 0) : -1;
    if (moved < 0)
      throw std::system_error(errno, std::generic_category(), "cannot keep standard input in /tmp");
    kept += static_cast<std::size_t>(moved);
    if (moved > 0) continue;
    dup2(fileno(copy.get()), STDIN_FILENO);
    lseek(STDIN_FILENO, 0, SEEK_SET);
    return;
  }
  throw FixStopped("the pipe on standard input holds more than 4 GiB; give the program a file with <");
}

CapturedStreams::CapturedStreams(Errors errors)
    : output_(std::tmpfile(), std::fclose),
      errors_(std::tmpfile(), std::fclose),
      input_position_(isatty(STDIN_FILENO) != 0 ? -1 : lseek(STDIN_FILENO, 0, SEEK_CUR)) {
  if (!output_ || !errors_)
    throw std::system_error(errno, std::generic_category(), "cannot make a file in /tmp");
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    earlier_.emplace_back(fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  if (input_position_ < 0)
    dup2(common::Descriptor(open("/dev/null", O_RDONLY | O_CLOEXEC)).get(), STDIN_FILENO);
  dup2(fileno(output_.get()), STDOUT_FILENO);
  if (errors == Errors::captured) dup2(fileno(errors_.get()), STDERR_FILENO);
}

CapturedStreams::~CapturedStreams() {
  if (input_position_ >= 0) lseek(STDIN_FILENO, input_position_, SEEK_SET);
  int stream = STDIN_FILENO;
  for (const common::Descriptor& earlier : earlier_) dup2(earlier.get(), stream++);
}

std::string CapturedStreams::output() const { return contents_of(output_.get()); }
std::string CapturedStreams::errors() const { return contents_of(errors_.get()); }

Orphans::Orphans() : earlier_children_(our_children()) { prctl(PR_SET_CHILD_SUBREAPER, 1); }

Orphans::~Orphans() {
  const double deadline = monotonic_seconds() + 5;
  std::set<pid_t> asked;
  for (bool some_left = !is_spared_; some_left;) {
    // After Ctrl-C, make is busy removing its half-written targets.
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    some_left = false;
    for (const pid_t child : our_children()) {
      if (earlier_children_.contains(child)) continue;
      const bool is_late = monotonic_seconds() > deadline;
      if ((asked.insert(child).second || is_late) && kill(child, is_late ? SIGKILL : SIGTERM) != 0) {
        earlier_children_.insert(child);  // another user's, as under sudo
      }
      waitpid(child, nullptr, WNOHANG);
      some_left = true;
    }
  }
}

StepResult run_step(const std::vector<std::string>& command, const common::Environment& added,
                    std::optional<double> most_seconds, Errors errors) {
  stop_if_interrupted();
  const CapturedStreams streams(errors);
  const double start = monotonic_seconds();
  Orphans orphans;
  ChildProcess child(command, added);
  std::optional<ChildProcess::Ending> ending;
  while (!ending && (!most_seconds || monotonic_seconds() - start < *most_seconds))
    ending = child.wait(std::chrono::milliseconds(200));
  if (!ending) {
    child.terminate();
  } else if (ending->was_interrupted || ending->status == killed_by + SIGHUP ||
             ending->status == killed_by + SIGQUIT) {
    stop_if_interrupted(ending->status);
  } else {
    orphans.spare();
  }
  return {ending ? std::optional(ending->status) : std::nullopt, streams.output(), streams.errors(),
          monotonic_seconds() - start};
}

std::string telling_line(const std::string& log) {
  std::string last;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("error:") != std::string::npos || line.find("error  ") != std::string::npos) return line;
    if (!line.empty()) last = line;
  }
  return last;
}

}  // namespace coalesce
