#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/process.hpp"
#include "model/settings.hpp"
#include "recording/recording.hpp"
#include "recording/session.hpp"

namespace coalesce {

struct RunOptions {
  std::vector<std::string> command;
  std::optional<Engine> engine;  // none: addresses and the monitor, or the best that this machine allows
  SessionSettings sampling;      // without its window, which `delay` and `duration` give
  double delay = 0;
  std::optional<double> duration;
  bool keep_running = false;  // after `duration`
  ModelSettings model;
  common::Environment environment;  // for the program
};

// Profiles the program and passes the recording to `deliver`, once. Returns the program's status, which is 0
// if it was not run or was stopped after `duration`. Throws StartError or InputError.
int record(const RunOptions& options, const std::function<void(const Recording&)>& deliver);

}  // namespace coalesce
