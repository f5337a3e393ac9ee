// many_kernels COUNT GPU_GIB PINNED_GIB: launches each kernel of one module once, on one allocation of that
// size. Prints the seconds that the launches took.

#include <chrono>
#include <cstdio>
#include <string>

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const int count = std::stoi(argv[1]);
  void* data = nullptr;
  void* pinned = nullptr;
  cudaMalloc(&data, (std::stoul(argv[2]) << 30U) + 1024);
  cudaMallocHost(&pinned, std::stoul(argv[3]) << 30U);

  // Compiled just in time, since so many kernels would slow the build.
  std::string ptx = ".version 7.0 .target sm_75 .address_size 64\n";
  for (int i = 0; i < count; ++i) {
    ptx += ".visible .entry k" + std::to_string(i) + R"((.param .u64 data) { .reg .b32 %r; .reg .b64 %d;
      ld.param.u64 %d, [data]; ld.global.u32 %r, [%d]; add.u32 %r, %r, 1; st.global.u32 [%d], %r; ret; })";
  }
  cudaLibrary_t library = nullptr;
  cudaKernel_t kernel = nullptr;
  cudaFuncAttributes attributes{};
  cudaLibraryLoadData(&library, ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0);
  cudaLibraryGetKernel(&kernel, library, "k0");
  cudaFuncGetAttributes(&attributes, kernel);

  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < count; ++i) {
    void* arguments[] = {static_cast<void*>(&data)};
    cudaLibraryGetKernel(&kernel, library, ("k" + std::to_string(i)).c_str());
    cudaLaunchKernel(kernel, 64, 256, arguments, 0, nullptr);
  }
  cudaDeviceSynchronize();
  std::printf("%f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  return cudaGetLastError() == cudaSuccess ? 0 : 1;
}
