#pragma once

#include <any>
#include <optional>
#include <set>
#include <string>
#include <typeindex>
#include <vector>

#include "check/core/finding.hpp"
#include "check/core/layout.hpp"
#include "check/core/outcome.hpp"

namespace check {

// What the conditionals in the user's files ask about. A view that differs only in something else is skipped.
struct Questions {
  bool device_pass = false;  // is __CUDA_ARCH__ defined?
  bool gpu_target = false;   // what is its value?
  bool nvcc = false;         // __CUDACC__
  bool platform = false;     // _MSC_VER, __GNUC__, _WIN32
  bool word_size = false;    // _WIN64, _M_IX86
  bool msvc_version = false;
  bool nvrtc = false;    // __CUDACC_RTC__
  bool overlap = false;  // not a macro: either spelling of no_unique_address is used

  bool any() const {
    return device_pass || gpu_target || nvcc || platform || word_size || msvc_version || nvrtc;
  }
  void add(const Questions& other) {
    device_pass |= other.device_pass;
    gpu_target |= other.gpu_target;
    nvcc |= other.nvcc;
    platform |= other.platform;
    word_size |= other.word_size;
    msvc_version |= other.msvc_version;
    nvrtc |= other.nvrtc;
    overlap |= other.overlap;
  }
};

struct ParseError {
  Remark remark;
  bool missing_name = false;  // of a kind that an intrinsic missing for the target causes
  bool redefines_toolkit = false;
  bool needs_code_page = false;
  std::optional<UnparsedCode> harmless;  // set if it cannot change a finding
};

// What rules keep for later: one value of each type.
class RuleData {
 public:
  template <class Value>
  Value& of() const {
    return std::any_cast<Value&>(values_.try_emplace(typeid(Value), Value()).first->second);
  }

 private:
  mutable std::map<std::type_index, std::any> values_;
};

// What one view of one file shows, with nothing of Clang left in it.
struct ViewFacts {
  std::vector<ParseError> errors;
  std::set<std::string> lost_words;  // of the statements that harmless errors cost
  Questions asked;
  Layouts layouts;
  std::vector<Finding> findings;
  RuleData rules;
};

}  // namespace check
