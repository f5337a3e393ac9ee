#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::KeepOnDevice& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::KeepOnDevice& fix, const Places& places) {
  if (fix.by_copies)
    return {
        .summary = "keep that memory on the GPU, and copy what the host needs",
        .steps =
            {fmt::format(
                 "host: allocate {} with cudaMalloc, or make a __managed__ variable __device__, in place of "
                 "managed or pinned memory",
                 arrays_text(places)),
             "uses: where the host reads or writes it, use cudaMemcpy or cudaMemset, or for a __device__ "
             "variable cudaMemcpyToSymbol and cudaMemcpyFromSymbol"},
        .price = {"the copies, which take a few microseconds each, and some 20 more for each megabyte"}};
  return {
      .summary = "move the pages before the launch, all at once",
      .steps = {fmt::format("host: call cudaMemPrefetchAsync on {} before the first launch, and whenever the "
                            "host has touched it; or allocate it with cudaMalloc, and copy it",
                            arrays_text(places)),
                "uses: between launches, let the host touch as little of it as it can"},
      .price = {"the transfer, which is no longer in the kernel's time, but is several times faster than "
                "the faults"},
      .name = "a prefetch before each launch"};
}

}  // namespace coalesce
