#include "analysis/results/user_line.hpp"

#include <algorithm>
#include <array>

namespace coalesce {

bool is_library_file(std::string_view path) {
  constexpr auto marks = std::to_array<std::string_view>(
      {"/usr/include/",  "/include/c++/", "-linux/include/", "/include/aligned/", "/cccl/",
       "/thrust/",       "/cub/",         "/cuda/std/",      "/cuda/include/",    "/bin/../include/",
       ".cudafe1.stub.", "/glm/",         "/Eigen/",         "/include/cutlass/", "/include/cute/",
       "/ATen/",         "/c10/",         "/site-packages/", "/dist-packages/",   "/torchinductor_",
       "/Kokkos_"});
  return std::ranges::any_of(
             marks, [&](std::string_view mark) { return path.find(mark) != std::string_view::npos; }) ||
         path.starts_with("include/aligned/");
}

bool passes_through(const std::vector<SourceLocation>& chain, std::string_view ending) {
  return std::ranges::any_of(chain,
                             [&](const SourceLocation& frame) { return frame.file.ends_with(ending); });
}

std::optional<SourceLocation> user_line(const std::vector<SourceLocation>& chain) {
  if (chain.empty()) return std::nullopt;
  const auto outermost = std::find_if(
      chain.rbegin(), chain.rend(), [](const SourceLocation& frame) { return !is_library_file(frame.file); });
  if (outermost == chain.rend()) return chain.back();
  return *std::ranges::find(chain, outermost->file, &SourceLocation::file);
}

}  // namespace coalesce
