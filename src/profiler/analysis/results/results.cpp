#include "analysis/results/results.hpp"

#include <algorithm>

namespace coalesce {

bool Remark::operator==(const Remark& other) const { return kind == other.kind && values == other.values; }

const char* name_of(Engine engine) { return engine_names.at(static_cast<std::size_t>(engine)); }

const char* name_of(AccessKind kind) { return access_kind_names.at(static_cast<std::size_t>(kind)); }

bool RunResult::has_figures() const {
  return std::ranges::any_of(kernels, [](const KernelResult& kernel) { return kernel.engine.has_value(); });
}

}  // namespace coalesce
