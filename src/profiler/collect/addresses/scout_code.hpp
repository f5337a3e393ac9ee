#pragma once

#include <string>
#include <vector>

#include "binary/callees.hpp"
#include "binary/kernel_code.hpp"
#include "collect/addresses/code_memory.hpp"
#include "collect/addresses/scout_plan.hpp"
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
  ScoutCode(const SampledLaunch& sample, const KernelCode& code, CUmodule programs, const ScoutRoom& room);
  ~ScoutCode();
  ScoutCode(const ScoutCode&) = delete;
  ScoutCode& operator=(const ScoutCode&) = delete;

  // Loads the copy, and gives its variables the values of the program's.
  void use_copy(const ProgramModule& original);

  void instrument(const ScoutPass& pass);

  // Ends a scout whose warps meet no callback, by turning each of its instructions into an exit. It must be
  // past its deadline, and have ended before the code is restored or instrumented again.
  void halt();

  // False if the module stays changed, so that the program's launch would be too.
  bool restore();

  CUmodule module() const { return module_; }
  CUfunction function() const { return function_; }
  std::optional<LoadedFunction> find(const std::string& symbol) const;
  std::uint64_t kernel_address() const;

 private:
  void add_callbacks(bool counts_other_spaces);

  const SampledLaunch& sample_;
  const KernelCode& code_;
  const ScoutRoom& room_;
  CodeMemory memory_;
  CUmodule programs_;
  CUmodule module_;
  CUfunction function_;
  std::optional<ScoutPass> instrumented_for_;
  std::vector<CodeMemory::Stretch> before_halt_;
};

}  // namespace coalesce
