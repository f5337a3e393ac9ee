#include "common/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

namespace common {
namespace {

constexpr int not_started = 127;

std::vector<std::string> environment_with(const Environment& added) {
  std::vector<std::string> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string setting = *entry;
    if (!added.contains(setting.substr(0, setting.find('=')))) settings.push_back(setting);
  }
  for (const auto& [name, value] : added) settings.emplace_back(name).append("=").append(value);
  return settings;
}

std::vector<char*> null_terminated(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](auto& word) { return const_cast<char*>(word.c_str()); });
  return pointers;
}

// Returns false if the time ran out first.
bool read_to_end(int descriptor, std::optional<std::chrono::milliseconds> patience, std::string& text) {
  using namespace std::chrono;
  const auto start = steady_clock::now();
  for (std::array<char, 4096> buffer{};;) {
    const auto spent = duration_cast<milliseconds>(steady_clock::now() - start);
    if (patience && spent >= *patience) return false;
    pollfd readable{descriptor, POLLIN, 0};
    if (poll(&readable, 1, patience ? static_cast<int>((*patience - spent).count()) : -1) <= 0) continue;
    const ssize_t size = read(descriptor, buffer.data(), buffer.size());
    if (size <= 0) return true;
    text.append(buffer.data(), static_cast<std::size_t>(size));
  }
}

}  // namespace

std::pair<Descriptor, Descriptor> make_pipe(int flags) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC | flags) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

// Not posix_spawnp, which refuses a script that has no #! line and leaves two of libc's signals ignored.
pid_t spawn(const std::vector<std::string>& command, const SpawnOptions& options) {
  const std::vector<std::string> settings = environment_with(options.added);
  const std::vector<char*> arguments = null_terminated(command), environment = null_terminated(settings);
  const sigset_t none{};
  // Closed by a successful exec; otherwise it carries the reason back.
  auto [reason_in, reason_out] = make_pipe();
  const pid_t pid = fork();
  if (pid == 0) {
    sigprocmask(SIG_SETMASK, options.blocked_signals != nullptr ? options.blocked_signals : &none, nullptr);
    if (options.input >= 0) dup2(options.input, STDIN_FILENO);
    if (options.output >= 0) dup2(options.output, STDOUT_FILENO);
    if (options.errors >= 0) dup2(options.errors, STDERR_FILENO);
    execvpe(arguments.front(), arguments.data(), environment.data());
    const int error = errno;
    [[maybe_unused]] const ssize_t sent = write(reason_out.get(), &error, sizeof error);
    _exit(not_started);
  }
  int error = pid < 0 ? errno : 0;
  reason_out = {};
  if (read(reason_in.get(), &error, sizeof error) > 0) waitpid(pid, nullptr, 0);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + command.front());
  return pid;
}

int shell_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

ProcessResult run_process(const std::vector<std::string>& command, const Environment& added,
                          std::optional<std::chrono::milliseconds> patience) try {
  const Descriptor no_input(open("/dev/null", O_RDONLY | O_CLOEXEC));
  auto [ours, theirs] = make_pipe();
  const pid_t pid = spawn(command, {added, no_input.get(), theirs.get(), theirs.get()});
  theirs = {};
  std::string output;
  if (!read_to_end(ours.get(), patience, output)) kill(pid, SIGKILL);
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) != pid) {
    throw std::system_error(errno, std::generic_category(), "cannot wait for " + command.front());
  }
  return {shell_status(status), output};
} catch (const std::system_error& error) {
  return {not_started, error.what()};
}

}  // namespace common
