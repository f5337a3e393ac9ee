#include "collect/policy/loaded_code.hpp"

#include <algorithm>

namespace coalesce {

void LoadedCode::add(const void* module, const Cubin& cubin) {
  const std::hash<std::string_view> hash;
  for (const ElfSection& section : cubin.sections) {
    if (!section.name.starts_with(code_section_prefix)) continue;
    std::vector<Copy>& copies = copies_[hash(section.name.substr(code_section_prefix.size()))];
    // The driver gives the handle of an unloaded module to another.
    if (module != nullptr) std::erase_if(copies, [&](const Copy& copy) { return copy.module == module; });
    copies.push_back({module, std::max(static_cast<std::uint32_t>(hash(section.bytes)), 1U)});
  }
}

std::uint32_t LoadedCode::digest_of(const std::string& symbol, const void* module) {
  const auto known = copies_.find(std::hash<std::string_view>()(symbol));
  if (known == copies_.end()) return 0;
  std::vector<Copy>& copies = known->second;
  const auto newest = std::find_if(copies.rbegin(), copies.rend(), [&](const Copy& copy) {
    return copy.module == module || copy.module == nullptr;
  });
  if (newest == copies.rend()) return copies.back().digest;
  newest->module = module;
  return newest->digest;
}

}  // namespace coalesce
