// Parses and evaluates PTX, once with unknown arguments and once with a whole launch given.
#include <cstdint>
#include <cstdlib>

#include "model/model.hpp"
#include "recording/input_error.hpp"

namespace {

void check(const std::vector<coalesce::ModelledKernel>& kernels) {
  for (const auto& kernel : kernels) {
    if (kernel.profile.has_value() != kernel.why_not.empty()) std::abort();
    if (!kernel.profile) continue;
    for (const auto& instruction : kernel.profile->global()) {
      const auto& traffic = instruction.traffic;
      if (traffic.has_value() != instruction.why_unknown.empty()) std::abort();
      if (traffic && (traffic->sectors == 0 || traffic->fewest_sectors > traffic->sectors)) std::abort();
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    auto model = coalesce::ProgramModel::of_bytes({reinterpret_cast<const char*>(data), size});
    check(model.predict_all({.blocks = {"16,2"}, .grids = {"1"}, .step_limit = 1500}));
    check(model.predict_all(
        {.blocks = {"24,1"}, .grids = {"2"}, .arguments = {"2=45", "3=3"}, .step_limit = 500}));
  } catch (const coalesce::InputError&) {
    return 0;
  }
  return 0;
}
