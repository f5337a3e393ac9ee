#pragma once

#include <nvrtc.h>

#include <stdexcept>
#include <string>
#include <vector>

// The machine code for sm_<architecture>. Throws with the log if there is an error or a warning. NVRTC is
// given this project's include folder alone, unless `options` adds others.
inline std::string compile_with_nvrtc(const std::string& source, int architecture,
                                      std::vector<std::string> options = {}) {
  options.push_back("-arch=sm_" + std::to_string(architecture));
  options.emplace_back("-I" ALIGNED_SOURCE_DIR "/include");
  std::vector<const char*> arguments;
  arguments.reserve(options.size());
  for (const std::string& option : options) arguments.push_back(option.c_str());

  nvrtcProgram program = nullptr;
  nvrtcResult result = nvrtcCreateProgram(&program, source.c_str(), "source.cu", 0, nullptr, nullptr);
  if (result != NVRTC_SUCCESS) throw std::runtime_error(nvrtcGetErrorString(result));
  result = nvrtcCompileProgram(program, static_cast<int>(arguments.size()), arguments.data());

  std::size_t size = 0;
  nvrtcGetProgramLogSize(program, &size);
  std::string log(size, '\0');
  nvrtcGetProgramLog(program, log.data());
  std::string cubin;
  if (result == NVRTC_SUCCESS && nvrtcGetCUBINSize(program, &size) == NVRTC_SUCCESS) {
    cubin.resize(size);
    nvrtcGetCUBIN(program, cubin.data());
  }
  nvrtcDestroyProgram(&program);
  if (cubin.empty() || log.size() > 1) throw std::runtime_error(nvrtcGetErrorString(result) + ("\n" + log));
  return cubin;
}
