#include "collect/driver/kernel_call.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <vector>

#include "collect/driver/driver.hpp"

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

// Null if the call lacks that argument.
const std::uint8_t* argument_at(const KernelCall& call, std::size_t index, const ParameterPlace& place) {
  if (call.parameters != nullptr) return static_cast<const std::uint8_t*>(call.parameters[index]);
  std::size_t packed_size = 0;
  const std::uint8_t* packed = packed_arguments(call.extra, packed_size);
  return packed != nullptr && place.offset + place.size <= packed_size ? packed + place.offset : nullptr;
}

std::vector<std::vector<std::uint8_t>> read_arguments(const KernelCall& call, CUfunction function) {
  std::vector<std::vector<std::uint8_t>> arguments;
  for (const ParameterPlace& place : parameter_places(function)) {
    const std::uint8_t* first = argument_at(call, arguments.size(), place);
    if (first == nullptr) return {};
    arguments.emplace_back(first, first + place.size);
  }
  return arguments;
}

struct PointerFacts {
  unsigned memory_type = 0;  // 0 if the driver does not know the address
  unsigned is_managed = 0;
  std::uint64_t base = 0;
  std::uint64_t bytes = 0;
};

PointerFacts facts_of(std::uint64_t address) {
  PointerFacts facts;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, 4> values{&facts.memory_type, &facts.is_managed, &facts.base, &facts.bytes};
  const CUresult status =
      driver.cuPointerGetAttributes(attributes.size(), attributes.data(), values.data(), address);
  return status == CUDA_SUCCESS ? facts : PointerFacts{};
}

// mincore fails only where nothing is mapped.
bool is_reachable_host_memory(std::uint64_t address) {
  CUdevice device = 0;
  int is_reachable = 0;
  unsigned char residence = 0;
  const auto page = static_cast<std::uint64_t>(getpagesize());
  return driver.cuCtxGetDevice(&device) == CUDA_SUCCESS &&
         driver.cuDeviceGetAttribute(&is_reachable, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, device) ==
             CUDA_SUCCESS &&
         is_reachable != 0 && mincore(reinterpret_cast<void*>(address / page * page), page, &residence) == 0;
}

void note_if_pointer(Launch& launch, PointerArgument pointer, HostArguments& host) {
  const PointerFacts facts = facts_of(pointer.address);
  if (facts.memory_type == 0) {
    host.pageable = host.pageable || is_reachable_host_memory(pointer.address);
    return;
  }
  pointer.allocation_base = facts.base;
  pointer.allocation_bytes = facts.bytes;
  pointer.is_managed = facts.is_managed != 0;
  launch.pointers.push_back(pointer);
  host.pinned = host.pinned || (facts.memory_type == CU_MEMORYTYPE_HOST && facts.is_managed == 0);
  launch.may_page_fault = launch.may_page_fault || facts.is_managed != 0 || host.pinned;
}

LaunchResources resources_of(const KernelCall& call, CUfunction function) {
  const auto attribute = [&](CUfunction_attribute which) {
    return static_cast<std::uint32_t>(function_attribute(function, which));
  };
  // It fails for a launch that is about to be refused, which is reported then.
  int resident_blocks = 0;
  driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(
      &resident_blocks, function, static_cast<int>(call.block.volume()), call.shared_bytes);
  return {attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),          attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
          attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES), call.shared_bytes,
          static_cast<std::uint32_t>(resident_blocks),    attribute(CU_FUNC_ATTRIBUTE_PTX_VERSION)};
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
  const bool found = handle != nullptr &&
                     (driver.cuFuncGetName(&name, handle) == CUDA_SUCCESS ||
                      driver.cuKernelGetName(&name, reinterpret_cast<CUkernel>(handle)) == CUDA_SUCCESS);
  return found && name != nullptr ? name : "";
}

CUresult load_function(CUfunction handle, CUfunction& function) {
  function = handle;
  CUmodule module = nullptr;
  if (driver.cuFuncGetModule(&module, handle) != CUDA_SUCCESS) {
    const CUresult status = driver.cuKernelGetFunction(&function, reinterpret_cast<CUkernel>(handle));
    if (status != CUDA_SUCCESS) return status;
  }
  return driver.cuFuncLoad(function);
}

