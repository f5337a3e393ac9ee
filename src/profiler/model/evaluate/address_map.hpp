#pragma once

#include <cstdint>

// The addresses that the model makes up. Windows lie above any real address.
namespace coalesce::model::address_map {

constexpr std::uint64_t allocation_bytes = std::uint64_t{1} << 40U;
constexpr std::uint64_t first_allocation = std::uint64_t{1} << 48U;
constexpr std::uint64_t first_variable = std::uint64_t{1} << 56U;

constexpr std::uint64_t window_bytes = std::uint64_t{1} << 52U;
constexpr std::uint64_t local_window = std::uint64_t{0x700} << 52U;
constexpr std::uint64_t call_window = local_window + window_bytes;  // device functions' parameters
constexpr std::uint64_t parameter_window = call_window + window_bytes;
constexpr std::uint64_t shared_window = parameter_window + window_bytes;
constexpr std::uint64_t constant_window = shared_window + window_bytes;
constexpr std::uint64_t parameter_bytes = std::uint64_t{1} << 32U;

// Shared arrays lie this far apart, so that an offset tells its array and still fits in 32 bits.
constexpr std::uint64_t shared_array_bytes = std::uint64_t{1} << 20U;

constexpr bool is_in(std::uint64_t window, std::uint64_t address) { return address - window < window_bytes; }
constexpr bool is_global(std::uint64_t address) { return address - local_window >= 5 * window_bytes; }

}  // namespace coalesce::model::address_map
