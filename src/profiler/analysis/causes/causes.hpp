#pragma once

#include <array>
#include <string_view>

#include "analysis/causes/diagnosis.hpp"

namespace coalesce {

// Explains the sectors that one group of accesses wastes, or passes it on to the next cause.
using Diagnose = std::optional<Diagnosis>(const GroupEvidence&);

// Finds a fault that wastes no global sector, anywhere in one launch.
using Find = std::vector<Finding>(const Evidence&);

// What must be known of a kernel before it can be called free of a cause.
enum class Needs { addresses, shared, local, times, types };

struct Cause {
  std::string_view name;
  Diagnose* diagnose = nullptr;
  Find* find = nullptr;
  Needs needs = Needs::addresses;
  // Offers the usual edit for what limits a costly kernel, and is asked only if no fault gave it any advice.
  Find* find_at_limit = nullptr;
};

Diagnose under_aligned, split_access, odd_size, partial_struct, misaligned_base, strided, idle_lanes,
    scattered;
Find narrow_access, padding, local_memory, bank_conflict, atomic_contention, repeated_access, device_heap,
    page_faults, small_blocks, large_blocks, few_threads, reloaded_data, short_threads, idle_blocks,
    costly_call, short_lived_blocks, few_threads_in_blocks, variable_size, slow_reduction, serial_loads,
    uniform_loads, precise_math, integer_division, narrow_blocks, constant_lookup;

// The first that explains a group has it.
inline constexpr std::array causes{
    Cause{"under-aligned", under_aligned},
    Cause{"split-access", split_access},
    Cause{"odd-size", odd_size},
    Cause{"partial-struct", partial_struct},
    Cause{"misaligned-base", misaligned_base},
    Cause{"strided", strided},
    Cause{"idle-lanes", idle_lanes},
    Cause{"scattered", scattered},
    Cause{"narrow-access", nullptr, narrow_access, Needs::times},
    Cause{"padding", nullptr, padding, Needs::types},
    Cause{"local-memory", nullptr, local_memory, Needs::local},
    Cause{"bank-conflict", nullptr, bank_conflict, Needs::shared},
    Cause{"atomic-contention", nullptr, atomic_contention},
    Cause{"repeated-access", nullptr, repeated_access},
    Cause{"device-heap", nullptr, device_heap},
    Cause{"page-faults", nullptr, page_faults, Needs::times},
    Cause{"small-blocks", nullptr, small_blocks, Needs::times, short_lived_blocks},
    Cause{"large-blocks", nullptr, large_blocks, Needs::times},
    Cause{"few-threads", nullptr, few_threads, Needs::times, few_threads_in_blocks},
    Cause{"reloaded-data", nullptr, reloaded_data, Needs::times},
    Cause{"short-threads", nullptr, short_threads, Needs::times},
    Cause{"idle-blocks", nullptr, idle_blocks, Needs::times},
    Cause{"costly-call", nullptr, costly_call, Needs::times},
    Cause{"variable-size", nullptr, nullptr, Needs::times, variable_size},
    Cause{"slow-reduction", nullptr, nullptr, Needs::times, slow_reduction},
    Cause{"serial-loads", nullptr, nullptr, Needs::times, serial_loads},
    Cause{"uniform-loads", nullptr, nullptr, Needs::times, uniform_loads},
    Cause{"precise-math", nullptr, nullptr, Needs::times, precise_math},
    Cause{"integer-division", nullptr, nullptr, Needs::times, integer_division},
    Cause{"narrow-blocks", nullptr, nullptr, Needs::times, narrow_blocks},
    Cause{"constant-lookup", nullptr, nullptr, Needs::times, constant_lookup},
};

}  // namespace coalesce
