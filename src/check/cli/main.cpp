#include <llvm/Support/CrashRecoveryContext.h>

#include <cstdio>

#include "check/cli/run.hpp"

int main(int argc, char** argv) {
  try {
    const std::optional<check::Options> options = check::parse_options(argc, argv);
    if (!options) return check::no_errors;
    llvm::CrashRecoveryContext::Enable();
    return check::run(*options, check::find_toolchain(argv[0], options->paths));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "aligned-check: %s\n", error.what());
    return check::not_analysed;
  }
}
