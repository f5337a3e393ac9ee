#pragma once

#include <string>

#include "collect/monitor/protocol.hpp"

namespace coalesce {

// A collector's side of the monitor. Whatever goes wrong there, the launch only loses its counts.
class MonitorClient {
 public:
  explicit MonitorClient(std::filesystem::path session) : session_(std::move(session)) {}

  // Until it has started, `start` waits for it, which takes over a tenth of a second.
  bool is_starting() const;
  void hurry() const;

  void start(const std::string& gpu);
  std::optional<HardwareCounts> stop(const monitor::Stop& times);
  void hang_up() { link_ = {}; }

 private:
  common::Descriptor call() const;

  std::filesystem::path session_;
  common::Descriptor link_;
  int silences_ = 0;
};

}  // namespace coalesce
