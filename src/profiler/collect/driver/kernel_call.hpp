#pragma once

#include <cuda.h>

#include <span>
#include <string>

#include "collect/policy/program_memory.hpp"
#include "recording/launch.hpp"

namespace coalesce {

// A launch as the program asked for it, through any entry point or as a graph's node.
struct KernelCall {
  CUfunction handle = nullptr;  // a CUfunction, or a CUkernel in its place
  Dim3 grid;
  Dim3 block;
  unsigned shared_bytes = 0;
  CUstream stream = nullptr;
  void** parameters = nullptr;
  void** extra = nullptr;
  bool cooperative = false;
  std::span<CUlaunchAttribute> attributes;
  std::span<const std::uint32_t> argument_words;  // of a graph's node, whose `parameters` may not last

  std::uint64_t threads() const { return grid.volume() * block.volume(); }
  std::uint64_t shape() const;  // a hash of grid and block
};

// Empty if the handle is not a kernel's.
std::string symbol_of(CUfunction handle);

// The function in the current context, with its code loaded.
CUresult load_function(CUfunction handle, CUfunction& function);

struct ParameterPlace {
  std::size_t offset = 0;
  std::size_t size = 0;

  bool operator==(const ParameterPlace&) const = default;
};

std::vector<ParameterPlace> parameter_places(CUfunction function);

// Replaces `words` with the arguments as they lie in the kernel's parameter block, and its shared bytes.
void read_argument_words(const KernelCall& call, std::span<const ParameterPlace> places,
                         std::vector<std::uint32_t>& words);

// Makes the launch ourselves.
CUresult launch(const KernelCall& call);

// Where a launch's arguments point, besides device memory.
struct HostArguments {
  bool pinned = false;
  bool pageable = false;  // to ordinary memory, on a system where kernels can reach that
};

// The shape, the resources, the arguments, and the allocations that they point into.
Launch describe_launch(const KernelCall& call, CUfunction function, HostArguments& host);

// The words among its arguments that could be addresses. Their allocations are left empty.
std::vector<PointerArgument> possible_pointers(const KernelCall& call, CUfunction function);

// None if the driver does not know the address.
std::optional<Residence> residence_of(std::uint64_t address);
std::optional<Allocation> allocation_holding(std::uint64_t address);

// Those of these variables that the function's module has.
std::vector<ModuleVariable> locate_variables(CUfunction function, const std::vector<std::string>& symbols);

}  // namespace coalesce
