#include "recording/kernel_filter.hpp"

#include <array>

#include "common/input_limits.hpp"
#include "recording/demangle.hpp"
#include "recording/input_error.hpp"

namespace coalesce {

KernelFilter::KernelFilter(const std::string& pattern) {
  // Nsight Compute's users write "regex:" first.
  const std::size_t start = pattern.starts_with("regex:") ? pattern.find(':') + 1 : 0;
  try {
    common::require_regex_within_limits(std::string_view(pattern).substr(start));
  } catch (const std::runtime_error& error) {
    constexpr std::size_t shown = 40;
    throw InputError("the regular expression '" + pattern.substr(0, shown) +
                     (pattern.size() > shown ? "...'" : "'") + " is refused: " + error.what());
  }
  if (const int error = regcomp(&compiled_, pattern.c_str() + start, REG_EXTENDED | REG_NOSUB)) {
    std::array<char, 128> reason{};
    regerror(error, &compiled_, reason.data(), reason.size());
    throw InputError("'" + pattern + "' is not a regular expression: " + reason.data());
  }
}

bool KernelFilter::matches(const std::string& symbol) const {
  const auto finds = [&](const std::string& text) {
    return regexec(&compiled_, text.c_str(), 0, nullptr, 0) == 0;
  };
  const std::string name = demangle(symbol);
  return symbol == name ? finds(name) : finds(name) || finds(split_signature(name).function);
}

}  // namespace coalesce
