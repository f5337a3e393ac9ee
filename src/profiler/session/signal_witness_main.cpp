// Starts with signals blocked. For each signal number that it reads, it answers whether that one has come.
#include <unistd.h>

#include <csignal>

int main() {
  for (int signal = 0; read(STDIN_FILENO, &signal, sizeof signal) > 0;) {
    sigset_t wanted{};
    sigaddset(&wanted, signal);
    const timespec no_wait{};
    const bool has_come = sigtimedwait(&wanted, nullptr, &no_wait) == signal;
    if (write(STDOUT_FILENO, &has_come, sizeof has_come) < 0) break;
  }
}
