#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace coalesce {

// What code was compiled for: sm_90, sm_90a (that GPU alone) or sm_100f (its family).
struct Architecture {
  enum class Scope { portable, family, exact };

  unsigned number = 0;
  Scope scope = Scope::portable;

  std::string digits() const;  // "90a"
  auto operator<=>(const Architecture&) const = default;
};

// Accepts sm_90, compute_90, sm90, 90 and 9.0, each with an optional a or f.
std::optional<Architecture> parse_architecture(std::string_view text);

// The capability named by --gpu: 90 for sm_90. Throws InputError.
unsigned parse_gpu(std::string_view text);

bool machine_code_runs_on(Architecture code, unsigned capability);
bool ptx_compiles_for(Architecture code, unsigned capability);

struct PtxVersion {
  unsigned major = 0, minor = 0;

  auto operator<=>(const PtxVersion&) const = default;
};

// The newest PTX that a driver compiles; `driver_version` is cuDriverGetVersion's, 13000 for CUDA 13.0.
PtxVersion newest_ptx_of_driver(unsigned driver_version);

}  // namespace coalesce
