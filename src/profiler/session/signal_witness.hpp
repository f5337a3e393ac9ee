#pragma once

#include <sys/types.h>

#include <csignal>
#include <cstdint>

namespace coalesce {

// Tells a signal that was sent to our whole process group or job from one sent to us alone, which the kernel
// does not. It is an idle process in the group, where such signals stay pending.
class SignalWitness {
 public:
  explicit SignalWitness(const sigset_t& watched);
  ~SignalWitness() { stop(); }
  SignalWitness(const SignalWitness&) = delete;
  SignalWitness& operator=(const SignalWitness&) = delete;

  // True once for each time that it got `signal`. Always false if it could not be started.
  bool also_got(int signal);

 private:
  void start();
  void stop();

  sigset_t watched_;
  pid_t pid_ = 0;
  int input_ = -1;
  std::uint64_t unclaimed_ = 0;  // a bit for each signal
};

}  // namespace coalesce
