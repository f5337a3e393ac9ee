#pragma once

#include <span>
#include <vector>

#include "binary/machine_word.hpp"
#include "collect/addresses/sanitizer.hpp"

namespace coalesce {

// Reads and writes machine code where it lies on the GPU. A running kernel does not hold that up, and sees a
// change once another kernel has been launched.
class CodeMemory {
 public:
  struct Stretch {
    std::uint64_t address = 0;
    std::vector<MachineWord> words;
  };

  CodeMemory(CUcontext context, CUstream stream) : context_(context), stream_(stream) {}

  Stretch read(std::uint64_t address, std::uint64_t bytes) const {
    Stretch code{address, std::vector<MachineWord>(bytes / sizeof(MachineWord))};
    COALESCE_CHECK_SANITIZER(sanitizerMemcpyDeviceToHost, code.words.data(), reinterpret_cast<void*>(address),
                             std::span(code.words).size_bytes(), handle());
    return code;
  }

  void write(std::vector<Stretch> stretches) const {
    Sanitizer_StreamHandle stream = handle();
    SanitizerResult status = SANITIZER_SUCCESS;
    for (auto& [address, words] : stretches) {
      if (status != SANITIZER_SUCCESS) break;
      status = sanitizer.sanitizerMemcpyHostToDeviceAsync(reinterpret_cast<void*>(address), words.data(),
                                                          std::span(words).size_bytes(), stream);
    }
    COALESCE_CHECK_SANITIZER(sanitizerStreamSynchronize, stream);
    check(status, "sanitizerMemcpyHostToDeviceAsync");
  }

 private:
  Sanitizer_StreamHandle handle() const {
    Sanitizer_StreamHandle found = nullptr;
    COALESCE_CHECK_SANITIZER(sanitizerGetStreamHandle, context_, stream_, &found);
    return found;
  }

  CUcontext context_;
  CUstream stream_;
};

}  // namespace coalesce
