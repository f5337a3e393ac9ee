#include "check/input/view.hpp"

namespace check {

std::string View::name() const {
  std::string system = "Linux";
  if (on_windows()) system = platform == Platform::windows_x86 ? "Windows x86" : "Windows x64";
  if (library_target) return system + " device probe for " + library_target->name();
  if (pass == Pass::device) return system + (nvrtc ? " NVRTC " : " device ") + target.name();
  return system + (pass == Pass::nvcc_host ? " nvcc host" : " plain host");
}

}  // namespace check
