#pragma once

#include <stdexcept>
#include <string>

namespace coalesce {

// The program to profile could not be found or started.
class StartError : public std::runtime_error {
 public:
  // A shell's exit statuses for the two.
  static constexpr int cannot_start = 126, not_found = 127;

  StartError(const std::string& program, int error);

  int status;
};

}  // namespace coalesce
