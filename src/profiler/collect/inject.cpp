// What CUDA_INJECTION64_PATH names. It depends on nothing of NVIDIA's, so it loads even when an engine
// cannot.

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "recording/session.hpp"

namespace coalesce {
namespace {

// Loads an engine from beside this library and starts it. The driver says nothing when an injected
// library cannot be loaded, so the reason is left in the session for the launcher.
void start_engine(const EngineLibraries& engine) {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&start_engine), &self);
  const std::string own_path = self.dli_fname;
  const std::string collector = own_path.substr(0, own_path.rfind('/') + 1) + engine.collector;

  // A copy that the program has loaded already (PyTorch brings a CUPTI) must be the one that both use.
  if (const char* path = std::getenv(engine.dependency_variable)) {
    const std::string dependency = path;
    if (dlopen(dependency.substr(dependency.rfind('/') + 1).c_str(), RTLD_LAZY | RTLD_NOLOAD) == nullptr) {
      dlopen(path, RTLD_LAZY);
    }
  }
  // Binding now turns a driver or toolkit that is too old into an error here, not a crash later.
  if (void* library = dlopen(collector.c_str(), RTLD_NOW)) {
    reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))();
    return;
  }
  const char* reason = dlerror();
  const char* session = std::getenv(session_variable);
  std::FILE* out =
      session == nullptr ? nullptr : std::fopen((session + std::string("/") + load_error_file).c_str(), "we");
  if (out != nullptr) {
    std::fputs(reason, out);
    std::fclose(out);
  }
}

}  // namespace
}  // namespace coalesce

extern "C" int InitializeInjection() try {
  using namespace coalesce;
  const char* wanted = std::getenv(engine_variable);
  const bool wants_addresses = wanted != nullptr && std::string(wanted) == address_engine.name;
  start_engine(wants_addresses ? address_engine : counter_engine);
  return 1;
} catch (const std::exception&) {
  return 0;
}
