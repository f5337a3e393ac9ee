#pragma once

#include <optional>
#include <string_view>

#include "model/ptx/instruction.hpp"

namespace coalesce::ptx {

// An instruction without operands, from a word such as ld.global.nc.v4.f32.
Instruction decode_mnemonic(std::string_view mnemonic);

// These take a name without its leading dot or percent sign.
std::optional<Type> type_named(std::string_view name);
std::optional<Space> space_named(std::string_view name);
Special special_named(std::string_view name);

}  // namespace coalesce::ptx
