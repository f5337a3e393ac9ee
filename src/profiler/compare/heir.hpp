#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "common/descriptor.hpp"

namespace coalesce {

// A copy of this process that does its last duty, if it is killed while this object lives.
class Heir {
 public:
  explicit Heir(const std::function<void()>& duty);
  ~Heir();
  Heir(const Heir&) = delete;
  Heir& operator=(const Heir&) = delete;

 private:
  common::Descriptor lifeline_;
  pid_t pid_ = 0;
};

// Ends the processes that were started with this variable, and waits for them.
void kill_processes_with(const std::string& variable, const std::string& value);

}  // namespace coalesce
