#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "common/descriptor.hpp"
#include "recording/recording.hpp"

namespace coalesce {

// Runs coalesce-monitor, which reads the GPU's counters for a session. It is never waited for: it gives the
// counters back by itself once this object is gone.
class MonitorProcess {
 public:
  explicit MonitorProcess(const std::filesystem::path& session);

  // What has kept it from counting so far.
  std::vector<Note> obstacles();

 private:
  common::Descriptor lifeline_;
  common::Descriptor output_;
};

// Asks the driver, which takes as long as a program's start does: a note if there is no driver or no GPU.
std::optional<Note> find_missing_gpu();

// Without asking: there is a driver and a device file, and no variable that could hide the GPUs.
bool surely_has_gpu();

}  // namespace coalesce
