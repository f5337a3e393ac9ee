#pragma once

#include <csignal>

#include "common/descriptor.hpp"

namespace coalesce {

// Tells a signal that was sent to our whole process group or job from one sent to us alone, which the kernel
// does not: it asks a second process in the group. Giving the program a group of its own would take the
// terminal from it, and would not help under Slurm or systemd, which signal every process of a job.
class SignalWitness {
 public:
  explicit SignalWitness(const sigset_t& watched);
  ~SignalWitness();
  SignalWitness(const SignalWitness&) = delete;
  SignalWitness& operator=(const SignalWitness&) = delete;

  // True once for each time that it got `signal`. Always false if it could not be started.
  bool also_got(int signal) const;

 private:
  common::Descriptor socket_;
  pid_t pid_ = 0;
};

}  // namespace coalesce
