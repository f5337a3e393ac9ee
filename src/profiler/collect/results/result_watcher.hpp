#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "binary/code_traits.hpp"
#include "collect/results/memory_calls.hpp"
#include "collect/results/watched_buffers.hpp"
#include "recording/session.hpp"

namespace coalesce {

// Logs what the program's kernels leave in memory, for a comparison with another run. It makes the program's
// threads wait for the GPU, so such a run is not timed. If anything fails, it logs why and stops watching.
// Safe across threads.
class ResultWatcher {
 public:
  using StackReader = std::vector<HostFrame> (*)();

  // `captures` counts the streams that are being captured into graphs.
  ResultWatcher(const MemoryWatch& settings, const void* digest_image, const std::atomic<int>& captures,
                StackReader read_stack);

  void module_loaded(const ModuleTraits& module);

  // `kernels` are those that the call launches: one, or a graph's.
  void entering(const DriverCall& call, const std::vector<KernelCall>& kernels);
  void leaving(const DriverCall& call);

  void context_ending(CUcontext context);
  void process_ending();

 private:
  struct KernelHistory {
    std::uint32_t id = 0;  // in the log
    std::uint64_t launches = 0;
    std::set<std::uint32_t> buffers;  // that its arguments pointed into when it was watched
  };

  struct Code {
    bool has_float_atomics = true;
    std::shared_ptr<const std::vector<std::string>> variables;  // of its module
  };

  // The kernels of one call, while the memory that they started from is known.
  struct WatchedLaunch {
    struct Kernel {
      std::uint32_t id = 0;
      std::uint64_t ordinal = 0;
      std::set<std::uint32_t> buffers;
      KernelCall call;
      std::vector<WatchedBuffer*> outputs;  // only of its first launch
    };

    std::vector<Kernel> kernels;
    std::vector<WatchedBuffer*> buffers;
    std::vector<std::uint64_t> digests;
  };

  void unless_stopped(const std::function<void()>& work);
  void wait_for_gpu() const;

  KernelHistory& history_of(const std::string& symbol, CUfunction function, CUcontext context);
  void launching(const std::vector<KernelCall>& kernels, CUcontext context, bool is_graph);
  void launched(const WatchedLaunch& launch);
  void repeat(const WatchedLaunch::Kernel& kernel);
  void allocated(const NewBuffer& made, CUcontext context);
  void copying(const MemoryCopy& copy);
  void synchronised(CUcontext context);
  void log_end_of(const std::vector<WatchedBuffer*>& buffers);

  MemoryWatch settings_;
  const std::atomic<int>& captures_;
  StackReader read_stack_;

  // The driver reports modules from inside calls, under locks of its own, so they have their own mutex.
  std::mutex code_mutex_;
  std::map<std::string, Code> code_;

  // It is held from entering a watched launch until leaving it, which keeps other threads' work out.
  std::recursive_mutex mutex_;
  bool is_stopped_ = false;
  MemoryLogWriter log_;
  MemoryReader reader_;
  WatchedBuffers buffers_{log_, reader_};
  std::map<std::string, KernelHistory> kernels_;
  std::set<CUmodule> modules_;  // whose variables are watched
  std::uint64_t launches_ = 0;
  std::optional<WatchedLaunch> open_launch_;
};

}  // namespace coalesce
