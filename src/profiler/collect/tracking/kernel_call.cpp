#include "collect/tracking/kernel_call.hpp"

#include <array>
#include <cstring>

namespace coalesce {
namespace {

// Arguments come either one by one or packed into a buffer.
const std::uint8_t* packed_arguments(void** extra, std::size_t& size) {
  const std::uint8_t* buffer = nullptr;
  for (; extra != nullptr && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = static_cast<const std::uint8_t*>(extra[1]);
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) size = *static_cast<const std::size_t*>(extra[1]);
  }
  return buffer;
}

std::vector<std::vector<std::uint8_t>> read_arguments(const KernelCall& call, CUfunction function) {
  std::size_t packed_size = 0;
  const std::uint8_t* packed = packed_arguments(call.extra, packed_size);
  std::vector<std::vector<std::uint8_t>> arguments;
  std::size_t offset = 0;
  std::size_t size = 0;
  while (cuFuncGetParamInfo(function, arguments.size(), &offset, &size) == CUDA_SUCCESS) {
    const std::uint8_t* first = nullptr;
    if (call.parameters != nullptr) {
      first = static_cast<const std::uint8_t*>(call.parameters[arguments.size()]);
    } else if (packed != nullptr && offset + size <= packed_size) {
      first = packed + offset;
    }
    if (first == nullptr) return {};
    arguments.emplace_back(first, first + size);
  }
  return arguments;
}

void note_if_pointer(Launch& launch, PointerArgument pointer) {
  unsigned memory_type = 0;
  unsigned is_managed = 0;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, 4> values{&memory_type, &is_managed, &pointer.allocation_base, &pointer.allocation_bytes};
  const CUresult status =
      cuPointerGetAttributes(attributes.size(), attributes.data(), values.data(), pointer.address);
  if (status != CUDA_SUCCESS || memory_type == 0) return;
  launch.pointers.push_back(pointer);
  launch.may_page_fault = launch.may_page_fault || is_managed != 0 || memory_type == CU_MEMORYTYPE_HOST;
}

}  // namespace

std::uint64_t KernelCall::shape() const {
  std::uint64_t hash = 0;
  for (const std::uint32_t extent : {grid.x, grid.y, grid.z, block.x, block.y, block.z}) {
    hash = (hash + extent) * 0x9e3779b97f4a7c15U;
  }
  return hash;
}

std::string symbol_of(CUfunction handle) {
  const char* name = nullptr;
  const bool found =
      handle != nullptr && (cuFuncGetName(&name, handle) == CUDA_SUCCESS ||
                            cuKernelGetName(&name, reinterpret_cast<CUkernel>(handle)) == CUDA_SUCCESS);
  return found && name != nullptr ? name : "";
}

CUresult load_function(CUfunction handle, CUfunction& function) {
  function = handle;
  CUmodule module = nullptr;
  if (cuFuncGetModule(&module, handle) != CUDA_SUCCESS) {
    const CUresult status = cuKernelGetFunction(&function, reinterpret_cast<CUkernel>(handle));
    if (status != CUDA_SUCCESS) return status;
  }
  return cuFuncLoad(function);
}

Launch describe_launch(const KernelCall& call, CUfunction function) {
  constexpr std::uint64_t lowest_device_address = 1ULL << 32U;
  Launch launch{.grid = call.grid, .block = call.block, .arguments = read_arguments(call, function)};
  // Pointers hide in structs and lambdas too, so every aligned word is a candidate.
  for (std::uint32_t parameter = 0; parameter < launch.arguments.size(); ++parameter) {
    const auto& bytes = launch.arguments[parameter];
    for (std::uint32_t offset = 0; offset + sizeof(std::uint64_t) <= bytes.size();
         offset += sizeof(std::uint64_t)) {
      std::uint64_t word = 0;
      std::memcpy(&word, bytes.data() + offset, sizeof word);
      if (word >= lowest_device_address) note_if_pointer(launch, {parameter, offset, word});
    }
  }
  return launch;
}

}  // namespace coalesce
