#include "cli/model_options.hpp"

#include <CLI/CLI.hpp>

namespace coalesce {

void add_model_options(CLI::App& app, ModelSettings& settings) {
  const std::string group = "Model";
  // One value per occurrence, so that the option never swallows the program's name.
  const auto add_repeatable = [&](const char* name, std::vector<std::string>& values, const char* form,
                                  const char* help) {
    app.add_option(name, values, help)->type_name(form)->allow_extra_args(false)->group(group);
  };
  add_repeatable("--block", settings.blocks, "[KERNEL:]X[,Y[,Z]]", "Threads per block (repeatable)");
  add_repeatable("--grid", settings.grids, "[KERNEL:]X[,Y[,Z]]", "Blocks per grid (repeatable)");
  add_repeatable("--arg", settings.arguments, "[KERNEL:]INDEX[+OFFSET]=VALUE",
                 "A kernel argument, counted from 0 (repeatable)");
  app.add_option("--gpu", settings.gpu, "Model the code that this GPU would run")
      ->type_name("sm_XX")
      ->group(group);
  app.add_option("--step-limit", settings.step_limit, "Give a kernel up after N instructions in one warp")
      ->type_name("N")
      ->check(CLI::Range(std::uint64_t{1}, std::uint64_t{1} << 40U).description(""))
      ->capture_default_str()
      ->group(group);
}

}  // namespace coalesce
