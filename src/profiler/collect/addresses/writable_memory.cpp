#include "collect/addresses/writable_memory.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>

#include "collect/driver/driver.hpp"
#include "common/descriptor.hpp"

namespace coalesce {
namespace {

// The driver names its own threads. The calling one is inside the launch call, and so looks at nothing.
bool has_other_threads() {
  int threads = 0;
  std::error_code error;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", error)) {
    std::string name;
    std::getline(std::ifstream(task.path() / "comm"), name);
    const bool is_drivers = name.starts_with("cuda0") || name == "cuda-EvtHandlr";
    if (!is_drivers && ++threads > 1) return true;
  }
  return threads != 1;
}

bool has_signal_handler() {
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_DFL &&
        action.sa_handler != SIG_IGN)
      return true;
  }
  return false;
}

// The kernel refuses to write to a pipe from an address that the process cannot read.
class HostProbe {
 public:
  HostProbe() {
    std::array<int, 2> ends{-1, -1};
    if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) return;
    reader_ = common::Descriptor(ends[0]);
    writer_ = common::Descriptor(ends[1]);
  }

  bool cannot_read(std::uint64_t address) const {
    return write(writer_.get(), reinterpret_cast<const void*>(address), 1) < 0 && errno == EFAULT;
  }

 private:
  common::Descriptor reader_, writer_;
};

}  // namespace

WritableMemory::WritableMemory(const SampledLaunch& sample, const KernelCode& code,
                               const ProgramMemory& memory)
    : sample_(sample) {
  unsigned flags = 0;
  // UCX sets this flag in place of marking each buffer that it gives to a network card.
  const bool serves_rdma = driver.cuCtxGetFlags(&flags) != CUDA_SUCCESS || (flags & CU_CTX_SYNC_MEMOPS) != 0;
  onlookers_ =
      memory.onlookers(code.signals, serves_rdma, [] { return has_signal_handler() || has_other_threads(); });
  ranges_ = memory.unseen_by(onlookers_);
}

void WritableMemory::add_variables(CUmodule module, const std::vector<std::string_view>& names) {
  for (const std::string_view name : names) {
    CUdeviceptr base = 0;
    std::size_t bytes = 0;
    if (driver.cuModuleGetGlobal(&base, &bytes, module, std::string(name).c_str()) == CUDA_SUCCESS &&
        !onlookers_.see(residence_of(base).value_or(Residence::device)))
      ranges_.push_back({base, bytes});
  }
}

bool WritableMemory::add_drivers_memory_at(std::uint64_t address) {
  constexpr std::uint64_t page = 2U << 20U;
  const HostProbe host;
  const auto is_drivers = [&](std::uint64_t at) {
    return at >= page && !residence_of(at) && host.cannot_read(at);
  };
  std::size_t heap_bytes = 0;
  if (onlookers_.see(Residence::device) || !is_drivers(address) ||
      driver.cuCtxGetLimit(&heap_bytes, CU_LIMIT_MALLOC_HEAP_SIZE) != CUDA_SUCCESS)
    return false;
  std::uint64_t start = address / page * page, end = start + page;
  while (address - start < heap_bytes && is_drivers(start - page)) start -= page;
  while (end - address < heap_bytes && is_drivers(end)) end += page;
  ranges_.push_back({start, end - start});
  return true;
}

bool WritableMemory::has_all_arguments() const {
  const auto is_writable = [&](const PointerArgument& pointer) {
    return std::ranges::any_of(
        ranges_, [&](const Allocation& each) { return pointer.address - each.base < each.bytes; });
  };
  return !onlookers_.see(Residence::device) && std::ranges::all_of(sample_.launch.pointers, is_writable);
}

void WritableMemory::write_to(table::Orders& orders) {
  std::ranges::sort(ranges_, {}, &Allocation::base);
  // No allocation starts within the padding of another, so a program's many small ones join up.
  constexpr std::uint64_t alignment = 256;
  std::vector<table::Range> joined;
  for (const auto& [base, bytes] : ranges_) {
    if (joined.empty() || base >= joined.back().base + joined.back().bytes + alignment)
      joined.push_back({base, 0});
    joined.back().bytes = std::max(joined.back().bytes, base + bytes - joined.back().base);
  }
  if (joined.size() > table::most_writable_ranges) {
    std::ranges::stable_partition(joined, [&](const table::Range& range) {
      return std::ranges::any_of(sample_.launch.pointers, [&](const PointerArgument& each) {
        return each.address - range.base < range.bytes;
      });
    });
    joined.resize(table::most_writable_ranges);
    std::ranges::sort(joined, {}, &table::Range::base);
  }
  orders.writable_count = joined.size();
  std::ranges::copy(joined, orders.writable);
}

}  // namespace coalesce
