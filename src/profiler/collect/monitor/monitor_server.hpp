#pragma once

#include <filesystem>
#include <functional>

#include "common/descriptor.hpp"
#include "recording/recording.hpp"

namespace coalesce {

using NoteSink = std::function<void(const Note&)>;

// Collectors may connect once this exists, and wait their turn.
class Listener {
 public:
  explicit Listener(const std::filesystem::path& session);
  ~Listener() { has_started(); }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  int socket() const { return socket_.get(); }
  void has_started() const;

 private:
  std::filesystem::path sign_;
  common::Descriptor socket_;
};

// Counts the launches that collectors ask for, until the other end of `until_closed` is closed.
void serve_collectors(const Listener& listener, int until_closed, const NoteSink& say);

}  // namespace coalesce
