#include "analysis/results/origin.hpp"

#include <algorithm>
#include <array>
#include <regex>

#include "analysis/results/labels.hpp"
#include "analysis/results/user_line.hpp"
#include "recording/demangle.hpp"

namespace coalesce {
namespace {

constexpr std::size_t longest_fusion_name = 80;

struct Library {
  std::string_view name;
  Language language;
  std::vector<std::string_view> prefixes;  // of its kernels' scoped names
};

const std::vector<Library>& libraries() {
  static const std::vector<Library> all{
      {"PyTorch",
       Language::arrays,
       {"at::", "at_cuda_detail::", "c10::", "triton_poi_", "triton_red_", "triton_per_", "triton_tem_",
        "pytorch_flash::", "fmha_cutlass"}},
      {"CuPy", Language::arrays, {"cupy_"}},
      {"XLA", Language::arrays, {"xla::", "stream_executor::", "gemm_fusion", "triton_softmax"}},
      {"CUB", Language::cuda, {"cub::"}},
      {"Thrust", Language::cuda, {"thrust::", "cuda::"}},
      {"cuBLAS",
       Language::cuda,
       {"cublas", "nvjet_", "ampere_", "turing_", "volta_", "internal::gemvx", "gemv2", "gemvNSP", "gemmk1",
        "gemmSN_", "splitKreduce", "magma_"}},
      {"cuDNN", Language::cuda, {"cudnn", "implicit_convolve_"}},
      {"CUTLASS", Language::cuda, {"cutlass"}},
      {"cuFFT", Language::cuda, {"regular_fft", "vector_fft", "composite_2way_fft", "prime_fft"}},
      {"cuSPARSE", Language::cuda, {"cusparse"}},
      {"cuRAND", Language::cuda, {"gen_sequenced", "generate_seed_pseudo", "gen_mtgp"}},
      {"NCCL", Language::cuda, {"ncclDevKernel", "ncclKernel"}},
  };
  return all;
}

bool holds_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

std::optional<SourceLocation> any_line_of(const Kernel& kernel) {
  for (const AccessProfile& profile : kernel.profiles) {
    for (const Instruction& instruction : profile.global()) {
      if (!instruction.source.empty()) return instruction.source.back();
    }
  }
  return std::nullopt;
}

}  // namespace

Origin origin_of(const Kernel& kernel) {
  const std::string name = demangle(kernel.symbol);
  const Signature signature = split_signature(name);
  const std::string scoped = signature.function.empty() ? name : signature.scope + signature.function;
  const auto line = any_line_of(kernel);
  if (is_numba_symbol(kernel.symbol)) return {.language = Language::numba};
  // A kernel that starts in the user's file is theirs, whatever it is called.
  if (line && !is_library_file(line->file))
    return {.language = line->file.ends_with(".py") ? Language::triton : Language::cuda};

  Origin origin;
  for (const Library& library : libraries()) {
    if (std::ranges::any_of(library.prefixes,
                            [&](std::string_view prefix) { return scoped.starts_with(prefix); }))
      origin = {library.name, library.language};
  }
  static const std::regex fusion(
      "(loop|input|wrapped)_\\w*(fusion|transpose|gather|scatter)(_\\d+)?|fusion(_\\d+)?");
  if (name.size() < longest_fusion_name && name == kernel.symbol && std::regex_match(name, fusion))
    origin = {"XLA", Language::arrays};
  if (origin.library.empty() && holds_any(scoped, {"_xmma_"}))
    origin = {holds_any(scoped, {"_xmma_gemm"}) ? "cuBLAS" : "cuDNN"};
  if (origin.library.empty() && holds_any(name, {"at::native::", "c10::"}))
    origin = {"PyTorch", Language::arrays};
  // Linked statically, cuBLAS has no file of its own, but its kernels take structs such as cublasDotParams.
  if (origin.library.empty() && holds_any(name, {"cublas"}) && holds_any(name, {"Params"}))
    origin = {"cuBLAS"};
  // cuBLAS and cuDNN have kernels that were written with CUTLASS.
  if (origin.library.empty() || (origin.library == "CUTLASS" && kernel.launched_by.starts_with("cu"))) {
    const auto known = std::ranges::find(libraries(), kernel.launched_by, &Library::name);
    origin = {kernel.launched_by, known != libraries().end() ? known->language : Language::cuda};
  }
  if (origin.library.empty() && line && line->file.ends_with(".py"))
    origin = {"a Python package", Language::arrays};
  // PyTorch launches its vectorised and unrolled kernels only on contiguous data.
  if (origin.language == Language::arrays &&
      !holds_any(scoped, {"cub::", "Sort", "sort", "flash", "fmha", "randperm", "vectorized_elementwise",
                          "vectorized_layer_norm", "unrolled_elementwise"})) {
    origin.takes_strides = true;
    origin.takes_indices = holds_any(name, {"index", "Index", "gather", "scatter", "mbedding", "take"});
  }
  origin.runs_users_code = origin.language == Language::cuda && users_lambda(name).has_value();
  return origin;
}

bool is_library_type(const std::string& name, const std::string& file) {
  static const std::regex known(
      "(std|cuda|thrust|cub|glm|Eigen|c10|at|cutlass|Kokkos)::.*|curandState.*|__(half|nv_).*|u?(char|short|"
      "int|long|longlong|float|double)[234](_\\d+a)?");
  constexpr std::size_t enough = 40;  // the matcher recurses on each character
  return is_library_file(file) || std::regex_match(name.substr(0, enough), known);
}

std::string operator_in(const std::string& range) {
  return range.substr(0, std::min(range.find(", op_id = "), range.find(", seq = ")));
}

}  // namespace coalesce
