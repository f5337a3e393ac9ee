#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <limits>
#include <optional>

#include "common/descriptor.hpp"
#include "recording/native_launch.hpp"

// The monitor reads the GPU's counters from outside the program. A collector connects for each launch that it
// wants counted, and sends a Start and then a Stop. Connections are served in turn, so ranks never overlap.
namespace coalesce::monitor {

struct Start {
  std::array<char, 40> uuid{};  // of the GPU
};

struct Started {
  bool is_counting = false;
};

struct Stop {
  double launch_seconds = 0;
  double busy_seconds = 0;  // for which this program kept the GPU busy
  double most_written_bytes = std::numeric_limits<double>::infinity();  // the rest was left in L2 by others
};

using Stopped = std::optional<HardwareCounts>;

// A socket's path holds only about 100 bytes, so the session is named through a descriptor.
class Address {
 public:
  explicit Address(const std::filesystem::path& session)
      : folder_(open(session.c_str(), O_PATH | O_CLOEXEC)) {
    std::snprintf(address_.sun_path, sizeof address_.sun_path, "/proc/self/fd/%d/monitor", folder_.get());
  }

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address_); }
  static constexpr socklen_t size = sizeof(sockaddr_un);

 private:
  common::Descriptor folder_;
  sockaddr_un address_{.sun_family = AF_UNIX};
};

// This file exists until the monitor holds the counters, if it is going to take them unasked.
inline std::filesystem::path sign_of_starting(const std::filesystem::path& session) {
  return session / "monitor-starts";
}

inline common::Descriptor make_socket() {
  return common::Descriptor(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

template <class Message>
bool send_message(const common::Descriptor& link, const Message& message) {
  return send(link.get(), &message, sizeof message, MSG_NOSIGNAL) == sizeof message;
}

// None if the other side has gone, or stays silent.
template <class Message>
std::optional<Message> receive(const common::Descriptor& link, double patience_seconds) {
  pollfd readable{link.get(), POLLIN};
  Message message;
  if (TEMP_FAILURE_RETRY(poll(&readable, 1, static_cast<int>(1e3 * patience_seconds))) != 1 ||
      recv(link.get(), &message, sizeof message, 0) != sizeof message)
    return std::nullopt;
  return message;
}

}  // namespace coalesce::monitor
