// coalesce-monitor SESSION serves the collectors of a session until its input closes; with --probe it only
// looks for a GPU. For each obstacle it prints a line: the number of a NoteKind, and the note's text.

#include <unistd.h>

#include <future>
#include <map>
#include <utility>

#include "collect/driver/driver.hpp"
#include "collect/driver/trace.hpp"
#include "collect/monitor/pm_sampler.hpp"
#include "collect/monitor/protocol.hpp"

namespace coalesce {
namespace {

void say(const Note& note) {
  std::printf("%d %s\n", static_cast<int>(note.kind), note.text.c_str());
  std::fflush(stdout);
}

struct Gpu {
  CUdevice device = 0;
  double clock_hz = 0;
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
}

void count_one_launch(const common::Descriptor& link, std::map<std::string, Gpu>& gpus) {
  constexpr double longest_launch_seconds = 600;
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
    const auto stop = monitor::receive<monitor::Stop>(link, longest_launch_seconds);
    const std::vector<PmSample> samples = gpu.sampler->stop();
    if (!stop) return;
    const auto [counts, saw_other_kernels] = counts_of_launch(samples, stop->busy_seconds, gpu.clock_hz);
    if (saw_other_kernels && !std::exchange(gpu.was_polluted, true))
      say(Note{NoteKind::counters_polluted, ""});
    monitor::send_message(link, counts);
  } catch (const CuptiError& error) {
    say(explain(error, gpu.device));
    gpu.sampler.reset();
  }
}

void serve(const common::Descriptor& listener) {
  std::map<std::string, Gpu> gpus;
  int count = 0;
  COALESCE_CHECK(cuDeviceGetCount, &count);
  for (CUdevice device = 0; device < count; ++device)
    gpus[uuid_of(device)] = {device, describe_device(device).clock_hz};
  // With one GPU, the set-up can overlap the program's own. With more, only the program knows which it uses.
  if (gpus.size() == 1) take_counters(gpus.begin()->second);
  std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN}, {listener.get(), POLLIN}}};
  while (poll(watched.data(), watched.size(), -1) > 0 && watched[0].revents == 0)
    count_one_launch(common::Descriptor(accept(listener.get(), nullptr, nullptr)), gpus);
}

int run(const std::filesystem::path& session, bool only_probes) {
  constexpr int most_waiting_ranks = 256;
  Trace trace;
  const common::Descriptor listener = monitor::make_socket();
  if (!only_probes && (bind(listener.get(), monitor::Address(session).get(), monitor::Address::size) != 0 ||
                       listen(listener.get(), most_waiting_ranks) != 0))
    throw std::system_error(errno, std::generic_category(),
                            "the monitor cannot listen in " + session.string());
  load_driver();
  // Loading CUPTI takes as long as cuInit does.
  auto cupti_is_loaded = std::async(only_probes ? std::launch::deferred : std::launch::async, [] {
    load_cupti();
    load_cupti_helpers();
  });
  const CUresult status = driver.cuInit(0);
  if (status != CUDA_SUCCESS) say({NoteKind::no_gpu, "cuInit returned " + error_name(status)});
  trace.step("monitor: start the driver");
  if (status != CUDA_SUCCESS || only_probes) return 0;
  cupti_is_loaded.get();
  trace.step("monitor: load CUPTI");
  serve(listener);
  return 0;
}

}  // namespace
}  // namespace coalesce

int main(int argc, char** argv) try {
  // Ctrl-C is for the program.
  setpgid(0, 0);
  return argc != 2 ? 2 : coalesce::run(argv[1], std::string_view(argv[1]) == "--probe");
} catch (const std::exception& error) {
  coalesce::say({coalesce::NoteKind::counters_unsupported, error.what()});
  return 1;
}
