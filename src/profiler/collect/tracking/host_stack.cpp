#include "collect/tracking/host_stack.hpp"

#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>

namespace coalesce {
namespace {

bool is_named(const std::filesystem::path& object, std::initializer_list<const char*> prefixes) {
  const std::string name = object.filename();
  return std::ranges::any_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

bool is_tooling(const std::filesystem::path& object) {
  return is_named(
      object, {"libcoalesce-", "libcuda.", "libcudart", "libcupti", "libsanitizer-", "libc.so", "libstdc++"});
}

struct LoadedObject {
  std::uint64_t wanted = 0;
  const char* name = nullptr;
  std::uint64_t base = 0;
};

// dladdr would also search the symbol table, which is slow in a library the size of PyTorch's.
LoadedObject object_at(std::uint64_t address) {
  const auto visit = [](dl_phdr_info* object, std::size_t, void* data) {
    auto& result = *static_cast<LoadedObject*>(data);
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || result.wanted - object->dlpi_addr - segment.p_vaddr >= segment.p_memsz)
        continue;
      result = {result.wanted, object->dlpi_name, object->dlpi_addr};
      return 1;
    }
    return 0;
  };
  LoadedObject result{address};
  dl_iterate_phdr(visit, &result);
  return result;
}

std::vector<LoadedObject> callers() {
  std::array<void*, 40> addresses{};
  std::vector<LoadedObject> objects;
  for (void* address : std::span(addresses.data(), backtrace(addresses.data(), addresses.size()))) {
    const LoadedObject object = object_at(reinterpret_cast<std::uint64_t>(address));
    if (object.name != nullptr) objects.push_back(object);
  }
  return objects;
}

}  // namespace

bool is_called_from_cupti() {
  return std::ranges::any_of(callers(),
                             [](const LoadedObject& object) { return is_named(object.name, {"libcupti"}); });
}

std::vector<HostFrame> host_stack() {
  std::vector<HostFrame> stack;
  for (const LoadedObject& object : callers()) {
    if (is_tooling(object.name)) continue;
    std::error_code error;
    const auto path =
        std::filesystem::canonical(*object.name != '\0' ? object.name : "/proc/self/exe", error);
    // One byte back is inside the call, rather than at whatever follows it.
    if (!error) stack.push_back({path, object.wanted - object.base - 1});
  }
  return stack;
}

}  // namespace coalesce
