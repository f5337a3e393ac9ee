#include "common/architecture.hpp"

#include <charconv>

namespace common {
namespace {

// CUDA 13 renamed sm_101 to sm_110.
unsigned current_name(unsigned number) { return number == 101 ? 110 : number; }

bool is_same_or_later_minor(unsigned code, unsigned gpu) { return code / 10 == gpu / 10 && code <= gpu; }

// Binary compatibility between minor versions is not promised for these integrated GPUs.
bool is_tegra(unsigned number) { return number == 53 || number == 62 || number == 72 || number == 87; }

}  // namespace

std::string Architecture::digits() const {
  return std::to_string(number) + (scope == Scope::exact ? "a" : scope == Scope::family ? "f" : "");
}

std::optional<Architecture> parse_architecture(std::string_view text) {
  for (const std::string_view prefix : {"sm_", "sm", "compute_", "lto_"}) {
    if (text.starts_with(prefix)) text.remove_prefix(prefix.size());
  }
  Architecture architecture;
  if (text.ends_with('a') || text.ends_with('f')) {
    architecture.scope = text.back() == 'a' ? Architecture::Scope::exact : Architecture::Scope::family;
    text.remove_suffix(1);
  }
  std::string digits(text);
  if (digits.size() >= 3 && digits[digits.size() - 2] == '.') digits.erase(digits.size() - 2, 1);
  const char* const end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, architecture.number);
  if (error != std::errc{} || stop != end || architecture.number < 10 || architecture.number > 999) {
    return std::nullopt;
  }
  return architecture;
}

bool machine_code_runs_on(Architecture code, unsigned capability) {
  const unsigned built = current_name(code.number);
  const unsigned gpu = current_name(capability);
  if (code.scope == Architecture::Scope::exact || is_tegra(built) || is_tegra(gpu)) return built == gpu;
  return is_same_or_later_minor(built, gpu);
}

bool ptx_compiles_for(Architecture code, unsigned capability) {
  const unsigned built = current_name(code.number);
  const unsigned gpu = current_name(capability);
  if (code.scope == Architecture::Scope::exact) return built == gpu;
  if (code.scope == Architecture::Scope::family) return is_same_or_later_minor(built, gpu);
  return built <= gpu;
}

}  // namespace common