std::vector<ParameterPlace> parameter_places(CUfunction function) {
  std::vector<ParameterPlace> places;
  for (ParameterPlace place;
       driver.cuFuncGetParamInfo(function, places.size(), &place.offset, &place.size) == CUDA_SUCCESS;)
    places.push_back(place);
  return places;
}

void read_argument_words(const KernelCall& call, std::span<const ParameterPlace> places,
                         std::vector<std::uint32_t>& words) {
  const std::size_t bytes = places.empty() ? 0 : places.back().offset + places.back().size;
  words.assign((bytes + sizeof(std::uint32_t) - 1) / sizeof(std::uint32_t), 0);
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (const std::uint8_t* argument = argument_at(call, i, places[i]))
      std::memcpy(reinterpret_cast<std::uint8_t*>(words.data()) + places[i].offset, argument, places[i].size);
  }
  words.push_back(call.shared_bytes);
}

CUresult launch(const KernelCall& call) {
  std::vector<CUlaunchAttribute> attributes(call.attributes.begin(), call.attributes.end());
  std::erase_if(attributes, [](const auto& each) { return each.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE; });
  if (call.cooperative)
    attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value = {.cooperative = 1}});
  const CUlaunchConfig config{call.grid.x,       call.grid.y,
                              call.grid.z,       call.block.x,
                              call.block.y,      call.block.z,
                              call.shared_bytes, call.stream,
                              attributes.data(), static_cast<unsigned>(attributes.size())};
  return driver.cuLaunchKernelEx(&config, call.handle, call.parameters, call.extra);
}

std::optional<Residence> residence_of(std::uint64_t address) {
  const PointerFacts facts = facts_of(address);
  if (facts.memory_type == 0) return std::nullopt;
  if (facts.is_managed != 0) return Residence::managed;
  return facts.memory_type == CU_MEMORYTYPE_DEVICE ? Residence::device : Residence::pinned;
}

std::optional<Allocation> allocation_holding(std::uint64_t address) {
  CUdeviceptr base = 0;
  std::size_t bytes = 0;
  if (driver.cuMemGetAddressRange(&base, &bytes, address) != CUDA_SUCCESS) return std::nullopt;
  return Allocation{base, bytes};
}

std::vector<PointerArgument> possible_pointers(const KernelCall& call, CUfunction function) {
  constexpr std::uint64_t lowest_device_address = 1ULL << 32U;
  const auto arguments = read_arguments(call, function);
  std::vector<PointerArgument> pointers;
  // Pointers hide in structs and lambdas too, so every aligned word is a candidate.
  for (std::uint32_t parameter = 0; parameter < arguments.size(); ++parameter) {
    const auto& bytes = arguments[parameter];
    for (std::uint32_t offset = 0; offset + sizeof(std::uint64_t) <= bytes.size();
         offset += sizeof(std::uint64_t)) {
      std::uint64_t word = 0;
      std::memcpy(&word, bytes.data() + offset, sizeof word);
      if (word >= lowest_device_address) pointers.push_back({parameter, offset, word});
    }
  }
  return pointers;
}

std::vector<ModuleVariable> locate_variables(CUfunction function, const std::vector<std::string>& symbols) {
  std::vector<ModuleVariable> variables;
  CUmodule module = nullptr;
  if (symbols.empty() || driver.cuFuncGetModule(&module, function) != CUDA_SUCCESS) return variables;
  for (const std::string& symbol : symbols) {
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    if (driver.cuModuleGetGlobal(&address, &bytes, module, symbol.c_str()) == CUDA_SUCCESS)
      variables.push_back({symbol, address, bytes, facts_of(address).is_managed != 0});
  }
  return variables;
}

Launch describe_launch(const KernelCall& call, CUfunction function, HostArguments& host) {
  Launch launch{.grid = call.grid,
                .block = call.block,
                .arguments = read_arguments(call, function),
                .resources = resources_of(call, function)};
  for (const PointerArgument& pointer : possible_pointers(call, function))
    note_if_pointer(launch, pointer, host);
  return launch;
}

}  // namespace coalesce
