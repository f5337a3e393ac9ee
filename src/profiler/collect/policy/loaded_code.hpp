#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "binary/cubin.hpp"

namespace coalesce {

// Which machine code a name stands for in each module. Static kernels, plug-ins and a JIT's specialisations
// share names, and one module may be loaded many times. Not thread-safe.
class LoadedCode {
 public:
  // `module` is null where the tool's interface does not name it, as CUPTI's does not.
  void add(const void* module, const Cubin& cubin);

  // 0 if no module with that name was seen. A module that is not known is taken to be the newest unnamed one,
  // since code is loaded just before its first launch.
  std::uint32_t digest_of(const std::string& symbol, const void* module);

 private:
  struct Copy {
    const void* module = nullptr;
    std::uint32_t digest = 0;
  };

  std::unordered_map<std::size_t, std::vector<Copy>> copies_;  // by a hash of the symbol, the oldest first
};

}  // namespace coalesce
