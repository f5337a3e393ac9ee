#include "check/cli/options.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Threading.h>

#include <CLI/CLI.hpp>

#include "check/driver/check_project.hpp"

namespace check {
namespace {

constexpr const char* examples = R"(
Examples:
  aligned-check -p build                            every file of a CMake build
  aligned-check solver.cu -- -Iinclude -arch=sm_80  one file; its compiler flags go after --
  aligned-check -p build --msvc 2015-x86 --fix      repair what 32-bit VS2015 refuses
  aligned-check Solver.sln --config "Debug|x64"     a Visual Studio solution
  aligned-check --layout Particle particle.cuh      draw a struct under every view

Exit status: 0 no errors, 1 errors found, 2 something could not be analysed.)";

std::string footer() {
  std::string text = "Rules:\n";
  for (const Rule* rule : all_rules())
    text += fmt::format("  {:<17} {}\n", rule->info.name, rule->info.summary);
  return text + examples;
}

std::string unknown_option(const CLI::App& app, llvm::StringRef word) {
  const llvm::StringRef typed = word.split('=').first.ltrim('-');
  std::string closest;
  unsigned distance = 3;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) {
      const bool abbreviated = typed.size() > 2 && llvm::StringRef(name).starts_with(typed);
      const unsigned edits = abbreviated ? 1 : typed.edit_distance(name);
      if (edits >= distance) continue;
      distance = edits;
      closest = name;
    }
  }
  return fmt::format("unknown option '{}'; {}", word.str(),
                     closest.empty() ? "compiler flags go after --" : "did you mean --" + closest + "?");
}

}  // namespace

std::optional<Options> parse_options(int argc, const char* const* argv) {
  Options options;
  options.jobs = llvm::hardware_concurrency().compute_thread_count();
  std::vector<std::string> compilers;
  std::vector<std::string> rule_names;
  for (const Rule* rule : all_rules()) rule_names.emplace_back(rule->info.name);
  std::string style = runs_on_windows ? "msvc" : "gcc";

  CLI::App app(
      "Finds MSVC's C2719, host/device layout mismatches and related faults, with no GPU and no Windows.",
      "aligned-check");
  app.footer(footer());
  app.allow_extras();
  app.set_version_flag("--version", "aligned-check " ALIGNED_VERSION " (Clang " LLVM_VERSION_STRING ")");
  const auto list = [](CLI::Option* option) { return option->delimiter(',')->allow_extra_args(false); };
  app.add_option("files", options.inputs.files,
                 "Sources, headers, .vcxproj or .sln; with -p, the whole build by default")
      ->option_text("FILE...");
  app.add_option("-p,--build-dir", options.inputs.build_directory,
                 "Read flags from compile_commands.json there")
      ->option_text("DIR");
  app.add_option("--config", options.inputs.configuration, "Of a .vcxproj or .sln; Release|x64 by default")
      ->option_text("NAME");
  app.add_option("--path-map", options.inputs.path_maps,
                 "Where a folder that compile_commands.json names is here")
      ->allow_extra_args(false)
      ->option_text("THEIRS=OURS");
  app.add_option("--source-charset", options.inputs.source_charset,
                 "The code page of files whose command names none, such as 932 or gbk")
      ->option_text("NAME");
  list(app.add_option("--msvc", compilers, "Compilers that must accept the code: 2015-x86,2022-x64"))
      ->option_text("LIST");
  app.add_option("--format", options.format, "text (the default), json, sarif or github")
      ->check(CLI::IsMember({"text", "json", "sarif", "github"}))
      ->option_text("FORMAT");
  app.add_option("--style", style, "Of text: gcc for file:1:2, or msvc for file(1,2)")
      ->check(CLI::IsMember({"gcc", "msvc"}))
      ->option_text("STYLE");
  app.add_flag("--warnings-as-errors", options.warnings_as_errors, "Report warnings as errors");
  app.add_flag("--notes", options.all_notes,
               "List the notes on old MSVC and on Windows builds that nobody named");
  app.add_flag("--own-libraries", options.paths.libraries_are_users,
               "Check bundled libraries, such as third_party/ or Eigen, as your own code");
  list(app.add_option("--disable", options.disabled, "Rules to leave out"))
      ->check(CLI::IsMember(rule_names))
      ->option_text("LIST");
  CLI::Option* baseline =
      app.add_option("--baseline", options.baseline, "Hide the findings listed there")->option_text("FILE");
  CLI::Option* write =
      app.add_option("--write-baseline", options.new_baseline, "Accept today's findings, and list them there")
          ->excludes(baseline)
          ->option_text("FILE");
  app.add_flag("--fix", options.fix, "Make the safe edits, then report what is left");
  app.add_option("--layout", options.layout_of, "Draw a struct under every view, and check nothing")
      ->excludes(write, "--format")
      ->option_text("TYPE");
  // Only coalesce-report fix asks this, so --help leaves it out.
  app.add_option("--plan-edits", options.edit_request)->group("");
  app.add_option("-j,--jobs", options.jobs, "Files to check at once; one for each core by default")
      ->check(CLI::Range(1, 4096))
      ->option_text("N");
  app.add_flag("-v,--verbose", options.verbose, "List the views parsed for each file, on standard error");
  app.add_option("--cuda-path", options.paths.cuda, "The CUDA toolkit")->option_text("DIR");
  app.add_option("--mingw-headers", options.paths.mingw, "mingw-w64's include directory")->option_text("DIR");
  app.add_option("--resource-dir", options.paths.clang_resources, "Clang's resource directory")
      ->option_text("DIR");

  const char* const* dashes = std::find(argv, argv + argc, std::string_view("--"));
  if (dashes != argv + argc) options.inputs.flags.assign(dashes + 1, argv + argc);
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
  if (!app.remaining().empty()) throw InputError(unknown_option(app, app.remaining().front()));
  if (options.fix && !options.layout_of.empty()) throw InputError("--layout excludes --fix");
  if (options.inputs.files.empty() && options.inputs.build_directory.empty()) {
    throw InputError("nothing to check: name files, or a build directory with -p (see --help)");
  }

  for (const std::string& name : compilers) {
    for (const Msvc& compiler : parse_msvc(name)) options.compilers.insert(compiler);
  }
  if (style == "msvc") options.style = DiagnosticStyle::msvc;
  return options;
}

}  // namespace check
