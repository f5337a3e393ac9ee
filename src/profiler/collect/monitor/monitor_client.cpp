#include "collect/monitor/monitor_client.hpp"

#include <unistd.h>

namespace coalesce {

common::Descriptor MonitorClient::call() const {
  common::Descriptor link = monitor::make_socket();
  if (connect(link.get(), monitor::Address(session_).get(), monitor::Address::size) != 0) return {};
  return link;
}

bool MonitorClient::is_starting() const {
  return access(monitor::sign_of_starting(session_).c_str(), F_OK) == 0;
}

void MonitorClient::hurry() const {
  if (is_starting()) call();
}

void MonitorClient::start(const std::string& gpu) {
  // The monitor may still be setting up, or be serving another rank. When it is ready, it takes under 3 ms.
  constexpr double patience_seconds = 1;
  constexpr int most_silences = 3;
  if (silences_ >= most_silences) return;
  common::Descriptor link = call();
  monitor::Start request;
  gpu.copy(request.uuid.data(), request.uuid.size() - 1);
  if (link.get() < 0 || !monitor::send_message(link, request)) return;
  const auto answer = monitor::receive<monitor::Started>(link, patience_seconds);
  if (!answer) ++silences_;
  if (answer && answer->is_counting) link_ = std::move(link);
}

std::optional<HardwareCounts> MonitorClient::stop(const monitor::Stop& times) {
  if (link_.get() < 0 || !monitor::send_message(link_, times)) return std::nullopt;
  return monitor::receive<monitor::Stopped>(link_, 1 + times.busy_seconds).value_or(std::nullopt);
}

}  // namespace coalesce
