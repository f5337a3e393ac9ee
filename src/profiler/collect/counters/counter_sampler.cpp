#include "collect/counters/counter_sampler.hpp"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <limits>
#include <thread>

#include "collect/counters/replay_safety.hpp"
#include "collect/driver/driver.hpp"
#include "collect/driver/trace.hpp"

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

// Replay first copies all of the program's memory. With no room on the GPU the copy goes to the host, which
// takes many seconds and can exhaust it; the two passes are then read from two launches.
bool has_room_for_replay() {
  std::size_t available = 0;
  std::size_t total = 0;
  COALESCE_CHECK(cuMemGetInfo, &available, &total);
  return available > total / 20 * 11;
}

}  // namespace

CounterSampler::Gpu::Gpu(CUdevice device) : lease(shared_lock_folder, uuid_of(device)) {}

void CounterSampler::Gpu::release() {
  profiler.reset();
  lease.release();
}

// Letting go synchronises, which would hang on a kernel that waits. No stream may be capturing.
bool CounterSampler::Gpu::release_if_idle() {
  if (driver.cuCtxPushCurrent(profiler.value().context()) != CUDA_SUCCESS) return false;
  const bool is_idle = wait_until_idle(profiler->context(), 1) != CUDA_ERROR_NOT_READY;
  if (is_idle) release();
  driver.cuCtxPopCurrent(nullptr);
  return is_idle;
}

CounterSampler::CounterSampler(JournalWriter& journal, ProgramActivity& activity)
    : journal_(journal), activity_(activity) {}

void CounterSampler::warm_up() {
  std::packaged_task<void()> task([this] {
    Trace trace;
    // Started while the driver is still inside cuInit, CUPTI finds no devices and remembers that.
    for (int count = 0;
         driver.cuDeviceGetCount(&count) == CUDA_ERROR_NOT_INITIALIZED && !process_is_exiting;) {
      std::this_thread::sleep_for(1ms);
    }
    trace.step("in the background: wait for the driver");
    start_cupti_profiler();
    trace.step("in the background: start CUPTI's profiler");
    metrics_for(0, Passes::both);
    trace.step("in the background: schedule the metrics");
  });
  warmed_up_ = task.get_future();
  start_background_thread(std::move(task));

  // NVIDIA's libraries must not be torn down under our threads, and they load after this point, so their
  // destructors precede an atexit handler. Those of the exiting thread's own objects come before both.
  static CounterSampler* const self = this;
  struct BeforeExit {
    ~BeforeExit() {
      if (syscall(SYS_gettid) == getpid()) self->stop_background_work();
    }
  };
  thread_local const BeforeExit before_exit;
  std::atexit([] { self->stop_background_work(); });
}

void CounterSampler::finish_warming_up() const {
  if (warmed_up_.valid()) warmed_up_.wait_for(10s);
}

void CounterSampler::stop_background_work() {
  // A forked child has no such threads.
  if (getpid() != owner_) return;
  process_is_exiting = true;
  finish_warming_up();
  // GCC 12's ThreadSanitizer does not see a lock that is timed by the steady clock.
  if (gpus_mutex_.try_lock_until(std::chrono::system_clock::now() + 5s)) gpus_mutex_.unlock();
}

MetricConfig& CounterSampler::metrics_for(CUdevice device, Passes passes) {
  const std::pair key{chip_of(device), passes};
  if (!metrics_by_chip_.contains(key)) metrics_by_chip_.emplace(key, schedule_metrics(key.first, passes));
  return metrics_by_chip_.at(key);
}

const char* CounterSampler::why_unsafe(const SampledLaunch& sample) {
  return could_hang_counters(sample, activity_) ? "it may poll a flag that the host or another kernel sets, "
                                                  "and the counters would hold its launch up"
                                                : nullptr;
}

void CounterSampler::prepare(const SampledLaunch& sample) {
  const std::lock_guard lock(gpus_mutex_);
  Gpu& gpu = gpus_.try_emplace(sample.device, sample.device).first->second;
  const bool may_replay =
      cupti_sees_launches() && is_replay_unnoticeable(sample, activity_.memory) && has_room_for_replay();
  passes_ = sample.is_follow_up ? Passes::timing : may_replay ? Passes::both : Passes::accesses;
  if (gpu.profiler && gpu.profiler->context() == sample.context &&
      &gpu.profiler->metrics() == &metrics_for(sample.device, passes_))
    return;
  if (!gpu.is_unavailable) {
    if (gpu.profiler && !gpu.release_if_idle())
      throw std::runtime_error("another context's work did not finish");
    gpu.waited_in_vain = !gpu.lease.acquire(gpu.waited_in_vain ? 0s : 30s);
    if (gpu.waited_in_vain) throw std::runtime_error("another coalesce-report kept the GPU's counters");
    try {
      take_counters(gpu, sample);
      return;
    } catch (const CuptiError& error) {
      journal_.add_note(explain(error, sample.device));
      gpu.is_unavailable = true;
    }
  }
  throw EngineUnavailable("the GPU's counters could not be read");
}

