#include "support/nvrtc.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <set>

namespace {

using testing::HasSubstr;

const std::string every_facility =
    "#include \"" ALIGNED_SOURCE_DIR "/tests/headers/compile/nvrtc_kernels.cu\"\n";
const std::string cuda_headers = "-I" ALIGNED_CUDA_INCLUDE_DIR;

// A new header is tested unless it is named here.
const std::set<std::string> need_the_host_or_boost = {
    "allocator",        "cuda_error", "device_array", "fields",  "layout",
    "pinned_allocator", "prefetch",   "soa",          "soa_ptr", "transposed_ptr"};
const std::set<std::string> need_cuda_headers = {"complex_half", "cu_complex"};

TEST(Nvrtc, CompilesEachDeviceSideHeaderAlone) {
  int compiled = 0;
  for (const auto& entry : std::filesystem::directory_iterator(ALIGNED_SOURCE_DIR "/include/aligned")) {
    const std::string name = entry.path().stem();
    if (entry.is_directory() || need_the_host_or_boost.contains(name)) continue;
    const std::string source = "#include <aligned/" + name + ".hpp>\n__global__ void kernel() {}\n";
    std::vector<std::string> options;
    if (need_cuda_headers.contains(name)) options.push_back(cuda_headers);
    EXPECT_NO_THROW(compile_with_nvrtc(source, 75, options)) << name;
    ++compiled;
  }
  EXPECT_GE(compiled, 17);
}

TEST(Nvrtc, CompilesKernelsThatUseEveryFacility) {
  EXPECT_THAT(compile_with_nvrtc(every_facility, 90, {cuda_headers}), HasSubstr("use_elementwise"));
}

TEST(Nvrtc, CompilesThemAfterLibcudacxx) {
  // The kernels are read and checked, but not generated again.
  const std::string source =
      "#include <cuda/std/tuple>\n#define KERNEL [[maybe_unused]] static __device__\n" + every_facility +
      "__global__ void beside_tuple() {}";
  EXPECT_THAT(compile_with_nvrtc(source, 75, {cuda_headers, cuda_headers + "/cccl", "-std=c++20"}),
              HasSubstr("beside_tuple"));
}

// CuPy, PyTorch and Jitify each declare their own.
TEST(Nvrtc, TakesComplexAsCxx11BesideAnotherStandardLibrary) {
  const std::string source = R"(
    namespace std {
    template <class, class> struct is_same { static constexpr int value = 7; };
    template <bool, class = void> struct enable_if;
    }
    #include <aligned/complex.hpp>
    static_assert(std::is_same<int, int>::value == 7, "");
    extern "C" __global__ void rotate(aligned::complex<float>* z) { *z = exp(*z) / aligned::polar(1, z->re); })";
  EXPECT_THAT(compile_with_nvrtc(source, 75, {"-std=c++11"}), HasSubstr("rotate"));
}

TEST(Nvrtc, FailsOnAStandardHeader) {
  EXPECT_THAT([] { compile_with_nvrtc("#include <type_traits>", 75); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("type_traits")));
}

}  // namespace
