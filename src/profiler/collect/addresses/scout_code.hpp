#pragma once

#include <string>
#include <vector>

#include "binary/callees.hpp"
#include "binary/kernel_code.hpp"
#include "collect/addresses/scout_room.hpp"
#include "collect/tracking/sampler.hpp"

namespace coalesce {

// A module of the program's, as it was loaded.
struct ProgramModule {
  explicit ProgramModule(std::string_view loaded) : image(loaded), cubin(image) {}

  const std::string image;
  const Cubin cubin;
  std::optional<std::vector<FunctionLink>> links;  // once a kernel of it has been sampled
  std::vector<std::string_view> variables;
  std::vector<Callee> callees;
  std::string file;  // in the session
};

// The instrumented code that scouts run: the program's own module for as long as this lives, or a copy of it.
class ScoutCode {
 public:
  ScoutCode(const SampledLaunch& sample, const KernelCode& code, CUmodule programs);
  ~ScoutCode();
  ScoutCode(const ScoutCode&) = delete;
  ScoutCode& operator=(const ScoutCode&) = delete;

  // Loads the copy, and gives its variables the values of the program's.
  void use_copy(const ProgramModule& original, const ScoutRoom& room);

  void instrument(bool counts_other_spaces);

  // False if the module stays instrumented, so that the program's launch would be too.
  bool restore();

  CUmodule module() const { return module_; }
  CUfunction function() const { return function_; }
  std::optional<LoadedFunction> find(const std::string& symbol) const;
  std::uint64_t kernel_address() const;

 private:
  const SampledLaunch& sample_;
  const KernelCode& code_;
  CUmodule programs_;
  CUmodule module_;
  CUfunction function_;
  std::optional<bool> instrumented_with_other_spaces_;
};

}  // namespace coalesce
