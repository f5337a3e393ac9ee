#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::LeaveConstantMemory& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::LeaveConstantMemory& /*fix*/, const Places& places) {
  return {.summary = "keep these tables in global memory, where L1 serves all lanes at once",
          .steps = {fmt::format("declaration: make {} __device__ in place of __constant__; indices and "
                                "cudaMemcpyToSymbol stay as they are",
                                arrays_text(places))}};
}

}  // namespace coalesce
