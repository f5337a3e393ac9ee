#include "collect/tracking/host_stack.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <filesystem>

namespace coalesce {
namespace {

bool is_tooling(const std::filesystem::path& object) {
  const std::string name = object.filename();
  return std::ranges::any_of(
      std::array{"libcoalesce-", "libcuda.", "libcudart", "libcupti", "libsanitizer-", "libc.so", "libstdc++"},
      [&](const char* prefix) { return name.starts_with(prefix); });
}

}  // namespace

std::vector<HostFrame> host_stack() {
  std::array<void*, 40> addresses{};
  const int depth = backtrace(addresses.data(), addresses.size());
  std::vector<HostFrame> stack;
  for (int i = 0; i < depth; ++i) {
    dl_find_object found{};
    // Unlike dladdr, this neither searches the symbol table nor takes the loader's lock.
    if (_dl_find_object(addresses[i], &found) != 0) continue;
    const link_map& object = *found.dlfo_link_map;
    if (is_tooling(object.l_name)) continue;
    std::error_code error;
    const auto path = std::filesystem::canonical(*object.l_name != '\0' ? object.l_name : "/proc/self/exe", error);
    // One byte back is inside the call, rather than at whatever follows it.
    if (!error) stack.push_back({path, reinterpret_cast<std::uint64_t>(addresses[i]) - object.l_addr - 1});
  }
  return stack;
}

}  // namespace coalesce
