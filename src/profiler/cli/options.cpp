#include "cli/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/gate/cause_gate.hpp"
#include "cli/fix_command.hpp"
#include "cli/help.hpp"
#include "cli/run_options.hpp"
#include "cli/suggestion.hpp"
#include "cli/terminal.hpp"
#include "recording/input_error.hpp"

namespace coalesce {
namespace {

using Words = std::vector<std::string>;

double parse_percent(const char* option, const std::string& text) {
  double percent = 0;
  const std::string number = text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0));
  if (!CLI::detail::lexical_cast(number, percent) || std::isnan(percent) || percent < 0 || percent > 100)
    throw InputError(fmt::format("{}: '{}' is not a percentage from 0 to 100", option, text));
  return percent;
}

void add_causes(const std::string& list, Words& causes) {
  const Words known = cause_names();
  for (const std::string& name : CLI::detail::split(list + ',', ',')) {
    if (std::ranges::count(known, name) == 0)
      throw InputError(fmt::format("--fail-on: '{}' is none of {}{}", name, fmt::join(known, ", "),
                                   suggestion(name, {known.begin(), known.end()})));
    causes.push_back(name);
  }
}

void add_report_options(CLI::App& app, Options& options) {
  using Text = const std::string&;
  app.add_option(
         "-o,--output", options.outputs,
         "Also write the report to FILE, as .json (the recording), .html, .md or .csv; repeatable. In the "
         "name, %r is the rank, %p the process id, %h the host and %q{NAME} an environment variable")
      ->type_name("FILE")
      ->allow_extra_args(false);
  app.add_option_function<std::string>(
         "--top", [&](Text text) { options.top = parse_count("--top", text, 1); },
         "List this many edits and kernels on the terminal and in Markdown, in place of a screenful; all "
         "adds the findings that would gain little")
      ->type_name("N|all");
  app.option_defaults()->group("Gates");
  app.add_option_function<std::string>(
         "--fail-below", [&](Text text) { options.fail_below = parse_percent("--fail-below", text); },
         "Exit with 3 if a kernel needs less than PERCENT of the sectors that it moves")
      ->type_name("PERCENT");
  app.add_option_function<Words>(
         "--fail-on",
         [&](const Words& lists) {
           for (Text list : lists) add_causes(list, options.fail_on);
         },
         "Exit with 3 if a kernel has a finding of one of these causes, such as bank-conflict,local-memory")
      ->type_name("CAUSE[,CAUSE...]")
      ->allow_extra_args(false);
  app.add_flag("--fail-on-regression", options.fail_on_regression,
               "With diff, exit with 3 if a kernel wastes more than before, or its figures became unknown");
  app.add_option_function<std::string>(
         "--min-coverage", [&](Text text) { options.least_coverage = parse_percent("--min-coverage", text); },
         "Fail a gate if launches like the sampled ones take less than PERCENT of the time (default 50)")
      ->type_name("PERCENT");
  app.add_option_function<std::string>(
         "--suppressions", [&](Text file) { options.suppressions = file; },
         "Kernels that may fail a gate, as lines of 'REGEX # reason'")
      ->type_name("FILE");
}

void add_all_options(CLI::App& app, Options& options) {
  // CLI11's own name for the first group depends on its version.
  app.option_defaults()->group("Options");
  app.get_help_ptr()->group("Options");
  app.set_version_flag("--version", "coalesce-report " COALESCE_VERSION, "Print the version and exit");
  add_report_options(app, options);
  add_run_options(app, options.run);
  add_model_options(app, options.run.model);
  add_fix_options(app, options.fix);
}

bool is_option(const std::string& word) { return word.size() > 1 && word.front() == '-'; }

// The option that `word` begins, as in -o, -oFILE, --output or --output=FILE.
const CLI::Option& option_in(const CLI::App& app, const std::string& word) {
  const std::string name = word.substr(0, word.find('='));
  const bool lacks_dash = app.get_option_no_throw("-" + name) != nullptr && name.size() > 2;
  const CLI::Option* option = app.get_option_no_throw(word.starts_with("--") ? name : word.substr(0, 2));
  if (option != nullptr && !lacks_dash) return *option;
  Words known;
  for (const CLI::Option* each : app.get_options()) known.push_back(each->get_name());
  const std::string hint = name.size() > 2 ? suggestion(name, known) : "";
  throw InputError(fmt::format("unknown option '{}'{}", name, hint.empty() ? "; see --help" : hint));
}

struct SortedWords {
  Command command = Command::run;
  Words options;   // with their values
  Words operands;  // the program and its arguments, or a command's files
};

// Done here, since CLI11 would take the program's `-o` or `show` for ours.
SortedWords sort_words(const CLI::App& app, const Words& words) {
  SortedWords sorted;
  auto word = words.begin();
  for (; word != words.end() && *word != "--"; ++word) {
    if (is_option(*word)) {
      const CLI::Option& option = option_in(app, *word);
      sorted.options.push_back(*word);
      if (option.get_items_expected_max() == 0 || !option.check_name(*word)) continue;
      if (++word == words.end())
        throw InputError(fmt::format("{} needs a value: {}", option.get_name(), option.get_type_name()));
      sorted.options.push_back(*word);
    } else if (sorted.command == Command::fix || sorted.command == Command::compare) {
      break;
    } else if (sorted.command != Command::run) {
      sorted.operands.push_back(*word);
    } else {
      sorted.command = static_cast<Command>(std::ranges::find(command_names, *word) - command_names.begin());
      if (sorted.command == Command::run) break;
    }
  }
  if (word != words.end() && *word == "--") ++word;
  sorted.operands.insert(sorted.operands.end(), word, words.end());
  return sorted;
}

