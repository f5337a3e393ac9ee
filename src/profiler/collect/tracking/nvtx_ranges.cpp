#include "collect/tracking/nvtx_ranges.hpp"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <array>
#include <cstring>

namespace coalesce {
namespace {

// Fixed in size, so that it needs no destructor and outlives a thread's other objects.
struct RangeStack {
  std::array<std::array<char, 96>, 32> names{};
  std::size_t depth = 0;
};

thread_local RangeStack open_ranges;

int push(const char* name) {
  if (open_ranges.depth < open_ranges.names.size()) {
    auto& kept = open_ranges.names.at(open_ranges.depth);
    std::strncpy(kept.data(), name != nullptr ? name : "", kept.size() - 1);
  }
  return static_cast<int>(open_ranges.depth++);
}

int push_wide(const wchar_t* /*name*/) { return push(nullptr); }

int push_described(const nvtxEventAttributes_t* range) {
  return push(range != nullptr && range->messageType == NVTX_MESSAGE_TYPE_ASCII ? range->message.ascii
                                                                                : nullptr);
}

int pop() { return open_ranges.depth == 0 ? -1 : static_cast<int>(--open_ranges.depth); }

}  // namespace

// Ranges in named domains are those of libraries about themselves, and are left out.
bool follow_nvtx_ranges(void* get_export_table) {
  const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(
      reinterpret_cast<NvtxGetExportTableFunc_t>(get_export_table)(NVTX_ETID_CALLBACKS));
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  if (callbacks == nullptr || callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size) == 0 ||
      size < NVTX_CBID_CORE_RangePop)
    return false;
  *table[NVTX_CBID_CORE_RangePushA] = reinterpret_cast<NvtxFunctionPointer>(push);
  *table[NVTX_CBID_CORE_RangePushW] = reinterpret_cast<NvtxFunctionPointer>(push_wide);
  *table[NVTX_CBID_CORE_RangePushEx] = reinterpret_cast<NvtxFunctionPointer>(push_described);
  *table[NVTX_CBID_CORE_RangePop] = reinterpret_cast<NvtxFunctionPointer>(pop);
  return true;
}

std::string innermost_nvtx_range() {
  for (std::size_t depth = std::min(open_ranges.depth, open_ranges.names.size()); depth > 0; --depth) {
    if (open_ranges.names.at(depth - 1).front() != '\0') return open_ranges.names.at(depth - 1).data();
  }
  return "";
}

}  // namespace coalesce
