#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/gpu_traits.hpp"

namespace coalesce {

using common::warp_size;

struct Dim3 {
  std::uint32_t x = 1, y = 1, z = 1;

  std::uint64_t volume() const { return std::uint64_t{x} * y * z; }
  auto operator<=>(const Dim3&) const = default;
};

// A pointer among a launch's arguments, and the allocation that it points into.
struct PointerArgument {
  std::uint32_t parameter = 0;
  std::uint32_t offset = 0;  // within the parameter, which may be a struct or a lambda
  std::uint64_t address = 0;
  std::uint64_t allocation_base = 0;
  std::uint64_t allocation_bytes = 0;
  bool is_managed = false;
};

// A `__device__`, `__managed__` or `__constant__` variable of the launched kernel's module.
struct ModuleVariable {
  std::string symbol;
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  bool is_managed = false;
  std::optional<std::uint32_t> type;  // index into Recording::types; none without -g
};

// What a launch needs of a multiprocessor, as the driver tells it.
struct LaunchResources {
  std::uint32_t registers = 0;    // a thread
  std::uint32_t local_bytes = 0;  // a thread
  std::uint32_t static_shared_bytes = 0;
  std::uint32_t dynamic_shared_bytes = 0;
  std::uint32_t resident_blocks = 0;   // that fit on a multiprocessor at a time
  std::uint32_t ptx_architecture = 0;  // that the code was compiled from: 75 for compute_75; 0 if unknown
};

// Where a Python function was when it made a call.
struct PythonFrame {
  std::string file;
  std::string function;
  std::uint32_t line = 0;
  // The expression that ran. Columns count bytes from 0. Before Python 3.11, these are 0.
  std::uint32_t column = 0, end_line = 0, end_column = 0;
};

// One launch of a kernel: observed, or assumed by the model.
struct Launch {
  std::uint64_t ordinal = 0;  // among this kernel's launches in its process, from 0
  std::uint32_t device = 0;   // index into Recording::devices
  std::optional<Dim3> grid;   // unknown only to the model
  Dim3 block;
  std::vector<std::vector<std::uint8_t>> arguments;  // each parameter's bytes; empty if not known
  std::vector<PointerArgument> pointers;
  bool may_page_fault = false;  // an argument points to managed or host memory
  std::optional<LaunchResources> resources;
  std::optional<std::uint32_t> group;     // index into Kernel::groups
  std::string range;                      // the innermost NVTX range around the call
  std::vector<ModuleVariable> variables;  // that the launch touched, or that hold pointers
  bool has_heap = false;                  // the kernel's module calls malloc or new in device code
  std::vector<PythonFrame> python_stack;  // the innermost first, out to the user's own
  std::vector<std::string> operators;     // of PyTorch, the outermost first

  std::uint64_t warps_per_block() const { return (block.volume() + warp_size - 1) / warp_size; }
};

}  // namespace coalesce
