#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "recording/access_profile.hpp"

namespace coalesce {

// Which of the program's memory nobody can see while its context is idle and its calls are held. Only such
// memory may be copied and put back. Safe across threads.
class ProgramMemory {
 public:
  using Context = const void*;

  void allocated(Context context, const Allocation& allocation);
  void released(std::uint64_t address);
  void context_ending(Context context);

  void exported(std::uint64_t address);  // to another process or device
  void peers_enabled();
  void gained_shared_memory();  // pinned, managed, imported or mapped by hand, or the device heap

  std::optional<Allocation> private_allocation(std::uint64_t address) const;
  bool is_all_private() const;
  std::uint64_t private_bytes() const;

 private:
  struct Entry {
    Context context = nullptr;
    std::uint64_t bytes = 0;
  };
  using Entries = std::map<std::uint64_t, Entry>;

  Entries::const_iterator holding(std::uint64_t address) const;
  void erase(Entries::const_iterator entry);
  // One context's copies can write to another's memory, and only one is idle.
  bool has_outsiders() const { return has_peers_ || allocations_by_context_.size() > 1; }

  mutable std::mutex mutex_;
  Entries private_;
  std::map<Context, std::size_t> allocations_by_context_;
  std::uint64_t private_bytes_ = 0;
  bool has_peers_ = false;
  bool has_shared_memory_ = false;
};

}  // namespace coalesce