std::vector<const CLI::Option*> given_options(const CLI::App& app) {
  return app.get_options([](const CLI::Option* option) { return option->count() > 0; });
}

// Empty for an option that several commands take.
std::string owner_of(const CLI::Option& option) {
  if (option.get_name() == "--fail-on-regression") return "diff";
  return option.get_group() == fix_option_group ? "fix" : "";
}

bool applies_to(const CLI::Option& option, Command command) {
  const std::string name = option.get_name();
  const std::string& group = option.get_group();
  if (command == Command::compare && (name == "--runs" || name == "--exact")) return true;
  if (const std::string owner = owner_of(option); !owner.empty())
    return command != Command::run && owner == command_names.at(static_cast<std::size_t>(command));
  switch (command) {
    case Command::run: return true;
    case Command::targets: return name == "--gpu";
    case Command::fix: return group != "Gates" && name != "--duration";
    case Command::compare: return group == "Options" || name == "--kernel-name";
    case Command::show:
    case Command::diff:
    case Command::merge: break;
  }
  return group == "Options" || group == "Gates";
}

void check_options_apply(const CLI::App& app, Command command) {
  for (const CLI::Option* option : given_options(app)) {
    if (applies_to(*option, command)) continue;
    const std::string name = option->get_name(), owner = owner_of(*option);
    if (command == Command::run || (!owner.empty() && owner != "diff"))
      throw InputError(fmt::format("{} belongs to {}", name, owner));
    throw InputError(name + " does not apply to " + command_names.at(static_cast<std::size_t>(command)));
  }
}

// The model runs no program that could take them, and a gate that is dropped in silence always passes.
void refuse_late_options(const CLI::App& app, const Options& options) {
  const Words& command = options.run.command;
  for (auto word = command.begin() + 1; word != command.end(); ++word) {
    const std::string name = word->substr(0, word->find('='));
    const CLI::Option* option = is_option(name) ? app.get_option_no_throw(name) : nullptr;
    if (option != nullptr && (option->get_group() != fix_option_group || options.command == Command::fix)) {
      throw InputError(fmt::format("{} comes after {}, where --engine model would ignore it; put it before",
                                   name, command.front()));
    }
  }
}

void check_options_suit(const CLI::App& app, Engine engine) {
  for (const CLI::Option* option : given_options(app)) {
    const std::string name = option->get_name();
    // The model sees kernels, but neither launches nor time.
    const bool is_honoured = name == "--engine" || name == "--kernel-name" || name == "--exclude-kernel";
    if (engine == Engine::model && option->get_group() == "Profiling" && !is_honoured)
      throw InputError(name + " needs a run of the program, and --engine model makes none");
    // Scripts may pass these to every engine, so they are no error.
    if (engine != Engine::model && option->get_group() == "Model")
      complain(name + " is for the model; this run sees the real launches");
  }
}

void take_operands(const Words& operands, Options& options) {
  const auto need = [](bool holds, const char* what) {
    if (!holds) throw InputError(fmt::format("{}; see --help", what));
  };
  switch (options.command) {
    case Command::fix:
      need(!options.fix.build.empty(), "fix needs --build COMMAND, before the program");
      [[fallthrough]];
    case Command::run:
      need(!operands.empty(), "a program to profile is required");
      options.run.command = operands;
      return;
    case Command::compare: {
      const auto divider = std::ranges::find(operands, "--");
      need(divider != operands.begin() && operands.end() - divider > 1,
           "compare takes OLD [ARG...] -- NEW [ARG...]");
      options.run.command = {operands.begin(), divider};
      options.compare.new_command = {divider + 1, operands.end()};
      return;
    }
    case Command::targets: need(operands.size() == 1, "targets takes one FILE"); break;
    case Command::show: need(operands.size() == 1, "show takes one RUN.json, and merge takes several"); break;
    case Command::diff: need(operands.size() == 2, "diff takes BEFORE.json and AFTER.json"); break;
    case Command::merge: need(!operands.empty(), "merge takes one RUN.json or more"); break;
  }
  options.files = operands;
}

}  // namespace

std::optional<Options> parse_options(const std::vector<std::string>& words) {
  Options options;
  CLI::App app;
  add_all_options(app, options);
  SortedWords sorted = sort_words(app, words);
  try {
    std::ranges::reverse(sorted.options);
    app.parse(sorted.options);
  } catch (const CLI::Success& request) {
    const bool is_version = dynamic_cast<const CLI::CallForVersion*>(&request) != nullptr;
    fmt::print("{}", is_version ? app.version() + '\n' : help_text(app));
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
  options.command = sorted.command;
  check_options_apply(app, options.command);
  take_operands(sorted.operands, options);
  if (options.run.engine == Engine::model) refuse_late_options(app, options);
  if (options.run.engine) check_options_suit(app, *options.run.engine);
  if ((options.suppressions || options.least_coverage) && !options.fail_below && options.fail_on.empty() &&
      !options.fail_on_regression)
    throw InputError(fmt::format("{} needs --fail-below, --fail-on or --fail-on-regression",
                                 options.suppressions ? "--suppressions" : "--min-coverage"));
  return options;
}

}  // namespace coalesce
