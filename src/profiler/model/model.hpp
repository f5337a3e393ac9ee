#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "binary/device_code.hpp"
#include "model/program_code.hpp"
#include "model/settings.hpp"
#include "recording/access_profile.hpp"

namespace coalesce {

struct ModelledKernel {
  std::string symbol;  // mangled
  std::optional<AccessProfile> profile;
  std::string why_not;   // when there is no profile
  std::size_t copy = 0;  // among different kernels with this symbol
};

// Predicts the accesses of a program's kernels from its PTX. A kernel is parsed when it is first
// asked for.
class ProgramModel {
 public:
  // Reads an executable, library, object, fatbin or PTX file. `capability`, such as 90, chooses among several
  // builds of a kernel; none means the newest. Throws InputError if the file has no PTX.
  explicit ProgramModel(const std::filesystem::path& file, std::optional<unsigned> capability = {});
  // The same for a file's bytes, which must outlive the model.
  static ProgramModel of_bytes(std::string_view bytes) { return ProgramModel(find_device_code(bytes)); }

  // Every wanted kernel, in the file's order. Throws InputError for a malformed setting, or one that
  // applies to no kernel.
  std::vector<ModelledKernel> predict_all(const ModelSettings& settings);

  // One launch that was observed: its real shape, argument bytes and pointers.
  ModelledKernel predict(const std::string& symbol, const Launch& observed, std::size_t copy = 0);

 private:
  explicit ProgramModel(const std::vector<CodeImage>& images) : code_(images, std::nullopt) {}

  std::string name_ = "the input";
  std::optional<DeviceCode> file_;  // none if the caller holds the bytes
  model::ProgramCode code_;
};

}  // namespace coalesce
