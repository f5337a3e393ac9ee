#include "collect/monitor/monitor_client.hpp"

namespace coalesce {

void MonitorClient::start(const std::string& gpu, double patience_seconds) {
  constexpr int most_silences = 3;
  if (silences_ >= most_silences) return;
  common::Descriptor link = monitor::make_socket();
  monitor::Start request;
  gpu.copy(request.uuid.data(), request.uuid.size() - 1);
  if (connect(link.get(), monitor::Address(session_).get(), monitor::Address::size) != 0 ||
      !monitor::send_message(link, request))
    return;
  const auto answer = monitor::receive<monitor::Started>(link, patience_seconds);
  if (!answer && patience_seconds >= usual_patience) ++silences_;
  if (answer && answer->is_counting) link_ = std::move(link);
}

std::optional<HardwareCounts> MonitorClient::stop(const monitor::Stop& times) {
  if (link_.get() < 0 || !monitor::send_message(link_, times)) return std::nullopt;
  return monitor::receive<monitor::Stopped>(link_, 1 + times.busy_seconds).value_or(std::nullopt);
}

}  // namespace coalesce
