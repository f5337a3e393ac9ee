#include "cli/help.hpp"

#include <fmt/format.h>

#include "report/text_layout.hpp"

namespace coalesce {
namespace {

constexpr const char* usage = R"(Usage: coalesce-report [OPTION...] [--] APP [ARG...]
  or:  coalesce-report fix --build COMMAND [OPTION...] [--] APP [ARG...]
  or:  coalesce-report compare [OPTION...] [--] OLD [ARG...] -- NEW [ARG...]
  or:  coalesce-report show RUN.json [OPTION...]
  or:  coalesce-report diff BEFORE.json AFTER.json [OPTION...]
  or:  coalesce-report merge RUN.json... [OPTION...]
  or:  coalesce-report targets FILE [--gpu sm_XX]

Reports how well a CUDA program's global loads and stores coalesce, why, and
what to change. Everything after APP belongs to the program. The report of a run
goes to standard error; the other commands print to standard output.

Commands:
  fix       Make each edit, build, check and measure; -o X.patch gets what pays
  compare   Run two builds: are the results the same, and what became faster?
  show      Print a saved run
  diff      Compare two saved runs
  merge     Make one report of many ranks' runs, with the spread across them
  targets   List a file's device code, and say whether a GPU can run it
)";

constexpr const char* closing = R"(
Examples:
  $ coalesce-report ./app --size 1000
  $ coalesce-report -o run.json -o report.html ./app
  $ coalesce-report --engine model --fail-below 80 ./app
  $ coalesce-report fix --build "make -j" -o fixes.patch ./app
  $ coalesce-report compare ./app-old in.png -- ./app in.png
  $ coalesce-report diff old.json new.json --fail-on-regression
  $ mpirun -n 4 coalesce-report -o run.%r.json ./app
  $ coalesce-report merge run.*.json -o all.html

Environment:
  NO_COLOR             Turns colour off on a terminal
  TMPDIR               Holds the results while the program runs
  COALESCE_CUPTI       The CUPTI library to load, if not the toolkit's
  COALESCE_SANITIZER   Likewise, the Compute Sanitizer's library

Exit status:
  0          Success; if the program fails, its own status (or 128 + signal)
  2          Wrong usage or unreadable input
  3          A gate failed, compare found different results, or the file given
             to targets cannot run on that GPU
  125        coalesce-report itself failed, or has no figure at all
  126, 127   The program cannot be started, or cannot be found
)";

std::string option_help(const CLI::Option& option) {
  constexpr std::size_t column = 26;
  std::string names = option.get_snames().empty() ? "      " : "  -" + option.get_snames().front() + ", ";
  names += "--" + option.get_lnames().front();
  if (option.get_items_expected_max() > 0) names += " " + option.get_type_name();
  const std::string fallback = option.get_default_str();
  const std::string text =
      option.get_description() + (fallback.empty() ? "" : " (default: " + fallback + ")");
  if (names.size() + 2 > column) return names + '\n' + wrapped(std::string(column, ' '), text);
  return wrapped(fmt::format("{:<{}}", names, column), text);
}

}  // namespace

std::string help_text(const CLI::App& app) {
  std::string text = usage;
  for (const std::string& group : app.get_groups()) {
    if (group.empty()) continue;  // of the options that are only accepted, for old scripts
    text += "\n" + group + ":\n";
    for (const CLI::Option* option : app.get_options()) {
      if (option->get_group() == group) text += option_help(*option);
    }
  }
  return text + closing;
}

}  // namespace coalesce
