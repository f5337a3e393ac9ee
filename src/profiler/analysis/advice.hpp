#pragma once

#include "analysis/diagnosis.hpp"

namespace coalesce {

// What the words depend on beyond one group.
struct AdviceContext {
  std::string type_name;  // empty if unknown
  bool loads = false;
  bool stores = false;
  bool alignas_suffices = false;  // the compiler will merge the accesses unaided
  bool warps_span_rows = false;   // of a block that is narrower than a warp
  bool is_stencil = false;        // the same array is also read at neighbouring offsets
};

std::string describe(const Types& types, const AccessGroup& group, const Diagnosis& diagnosis,
                     const AdviceContext& context);

Fix advise(const Types& types, const AccessGroup& group, const Diagnosis& diagnosis,
           const AdviceContext& context);

Fix advise_warp_access(const AdviceContext& context);

}  // namespace coalesce
