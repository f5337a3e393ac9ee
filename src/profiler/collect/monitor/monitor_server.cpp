#include "collect/monitor/monitor_server.hpp"

#include <fstream>
#include <map>
#include <utility>

#include "collect/driver/driver.hpp"
#include "collect/monitor/pm_sampler.hpp"
#include "collect/monitor/protocol.hpp"
#include "recording/session.hpp"

namespace coalesce {
namespace {

struct Gpu {
  CUdevice device = 0;
  Device description;
  bool has_display = false;
  std::optional<PmSampler> sampler;
  std::optional<Note> obstacle;  // said when a collector first asks for this GPU
  bool was_tried = false;
  bool was_polluted = false;
};

void take_counters(Gpu& gpu) {
  constexpr int tries_while_busy = 3;
  if (std::exchange(gpu.was_tried, true)) return;
  // The monitor of a run that has just ended lets go of the counters a moment later.
  for (int tries = 1; !gpu.sampler && !gpu.obstacle; ++tries) {
    try {
      start_cupti_profiler();
      gpu.sampler.emplace(gpu.device);
    } catch (const CuptiError& error) {
      if (error.status != CUPTI_ERROR_HARDWARE_BUSY || tries == tries_while_busy)
        gpu.obstacle = explain(error, gpu.device);
    }
  }
  if (gpu.sampler && !gpu.sampler->counts_dram()) {
    gpu.obstacle = {
        NoteKind::detail_missing,
        "DRAM traffic was not counted: CUPTI is older than 12.9, or this GPU has no such counter."};
  }
}

std::optional<monitor::Stop> wait_for_stop(const common::Descriptor& link, PmSampler& sampler) {
  constexpr double longest_launch_seconds = 600;
  constexpr int milliseconds_between_drains = 8;
  const double started = monotonic_seconds();
  pollfd readable{link.get(), POLLIN};
  while (poll(&readable, 1, milliseconds_between_drains) < 1 &&
         monotonic_seconds() - started < longest_launch_seconds)
    sampler.drain();
  return monitor::receive<monitor::Stop>(link, 0);
}

void count_one_launch(const common::Descriptor& link, std::map<std::string, Gpu>& gpus, const NoteSink& say) {
  const auto request = monitor::receive<monitor::Start>(link, 1);
  const auto found = request ? gpus.find(request->uuid.data()) : gpus.end();
  if (found == gpus.end()) return;
  Gpu& gpu = found->second;
  take_counters(gpu);
  if (gpu.obstacle) say(*std::exchange(gpu.obstacle, std::nullopt));
  if (!gpu.sampler) {
    monitor::send_message(link, monitor::Started{false});
    return;
  }
  try {
    gpu.sampler->start();
    monitor::send_message(link, monitor::Started{true});
    const auto stop = wait_for_stop(link, *gpu.sampler);
    const std::optional<PmSeries> series = gpu.sampler->stop();
    if (!series) {
      // What is left in the buffer would spoil the next launch's counts too, so that one starts afresh.
      gpu.sampler.reset();
      gpu.was_tried = false;
    }
    if (!stop || !series) return;
    const auto [counts, saw_other_kernels] =
        series->counts_of_launch(*stop, gpu.description, gpu.has_display);
    if (saw_other_kernels && !std::exchange(gpu.was_polluted, true))
      say(Note{NoteKind::counters_polluted, ""});
    monitor::send_message(link, counts);
  } catch (const CuptiError& error) {
    say(explain(error, gpu.device));
    gpu.sampler.reset();
  }
}

}  // namespace

void serve_collectors(const Listener& listener, int until_closed, const NoteSink& say) {
  std::map<std::string, Gpu> gpus;
  int count = 0;
  COALESCE_CHECK(cuDeviceGetCount, &count);
  for (CUdevice device = 0; device < count; ++device)
    gpus[uuid_of(device)] = {device, describe_device(device),
                             device_attribute(device, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0};
  std::array<pollfd, 2> watched{{{until_closed, POLLIN}, {listener.socket(), POLLIN}}};
  // With more than one GPU, only the program knows which it uses.
  if (gpus.size() == 1) {
    // The driver serves one process at a time, so taking the counters would hold up a program that is
    // starting.
    constexpr int milliseconds_for_a_start = 250;
    poll(watched.data(), watched.size(), milliseconds_for_a_start);
    if (watched[0].revents == 0) take_counters(gpus.begin()->second);
  }
  listener.has_started();
  while (poll(watched.data(), watched.size(), -1) > 0 && watched[0].revents == 0)
    count_one_launch(common::Descriptor(accept(listener.socket(), nullptr, nullptr)), gpus, say);
}

Listener::Listener(const std::filesystem::path& session)
    : sign_(monitor::sign_of_starting(session)), socket_(monitor::make_socket()) {
  constexpr int most_waiting_ranks = 256;
  if (bind(socket(), monitor::Address(session).get(), monitor::Address::size) != 0 ||
      listen(socket(), most_waiting_ranks) != 0)
    throw std::system_error(errno, std::generic_category(),
                            "the monitor cannot listen in " + session.string());
  const std::ofstream sign(sign_);
}

void Listener::has_started() const {
  std::error_code ignored;
  std::filesystem::remove(sign_, ignored);
}

}  // namespace coalesce