// The lease is held on entry, and given up if this throws.
void CounterSampler::take_counters(Gpu& gpu, const SampledLaunch& sample) try {
  Trace trace;
  // The set-up loads libraries, so it cannot end while the program launches from a library's constructor.
  if (warmed_up_.wait_for(10s) != std::future_status::ready)
    throw std::runtime_error("CUPTI was still starting");
  warmed_up_.get();
  trace.step("  wait for the set-up");
  // A process that has just ended loses its lease a moment before it loses the counters.
  const auto deadline = std::chrono::steady_clock::now() + 1s;
  while (!gpu.profiler) {
    try {
      gpu.profiler.emplace(sample.context, metrics_for(sample.device, passes_));
    } catch (const CuptiError& error) {
      if (error.status != CUPTI_ERROR_HARDWARE_BUSY || std::chrono::steady_clock::now() > deadline) throw;
      std::this_thread::sleep_for(50ms);
    }
  }
  if (!cupti_sees_launches()) {
    journal_.add_note({NoteKind::detail_missing,
                       "CUPTI 12 cannot replay kernels under this driver, so the counters give no DRAM "
                       "traffic, and no time for a kernel that runs once. A run without --engine has both."});
  }
  std::call_once(sharing_started_, [this] { start_background_thread([this] { release_when_asked(); }); });
} catch (...) {
  gpu.release();
  throw;
}

void CounterSampler::release_when_asked() {
  const auto should_release = [](const auto& entry) {
    return entry.second.profiler && entry.second.lease.is_wanted_elsewhere();
  };
  for (auto pause = 50ms; !process_is_exiting; std::this_thread::sleep_for(pause)) {
    if (const std::lock_guard lock(gpus_mutex_); std::ranges::none_of(gpus_, should_release)) continue;
    // An attempt that fails holds up the program's launches, so they grow rarer.
    pause = std::min<std::chrono::milliseconds>(4 * pause, 10s);
    if (!activity_.gate.close(1s)) continue;
    for (const std::lock_guard lock(gpus_mutex_); auto& entry : gpus_) {
      const bool may_release = !process_is_exiting && activity_.captures == 0 && should_release(entry);
      if (may_release && entry.second.release_if_idle()) pause = 50ms;
    }
    activity_.gate.open();
  }
}

Sampler::Outlook CounterSampler::begin(const SampledLaunch& sample) {
  const std::lock_guard lock(gpus_mutex_);
  gpus_.at(sample.device).profiler.value().start();
  return Outlook::runs;
}

CUresult CounterSampler::hold(const SampledLaunch& sample, const CountedLaunch& /*launch*/,
                              CUresult /*launch_status*/) {
  return wait_until_idle(sample.context, std::numeric_limits<double>::infinity());
}

SampleResult CounterSampler::end(const SampledLaunch& sample, bool has_run) {
  const std::lock_guard lock(gpus_mutex_);
  Gpu& gpu = gpus_.at(sample.device);
  try {
    gpu.profiler.value().stop();
  } catch (const CuptiError&) {
    // Left running, it would replay every later launch.
    gpu.release();
    if (has_run) throw;
  }
  if (!has_run) return {};
  CounterSample counters = sample_from(gpu.profiler->read(), passes_);
  counters.launch = sample.launch;
  const LaunchResources& resources = sample.launch.resources.value();
  const bool has_other_spaces =
      resources.local_bytes + resources.static_shared_bytes + resources.dynamic_shared_bytes > 0;
  counters.may_count_others =
      sample.code.may_launch_children || (sample.code.has_generic_accesses && has_other_spaces);
  if (passes_ == Passes::timing) {
    journal_.add_timing(sample.kernel, counters);
  } else {
    journal_.add_counters(sample.kernel, counters);
  }
  // A range that we mark ourselves lasts longer than its kernel, so it cannot time one.
  if (!cupti_sees_launches()) return {};
  // Changing the metrics takes a fifth of a second, and events give the time meanwhile.
  return {counters.seconds, passes_ == Passes::accesses ? FollowUp::if_costly : FollowUp::none};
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
