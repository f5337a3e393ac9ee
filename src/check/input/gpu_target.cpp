#include "check/input/gpu_target.hpp"

#include <llvm/ADT/StringRef.h>

#include "check/core/finding.hpp"

namespace check {

std::string GpuTarget::name() const {
  return "sm_" + std::to_string(number) + (suffix == 0 ? "" : std::string(1, suffix));
}

GpuTarget parse_gpu_target(std::string_view text) {
  llvm::StringRef rest = text;
  GpuTarget target;
  const bool prefixed =
      rest.consume_front("sm_") || rest.consume_front("compute_") || rest.consume_front("lto_");
  if (!prefixed || rest.consumeInteger(10, target.number) || target.number < 10 ||
      !(rest.empty() || rest == "a" || rest == "f")) {
    throw InputError("'" + std::string(text) + "' is not a GPU architecture such as sm_80 or compute_90a");
  }
  if (!rest.empty()) target.suffix = rest.front();
  return target;
}

const std::vector<GpuTarget>& feature_levels() {
  static const std::vector<GpuTarget> levels{{53}, {60}, {61},      {70},  {72},       {75},  {80},      {86},
                                             {89}, {90}, {90, 'a'}, {100}, {100, 'a'}, {120}, {120, 'a'}};
  return levels;
}

}  // namespace check
