#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <set>

#include "recording/access_profile.hpp"

namespace coalesce {

enum class Residence : std::uint8_t { device, managed, pinned };

// The kinds of memory in which someone could see a scout's writes before they are undone.
struct Onlookers {
  std::array<bool, 3> by_residence{};

  bool see(Residence residence) const { return by_residence.at(static_cast<std::size_t>(residence)); }
};

// Which of the program's memory nobody can see while its context is idle and its calls are held. Only such
// memory may be written and put back. Safe across threads.
class ProgramMemory {
 public:
  using Context = const void*;

  void allocated(Context context, const Allocation& allocation, Residence residence = Residence::device);
  void created_on_device(std::uint64_t handle);
  void mapped(Context context, std::uint64_t handle, const Allocation& mapping);
  void released(const Allocation& range);  // with every allocation that it touches
  void context_ending(Context context);

  void exported(const Allocation& range);  // to another process or device
  void exported_physical(std::uint64_t handle);
  void peers_enabled();
  void gained_shared_memory();  // pinned, managed, imported or mapped by hand, or the device heap

  // The program made a call whose effects are not known, so any memory may be visible from now on.
  void lost_track();

  // `signals` says that the kernel can tell others that its data is ready, and `host_can_look` that some of
  // the program could run during the launch call.
  Onlookers onlookers(bool signals, bool serves_rdma, const std::function<bool()>& host_can_look) const;
  std::vector<Allocation> unseen_by(const Onlookers& onlookers) const;

  // The program queued work, which may touch any of its memory.
  void gpu_worked() {
    if (has_unused_managed_.load(std::memory_order_relaxed)) forget_unused();
  }

  struct Managed {
    Allocation allocation;
    bool is_unused = false;  // by the GPU, so its pages are on the host or nowhere
  };
  std::vector<Managed> managed() const;

  bool is_all_private() const;
  std::uint64_t private_bytes() const;

 private:
  struct Entry {
    Context context = nullptr;
    std::uint64_t bytes = 0;
    Residence residence = Residence::device;
  };
  using Entries = std::map<std::uint64_t, Entry>;

  Entries::const_iterator holding(std::uint64_t address) const;
  void erase(Entries::const_iterator entry);
  void forget_unused();
  // One context's copies can write to another's memory, and only one is idle.
  bool has_outsiders() const { return has_peers_ || allocations_by_context_.size() > 1; }

  mutable std::mutex mutex_;
  Entries private_;
  std::set<std::uint64_t> unmapped_handles_;
  std::map<std::uint64_t, Allocation> mappings_by_handle_;
  std::map<Context, std::size_t> allocations_by_context_;
  std::set<std::uint64_t> unused_managed_;
  std::atomic<bool> has_unused_managed_ = false;
  std::uint64_t private_bytes_ = 0;
  bool has_peers_ = false;
  bool has_shared_memory_ = false;
  bool has_host_memory_ = false;
  bool has_lost_track_ = false;
};

}  // namespace coalesce
