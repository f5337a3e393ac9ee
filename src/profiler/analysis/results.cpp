#include "analysis/results.hpp"

#include <algorithm>
#include <array>

namespace coalesce {

const char* name_of(Cause cause) {
  constexpr std::array names{"under-aligned",   "split-access", "odd-size",   "partial-struct",
                             "misaligned-base", "strided",      "idle-lanes", "scattered"};
  return names.at(static_cast<std::size_t>(cause));
}

const char* name_of(Engine engine) { return engine_names.at(static_cast<std::size_t>(engine)); }

const char* name_of(AccessKind kind) { return access_kind_names.at(static_cast<std::size_t>(kind)); }

bool RunResult::has_figures() const {
  return std::ranges::any_of(kernels, [](const KernelResult& kernel) { return kernel.engine.has_value(); });
}

}  // namespace coalesce
