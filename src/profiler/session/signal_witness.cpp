#include "session/signal_witness.hpp"

#include <sys/socket.h>
#include <sys/wait.h>

#include <array>

#include "common/process.hpp"
#include "session/installation.hpp"

namespace coalesce {

// A program of its own, since `pkill coalesce-report` would hit a fork of ours too.
SignalWitness::SignalWitness(const sigset_t& watched) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  socket_ = common::Descriptor(ends[0]);
  const common::Descriptor theirs(ends[1]);
  const auto program = installed_file("signal-witness");
  if (access(program.c_str(), X_OK) != 0) return;
  pid_ = common::spawn({program},
                       {.input = ends[1], .output = ends[1], .errors = ends[1], .blocked_signals = &watched});
}

SignalWitness::~SignalWitness() {
  if (pid_ > 0 && kill(pid_, SIGKILL) == 0) waitpid(pid_, nullptr, 0);
}

bool SignalWitness::also_got(int signal) const {
  bool got_it = false;
  return send(socket_.get(), &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
         recv(socket_.get(), &got_it, sizeof got_it, 0) > 0 && got_it;
}

}  // namespace coalesce
