#include "cli/process_identity.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>

#include "common/number_in.hpp"
#include "recording/input_error.hpp"

namespace coalesce {
namespace {

std::optional<std::uint64_t> first_number_in(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    const char* text = std::getenv(variable);
    if (text == nullptr) continue;
    if (const auto number = common::number_in<std::uint64_t>(text)) return number;
  }
  return std::nullopt;
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace

// Launchers nest, as in `srun torchrun`, and the innermost knows best.
std::optional<std::uint64_t> own_rank() {
  if (std::getenv("LOCAL_RANK") != nullptr && first_number_in({"RANK"})) return first_number_in({"RANK"});
  return first_number_in({"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "RANK", "SLURM_PROCID"});
}

bool has_other_ranks() {
  return first_number_in({"WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"})
             .value_or(1) > 1;
}

std::string expand_placeholders(const std::string& pattern) {
  const auto refusal = [&](const std::string& why) {
    return InputError(fmt::format("-o {}: {}", pattern, why));
  };
  std::string name;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '%') {
      name += pattern[i];
      continue;
    }
    const char letter = pattern[++i];
    const std::size_t brace = pattern.find('}', i);
    if (letter == '%') {
      name += '%';
    } else if (letter == 'p') {
      name += std::to_string(getpid());
    } else if (letter == 'h') {
      name += host_name();
    } else if (letter == 'r') {
      // Taking 0 would have all the ranks of an unknown launcher overwrite one file.
      const auto rank = own_rank();
      if (!rank)
        throw refusal(
            "%r needs a rank; start coalesce-report under mpirun, srun or torchrun, or use %p or "
            "%q{VARIABLE}");
      name += std::to_string(*rank);
    } else if (pattern.compare(i, 2, "q{") == 0 && brace != std::string::npos) {
      const std::string variable = pattern.substr(i + 2, brace - i - 2);
      const char* value = std::getenv(variable.c_str());
      if (value == nullptr) throw refusal(variable + " is not set");
      name += value;
      i = brace;
    } else {
      throw refusal("% must begin %r (rank), %p (process id), %h (host), %q{VARIABLE} or %% (itself)");
    }
  }
  return name;
}

}  // namespace coalesce
