#include "cli/run_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "cli/suggestion.hpp"
#include "common/number_in.hpp"
#include "recording/input_error.hpp"

namespace coalesce {
namespace {

Engine parse_engine(const std::string& name) {
  // "both" describes figures that came from two engines, and cannot be chosen.
  const auto choices = std::span(engine_names).first<static_cast<std::size_t>(Engine::both)>();
  const auto found = std::ranges::find(choices, name);
  if (found != choices.end()) return static_cast<Engine>(found - choices.begin());
  throw InputError(fmt::format("--engine: '{}' is none of {}{}", name, fmt::join(choices, ", "),
                               suggestion(name, {choices.begin(), choices.end()})));
}

double parse_seconds(const std::string& option, const std::string& text, bool may_be_zero) {
  double seconds = 0;
  if (!CLI::detail::lexical_cast(text, seconds) || std::isnan(seconds) || seconds < 0 || seconds >= 1e9 ||
      (seconds == 0 && !may_be_zero))
    throw InputError(fmt::format("{}: '{}' is not a positive number of seconds", option, text));
  return seconds;
}

}  // namespace

std::uint64_t parse_count(const std::string& option, const std::string& text, std::uint64_t least) {
  if (least > 0 && text == "all") return std::numeric_limits<std::uint64_t>::max();
  if (const auto count = common::number_in<std::uint64_t>(text); count && *count >= least) return *count;
  throw InputError(fmt::format("{}: '{}' is {}", option, text,
                               least > 0 ? "neither a positive number nor 'all'" : "not a whole number"));
}

void add_run_options(CLI::App& app, RunOptions& run) {
  using Text = const std::string&;
  app.option_defaults()->group("Profiling");
  const auto add = [&](const char* names, const char* form, const char* help,
                       const std::function<void(Text)>& take) {
    return app.add_option_function<std::string>(names, take, help)->type_name(form);
  };
  SessionSettings& sampling = run.sampling;
  add("--engine", "NAME",
      "With none named: addresses and times from inside the program, and counters from outside it. Otherwise "
      "addresses (no counters), counters (CUPTI's Range Profiler), or "
      "model (no GPU; the program is read, not run)",
      [&](Text name) { run.engine = parse_engine(name); });
  add("-k,--kernel-name", "REGEX", "Only kernels whose name matches",
      [&](Text text) { sampling.kernel_pattern = text; });
  add("--exclude-kernel", "REGEX", "Count these kernels but never sample them",
      [&](Text text) { sampling.excluded_pattern = text; });
  add("-s,--launch-skip", "N", "Skip each kernel's first N launches",
      [&](Text text) { sampling.launch_skip = parse_count("--launch-skip", text, 0); });
  add("-c,--launch-count", "N|all", "Sample N launches of each kernel, whatever it costs",
      [&](Text text) { sampling.launch_count = parse_count("--launch-count", text, 1); });
  app.add_option("--profile-from-start", sampling.profile_from_start, "With off, wait for cudaProfilerStart")
      ->type_name("on|off");
  add("--delay", "SECONDS", "Begin after this long",
      [&](Text text) { run.delay = parse_seconds("--delay", text, true); });
  auto* duration = add("--duration", "SECONDS", "Report after this long, and end the program with SIGTERM",
                       [&](Text text) { run.duration = parse_seconds("--duration", text, false); });
  app.add_flag("--keep-running", run.keep_running, "Do not end the program after --duration")
      ->needs(duration);
  app.add_flag("--sync", sampling.synchronous, "Block each launch, so that a fault names its kernel");
  app.add_flag("--global-only", sampling.global_only,
               "Do not instrument shared and local accesses, which is faster");
  app.add_flag("--leave-graphs{false}", sampling.samples_graphs,
               "Count the kernels in graphs, but never take a graph apart to time or sample them");
  app.add_flag("--all-blocks", sampling.all_blocks,
               "Count every block of a sampled launch, however long that takes");
  app.add_flag("--sample-waiting-kernels", sampling.sample_waiting_kernels,
               "Also sample kernels that seem to wait for others, at the risk of a hang");
}

void add_model_options(CLI::App& app, ModelSettings& settings) {
  app.option_defaults()->group("Model");
  // One value per occurrence, so that the option never swallows the program's name.
  const auto add_repeatable = [&](const char* name, std::vector<std::string>& values, const char* form,
                                  const char* help) {
    app.add_option(name, values, help)->type_name(form)->allow_extra_args(false);
  };
  add_repeatable("--block", settings.blocks, "[KERNEL:]X[,Y[,Z]]", "Threads per block (repeatable)");
  add_repeatable("--grid", settings.grids, "[KERNEL:]X[,Y[,Z]]", "Blocks per grid (repeatable)");
  add_repeatable("--arg", settings.arguments, "[KERNEL:]INDEX[+OFFSET]=VALUE",
                 "A kernel argument, counted from 0 (repeatable)");
  app.add_option("--gpu", settings.gpu, "Model the code that this GPU would run")->type_name("sm_XX");
  app.add_option("--step-limit", settings.step_limit, "Give a kernel up after N instructions in one warp")
      ->type_name("N")
      ->check(CLI::Range(std::uint64_t{1}, std::uint64_t{1} << 40U).description(""))
      ->capture_default_str();
}

}  // namespace coalesce
