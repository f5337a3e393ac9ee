#include "collect/counters/counter_sampler.hpp"

#include <cupti_profiler_target.h>
#include <cupti_target.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "collect/counters/cupti_error.hpp"
#include "collect/tracking/driver.hpp"
#include "collect/tracking/trace.hpp"

namespace coalesce {
namespace {

using namespace std::chrono_literals;

std::atomic<bool> process_is_exiting = false;

// The program's signals must go to the program's threads.
template <class Work>
void start_background_thread(Work work) {
  sigset_t all{};
  sigset_t previous{};
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  std::thread thread(std::move(work));
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  thread.detach();
}

}  // namespace

CounterSampler::Gpu::Gpu(CUdevice device) : lease(shared_lock_folder, uuid_of(device)) {}

void CounterSampler::Gpu::release() {
  profiler.reset();
  lease.release();
}

CounterSampler::CounterSampler(const SessionSettings& /*settings*/, JournalWriter& journal, LaunchGate& gate)
    : journal_(journal), gate_(gate) {}

void CounterSampler::warm_up() {
  std::packaged_task<void()> task([this] {
    Trace trace;
    // Started while the driver is still inside cuInit, CUPTI finds no devices and remembers that.
    for (int count = 0; cuDeviceGetCount(&count) == CUDA_ERROR_NOT_INITIALIZED && !process_is_exiting;) {
      std::this_thread::sleep_for(1ms);
    }
    trace.step("in the background: wait for the driver");
    auto start = COALESCE_CUPTI_PARAMS(CUpti_Profiler_Initialize_Params);
    COALESCE_CHECK(cuptiProfilerInitialize, &start);
    trace.step("in the background: start CUPTI's profiler");
    metrics_for(0);
    trace.step("in the background: schedule the metrics");
  });
  warmed_up_ = task.get_future();
  start_background_thread(std::move(task));

  // The libraries must not be torn down under that thread. A forked child has no such thread.
  static const auto warm_up_done = warmed_up_;
  static const pid_t owner = getpid();
  std::atexit([] {
    process_is_exiting = true;
    if (getpid() == owner) warm_up_done.wait_for(10s);
  });
}

MetricSet& CounterSampler::metrics_for(CUdevice device) {
  auto chip =
      COALESCE_CUPTI_PARAMS(CUpti_Device_GetChipName_Params, .deviceIndex = static_cast<std::size_t>(device));
  COALESCE_CHECK(cuptiDeviceGetChipName, &chip);
  return metrics_by_chip_.try_emplace(chip.pChipName, chip.pChipName).first->second;
}

void CounterSampler::prepare(const SampledLaunch& sample) {
  const std::lock_guard lock(gpus_mutex_);
  Gpu& gpu = gpus_.try_emplace(sample.device, sample.device).first->second;
  if (gpu.profiler && gpu.profiler->context() == sample.context) return;
  if (!gpu.is_unavailable) {
    if (!gpu.lease.acquire(30s)) throw std::runtime_error("another coalesce-report kept the GPU's counters");
    try {
      take_counters(gpu, sample.context, sample.device);
      return;
    } catch (const CuptiError& error) {
      journal_.add_note(explain(error));
      gpu.is_unavailable = true;
    }
  }
  throw EngineUnavailable("the GPU's counters could not be read");
}

// The lease is held on entry, and given up if this throws.
void CounterSampler::take_counters(Gpu& gpu, CUcontext context, CUdevice device) try {
  Trace trace;
  // The set-up loads libraries, so it cannot end while the program launches from a library's constructor.
  if (warmed_up_.wait_for(10s) != std::future_status::ready)
    throw std::runtime_error("CUPTI was still starting");
  warmed_up_.get();
  trace.step("  wait for the set-up");
  // A process that has just ended loses its lease a moment before it loses the counters.
  const auto deadline = std::chrono::steady_clock::now() + 1s;
  for (gpu.profiler.reset(); !gpu.profiler;) {
    try {
      gpu.profiler.emplace(context, metrics_for(device));
    } catch (const CuptiError& error) {
      if (error.status != CUPTI_ERROR_HARDWARE_BUSY || std::chrono::steady_clock::now() > deadline) throw;
      std::this_thread::sleep_for(50ms);
    }
  }
  gpu.launches_at_last_sample = gate_.launches_passed();
  std::call_once(sharing_started_,
                 [this] { start_background_thread([this] { release_when_asked_or_idle(); }); });
} catch (...) {
  gpu.release();
  throw;
}

void CounterSampler::release_when_asked_or_idle() {
  // Holding the counters slows every launch. By this many, that has cost what taking them again will.
  constexpr std::uint64_t idle_launches = 50'000;
  const auto should_release = [&](const auto& entry) {
    const Gpu& gpu = entry.second;
    return gpu.profiler && (gate_.launches_passed() - gpu.launches_at_last_sample > idle_launches ||
                            gpu.lease.is_wanted_elsewhere());
  };
  for (; !process_is_exiting; std::this_thread::sleep_for(50ms)) {
    if (const std::lock_guard lock(gpus_mutex_); std::ranges::none_of(gpus_, should_release)) continue;
    if (!gate_.close(1s)) continue;
    for (const std::lock_guard lock(gpus_mutex_); auto& entry : gpus_) {
      if (!should_release(entry) || cuCtxPushCurrent(entry.second.profiler->context()) != CUDA_SUCCESS)
        continue;
      entry.second.release();
      cuCtxPopCurrent(nullptr);
    }
    gate_.open();
  }
}

void CounterSampler::begin(const SampledLaunch& sample) {
  const std::lock_guard lock(gpus_mutex_);
  gpus_.at(sample.device).profiler.value().start();
}

void CounterSampler::end(const SampledLaunch& sample, bool completed) {
  const std::lock_guard lock(gpus_mutex_);
  Gpu& gpu = gpus_.at(sample.device);
  gpu.launches_at_last_sample = gate_.launches_passed();
  try {
    gpu.profiler.value().stop();
  } catch (const CuptiError&) {
    // Left running, it would replay every later launch.
    gpu.release();
    if (completed) throw;
  }
  if (!completed) return;
  CounterSample counters = gpu.profiler->read();
  counters.launch = sample.launch;
  journal_.add_counters(sample.kernel, counters);
}

void CounterSampler::context_ending(CUcontext context) {
  // The driver frees the counters with the process, and sooner than CUPTI would.
  if (process_is_exiting) return;
  const std::lock_guard lock(gpus_mutex_);
  for (auto& [device, gpu] : gpus_) {
    if (gpu.profiler && gpu.profiler->context() == context) gpu.release();
  }
}

}  // namespace coalesce
