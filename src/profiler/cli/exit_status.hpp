#pragma once

#include <stdexcept>
#include <string>

namespace coalesce {

namespace exit_status {
constexpr int bad_input = 2;
constexpr int failed_gate = 3;
constexpr int cannot_run_on_gpu = 3;
constexpr int own_failure = 125;
constexpr int cannot_start = 126;
constexpr int not_found = 127;
}  // namespace exit_status

// The program to profile could not be found or started.
class StartError : public std::runtime_error {
 public:
  StartError(const std::string& program, int error);

  int status;
};

}  // namespace coalesce
