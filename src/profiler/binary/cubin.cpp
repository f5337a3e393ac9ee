#include "binary/cubin.hpp"

namespace coalesce {

// CUDA 12.8's cubin ABI (version 8) moved the architecture from the flags' first byte to their second, and
// the `a` from a flag into a record of .nv.compat.
common::Architecture Cubin::architecture() const {
  using Scope = common::Architecture::Scope;
  constexpr std::uint32_t old_exact_flag = 0x800, exact_flag = 0x8;
  constexpr std::string_view exact_record("\x02\x09\x01\x00", 4);
  const bool is_old = abi_version < 8;
  const bool is_exact = (flags & (is_old ? old_exact_flag : exact_flag)) != 0 ||
                        section(".nv.compat").starts_with(exact_record);
  return {(is_old ? flags : flags >> 8U) & 0xFFU, is_exact ? Scope::exact : Scope::portable};
}

// -lineinfo also writes debug sections, but only -G describes registers.
bool Cubin::is_debug_build() const { return !section(".nv_debug_info_reg_sass").empty(); }

}  // namespace coalesce
