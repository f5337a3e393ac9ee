#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace coalesce {

// This process's rank under mpirun, srun or torchrun.
std::optional<std::uint64_t> own_rank();

// Whether the launcher says that it started more than one process.
bool has_other_ranks();

// Replaces %r, %p, %h, %q{VARIABLE} and %%. Throws InputError.
std::string expand_placeholders(const std::string& pattern);

}  // namespace coalesce
