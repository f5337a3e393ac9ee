#include "targets/ptxas_check.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <fstream>
#include <sstream>

#include "common/descriptor.hpp"
#include "common/process.hpp"

namespace coalesce {
namespace {

// "ptxas FILE, line 12; error   : Feature ..." becomes "line 12: Feature ...".
std::string first_error(const std::string& log) {
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t level = std::min(line.find("error   : "), line.find("fatal   : "));
    if (level == std::string::npos) continue;
    const std::size_t place = line.find(", line ");
    const std::string where =
        place < level ? line.substr(place + 2, line.find(';', place) - place - 2) + ": " : "";
    return where + line.substr(line.find(": ", level) + 2);
  }
  return {};
}

PtxCheck check_for(const std::filesystem::path& ptxas, const std::string& input, const std::string& target) {
  const auto [status, log] =
      common::run_process({ptxas, "--compile-only", "-arch=" + target, "-o", "/dev/null", input});
  if (status == 0) return {PtxCheck::Result::accepted};
  const std::string error = first_error(log);
  if (error.empty()) return {.message = "ptxas did not run to its end"};
  for (const char* too_old :
       {"Unsupported .version", "is not defined for option", "Unsupported gpu architecture"}) {
    if (error.find(too_old) != std::string::npos)
      return {.message = "this ptxas does not know its version or target"};
  }
  return {PtxCheck::Result::refused, error};
}

}  // namespace

PtxCheck check_ptx(const std::filesystem::path& ptxas, const CodeImage& image) {
  std::string buffer;
  // A file in memory, which ptxas inherits, leaves nothing behind.
  const common::Descriptor file(memfd_create("ptx", 0));
  const std::string input = fmt::format("/proc/self/fd/{}", file.get());
  if (!(std::ofstream(input) << contents_of(image, buffer) << std::flush)) {
    return {.message = "no temporary file could be written"};
  }
  PtxCheck check = check_for(ptxas, input, "compute_" + image.architecture.digits());
  if (check.result != PtxCheck::Result::not_checked) return check;
  // ptxas 12.6 and 12.8 know sm_90a but not compute_90a. They then compile the PTX too, which takes longer.
  if (image.architecture.scope != Architecture::Scope::portable)
    return check_for(ptxas, input, image.architecture.name());
  // A toolkit that has dropped an old target still holds PTX to that target's features.
  constexpr Architecture oldest_in_cuda_13{75};
  return image.architecture < oldest_in_cuda_13
             ? check_for(ptxas, input, "compute_" + oldest_in_cuda_13.digits())
             : check;
}

}  // namespace coalesce
