#pragma once

#include <string>

#include "collect/monitor/protocol.hpp"

namespace coalesce {

// A collector's side of the monitor. Whatever goes wrong there, the launch only loses its counts.
class MonitorClient {
 public:
  explicit MonitorClient(std::filesystem::path session) : session_(std::move(session)) {}

  // The monitor may still be setting up, or be serving another rank. When it is ready, it takes under 3 ms.
  static constexpr double usual_patience = 1;
  void start(const std::string& gpu, double patience_seconds = usual_patience);
  std::optional<HardwareCounts> stop(const monitor::Stop& times);
  void hang_up() { link_ = {}; }

 private:
  std::filesystem::path session_;
  common::Descriptor link_;
  int silences_ = 0;
};

}  // namespace coalesce
