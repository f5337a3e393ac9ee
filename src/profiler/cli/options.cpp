#include "cli/options.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/exit_status.hpp"
#include "cli/model_options.hpp"

namespace coalesce {
namespace {

void add_outputs(CLI::App& app, Options& options) {
  app.add_option("-o,--output", options.outputs, "Also write the report to FILE; repeatable")
      ->type_name("FILE")
      ->allow_extra_args(false);
}

void add_run_options(CLI::App& app, RunOptions& run) {
  app.add_option_function<std::string>(
         "--engine",
         [&](const std::string& name) {
           run.engine = static_cast<Engine>(std::ranges::find(engine_names, name) - engine_names.begin());
         },
         "Where the figures come from")
      ->check(CLI::IsMember(std::vector<std::string>(engine_names.begin(), engine_names.end())));
  SessionSettings& sampling = run.sampling;
  app.add_option("-k,--kernel-name", sampling.kernel_pattern, "Only kernels whose name matches")
      ->type_name("REGEX");
  app.add_option("--exclude-kernel", sampling.excluded_pattern, "Count these kernels but never sample them")
      ->type_name("REGEX");
  app.add_option("-s,--launch-skip", sampling.launch_skip, "Skip each kernel's first N launches")
      ->type_name("N")
      ->check(CLI::NonNegativeNumber);
  app.add_option_function<std::string>(
         "-c,--launch-count",
         [&](const std::string& text) {
           std::uint64_t count = std::numeric_limits<std::uint64_t>::max();
           if (text != "all" &&
               (text.starts_with('-') || !CLI::detail::lexical_cast(text, count) || count == 0)) {
             throw CLI::ValidationError("--launch-count",
                                        "'" + text + "' is neither a positive number nor 'all'");
           }
           sampling.launch_count = count;
         },
         "Sample N launches of each kernel, whatever it costs")
      ->type_name("N|all");
  app.add_option("--profile-from-start", sampling.profile_from_start, "With off, wait for cudaProfilerStart")
      ->type_name("on|off");
  app.add_option("--delay", run.delay, "Begin after this long")
      ->type_name("SECONDS")
      ->check(CLI::NonNegativeNumber);
  auto* duration = app.add_option_function<double>(
                          "--duration", [&](double seconds) { run.duration = seconds; },
                          "Report after this long, and end the program with SIGTERM")
                       ->type_name("SECONDS")
                       ->check(CLI::PositiveNumber);
  app.add_flag("--keep-running", run.keep_running, "Do not end the program after --duration")
      ->needs(duration);
  app.add_flag("--sync", sampling.synchronous, "Block each launch, so that a fault names its kernel");
  app.add_flag("--all-blocks", sampling.all_blocks,
               "Have the address engine count every block of a large grid");
  app.add_flag("--sample-waiting-kernels", sampling.sample_waiting_kernels,
               "Also sample kernels that seem to wait for others, at the risk of a hang");
  add_model_options(app, run.model);
}

}  // namespace

std::variant<Options, int> parse_options(int argc, char** argv) {
  Options options;
  CLI::App app("Reports how well a CUDA program's global loads and stores coalesce, why, and what to change.",
               "coalesce-report");
  app.set_version_flag("--version", "coalesce-report " COALESCE_VERSION);
  add_outputs(app, options);
  add_run_options(app, options.run);
  app.add_option("APP", options.run.command, "The program and its arguments");
  app.positionals_at_end();

  CLI::App* show = app.add_subcommand("show", "Print a saved run");
  show->add_option("RUN.json", options.recordings)->required()->expected(1);
  CLI::App* diff = app.add_subcommand("diff", "Compare two saved runs");
  diff->add_option("BEFORE.json AFTER.json", options.recordings)->required()->expected(2);
  for (CLI::App* command : {show, diff}) add_outputs(*command, options);
  CLI::App* targets =
      app.add_subcommand("targets", "List a file's device code, and say whether a GPU can run it");
  add_targets_options(*targets, options.targets);
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty() && options.run.command.empty())
      throw CLI::RequiredError("a program to profile");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_status::bad_input;
  }
  if (*show) options.command = Command::show;
  if (*diff) options.command = Command::diff;
  if (*targets) options.command = Command::targets;
  return options;
}

}  // namespace coalesce
