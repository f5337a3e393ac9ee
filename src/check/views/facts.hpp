#pragma once

#include <set>
#include <string>
#include <vector>

#include "check/core/finding.hpp"
#include "check/core/layout.hpp"
#include "check/core/repair.hpp"

namespace check {

// What the conditionals in the user's files ask about. A view that differs only in something else is skipped.
struct Questions {
  bool device_pass = false;  // is __CUDA_ARCH__ defined?
  bool gpu_target = false;   // what is its value?
  bool nvcc = false;         // __CUDACC__
  bool platform = false;     // _MSC_VER, __GNUC__, _WIN32
  bool word_size = false;    // _WIN64, _M_IX86
  bool msvc_version = false;

  bool any() const { return device_pass || gpu_target || nvcc || platform || word_size || msvc_version; }
  void add(const Questions& other) {
    device_pass |= other.device_pass;
    gpu_target |= other.gpu_target;
    nvcc |= other.nvcc;
    platform |= other.platform;
    word_size |= other.word_size;
    msvc_version |= other.msvc_version;
  }
};

// A by-value parameter that the host compiler sees, with a requested alignment above 4.
struct AlignedParameter {
  Location where;
  std::string description;  // "parameter 's' of 'mirrored'"
  std::string type;
  unsigned alignment = 0;
  bool in_x86_register = false;  // one of the SIMD values that 32-bit MSVC does not put on the stack
  bool users_choice = false;     // the user wrote both the request and the signature
  bool of_kernel = false;
  bool vector_resize = false;  // declared by the library of VS2010 and older only
  bool never_called = false;   // failing by its declaration alone
  std::vector<Remark> notes;
  std::string repair;
};

struct Kernel {
  Location where;
  std::string name;
  bool has_work = false;
  bool depends_on_target = false;
};

struct ParseError {
  Remark remark;
  bool missing_name = false;  // of a kind that an intrinsic missing for the target causes
};

// What one view of one file shows, with nothing of Clang left in it.
struct ViewFacts {
  std::vector<ParseError> errors;
  Questions asked;
  Questions asked_of_gpu_types;   // by the definitions of the types that reach the GPU
  Questions asked_of_parameters;  // by anything that could add or align a by-value parameter
  std::vector<Finding> findings;  // of the rules that need only this view
  std::vector<AlignedParameter> parameters;
  Layouts layouts;
  GpuTypes gpu_types;
  std::vector<Kernel> kernels;
  Repairs repairs;
};

}  // namespace check
