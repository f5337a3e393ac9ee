#include "cli/terminal.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "report/printable.hpp"

namespace coalesce {

bool write_all(int descriptor, std::string_view content) {
  // Only for the moment, since the profiled program would inherit it.
  const auto on_closed_pipe = std::signal(SIGPIPE, SIG_IGN);
  const auto on_size_limit = std::signal(SIGXFSZ, SIG_IGN);
  int error = 0;
  while (!content.empty() && error == 0) {
    if (const ssize_t written = write(descriptor, content.data(), content.size()); written >= 0) {
      content.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      // The program shares the stream, and may have made it non-blocking.
      pollfd stream{.fd = descriptor, .events = POLLOUT};
      poll(&stream, 1, -1);
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  std::signal(SIGPIPE, on_closed_pipe);
  std::signal(SIGXFSZ, on_size_limit);
  errno = error;
  return error == 0;
}

bool print_report(int descriptor, std::string_view text) {
  if (write_all(descriptor, text) || errno == EPIPE) return true;
  complain(std::string("cannot print the report: ") + std::strerror(errno));
  return false;
}

bool wants_colour(int descriptor) {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(descriptor) != 0 && (refusal == nullptr || *refusal == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

// Left to the terminal to wrap, so that a path in it can be copied and searched for.
void complain(const std::string& message) {
  write_all(STDERR_FILENO, "coalesce-report: " + printable(message) + '\n');
}

}  // namespace coalesce
