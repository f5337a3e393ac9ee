#include "cli/model_options.hpp"

#include <CLI/CLI.hpp>

#include "cli/targets_command.hpp"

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

// Here because each file that includes CLI11 takes long to compile.
void add_targets_options(CLI::App& command, TargetsOptions& options) {
  command.add_option("FILE", options.file, "An executable, library, object, fatbin, cubin or PTX file")
      ->required();
  command.add_option("--gpu", options.gpu, "Judge for this GPU, not the ones present")->type_name("sm_XX");
}

}  // namespace coalesce
