#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace common {

// What code was compiled for: sm_90, sm_90a (that GPU alone) or sm_100f (its family).
struct Architecture {
  enum class Scope { portable, family, exact };

  unsigned number = 0;
  Scope scope = Scope::portable;

  std::string digits() const;  // "90a"
  std::string name() const { return "sm_" + digits(); }
  auto operator<=>(const Architecture&) const = default;
};

// Accepts sm_90, compute_90, lto_90, sm90, 90 and 9.0, each with an optional a or f.
std::optional<Architecture> parse_architecture(std::string_view text);

// `capability` is the GPU's: 90 for sm_90.
bool machine_code_runs_on(Architecture code, unsigned capability);
bool ptx_compiles_for(Architecture code, unsigned capability);

}  // namespace common
