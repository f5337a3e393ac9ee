#include "collect/policy/program_memory.hpp"

namespace coalesce {

ProgramMemory::Entries::const_iterator ProgramMemory::holding(std::uint64_t address) const {
  auto entry = private_.upper_bound(address);
  if (entry == private_.begin()) return private_.end();
  --entry;
  return address - entry->first < entry->second.bytes ? entry : private_.end();
}

void ProgramMemory::erase(Entries::const_iterator entry) {
  if (entry == private_.end()) return;
  if (--allocations_by_context_[entry->second.context] == 0)
    allocations_by_context_.erase(entry->second.context);
  private_bytes_ -= entry->second.bytes;
  private_.erase(entry);
}

void ProgramMemory::allocated(Context context, const Allocation& allocation, Residence residence) {
  const std::lock_guard lock(mutex_);
  has_host_memory_ = has_host_memory_ || residence != Residence::device;
  if (allocation.bytes == 0) return;
  erase(holding(allocation.base));
  private_[allocation.base] = {context, allocation.bytes, residence};
  ++allocations_by_context_[context];
  private_bytes_ += allocation.bytes;
  if (residence != Residence::managed) return;
  unused_managed_.insert(allocation.base);
  has_unused_managed_ = true;
}

void ProgramMemory::forget_unused() {
  const std::lock_guard lock(mutex_);
  unused_managed_.clear();
  has_unused_managed_ = false;
}

std::vector<ProgramMemory::Managed> ProgramMemory::managed() const {
  const std::lock_guard lock(mutex_);
  std::vector<Managed> all;
  for (const auto& [base, entry] : private_) {
    if (entry.residence == Residence::managed)
      all.push_back({{base, entry.bytes}, unused_managed_.contains(base)});
  }
  return all;
}

void ProgramMemory::created_on_device(std::uint64_t handle) {
  const std::lock_guard lock(mutex_);
  unmapped_handles_.insert(handle);
}

// Any other handle is imported, on the host, or mapped a second time.
void ProgramMemory::mapped(Context context, std::uint64_t handle, const Allocation& mapping) {
  gained_shared_memory();
  {
    const std::lock_guard lock(mutex_);
    if (unmapped_handles_.erase(handle) == 0) return;
    mappings_by_handle_[handle] = mapping;
  }
  allocated(context, mapping);
}

void ProgramMemory::released(const Allocation& range) {
  const std::lock_guard lock(mutex_);
  erase(holding(range.base));
  auto entry = private_.lower_bound(range.base);
  while (entry != private_.end() && entry->first < range.base + range.bytes) erase(entry++);
}

void ProgramMemory::context_ending(Context context) {
  const std::lock_guard lock(mutex_);
  for (auto entry = private_.begin(); entry != private_.end();) {
    const auto current = entry++;
    if (current->second.context == context) erase(current);
  }
}

void ProgramMemory::exported(const Allocation& range) {
  released(range);
  gained_shared_memory();
}

void ProgramMemory::peers_enabled() {
  const std::lock_guard lock(mutex_);
  has_peers_ = true;
}

void ProgramMemory::gained_shared_memory() {
  const std::lock_guard lock(mutex_);
  has_shared_memory_ = true;
}

void ProgramMemory::exported_physical(std::uint64_t handle) {
  std::unique_lock lock(mutex_);
  unmapped_handles_.erase(handle);
  const auto mapping = mappings_by_handle_.extract(handle);
  lock.unlock();
  exported(mapping ? mapping.mapped() : Allocation{});
}

void ProgramMemory::lost_track() {
  const std::lock_guard lock(mutex_);
  has_lost_track_ = true;
}

// The host and other GPUs may touch the bytes that a running kernel writes only if it signals to them. For
// pinned memory even that is not relied on: programs watch it without such care, and so do network cards.
Onlookers ProgramMemory::onlookers(bool signals, bool serves_rdma,
                                   const std::function<bool()>& host_can_look) const {
  const std::lock_guard lock(mutex_);
  if (has_lost_track_ || serves_rdma) return {{true, true, true}};
  if (!signals) return {{false, false, true}};
  const bool sees_managed = has_outsiders() || ((has_host_memory_ || has_shared_memory_) && host_can_look());
  return {{has_outsiders(), sees_managed, true}};
}

std::vector<Allocation> ProgramMemory::unseen_by(const Onlookers& onlookers) const {
  const std::lock_guard lock(mutex_);
  std::vector<Allocation> unseen;
  for (const auto& [base, entry] : private_) {
    if (!onlookers.see(entry.residence)) unseen.push_back({base, entry.bytes});
  }
  return unseen;
}

bool ProgramMemory::is_all_private() const {
  const std::lock_guard lock(mutex_);
  return !has_outsiders() && !has_shared_memory_ && !has_host_memory_ && !has_lost_track_;
}

std::uint64_t ProgramMemory::private_bytes() const {
  const std::lock_guard lock(mutex_);
  return private_bytes_;
}

}  // namespace coalesce
