#include "fix/user_build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "compare/preloading.hpp"
#include "fix/build_watch.hpp"
#include "session/engine_run.hpp"

namespace coalesce {
namespace {

bool has_one_of(const CompileCommand& command, std::initializer_list<std::string_view> flags) {
  return std::ranges::find_first_of(command.words, flags) != command.words.end();
}

bool suits_profiling(const CompileCommand& command) {
  return !command.is_nvcc() ||
         (has_one_of(command, {"-lineinfo", "--generate-line-info", "-G", "--device-debug"}) &&
          has_one_of(command, {"-g", "--debug"}));
}

const char* text_of(UserBuild::Flags flags) {
  switch (flags) {
    case UserBuild::Flags::for_profiling: return "-lineinfo -g";
    case UserBuild::Flags::without_contraction: return "-lineinfo -g -fmad=false";
    case UserBuild::Flags::users_own: break;
  }
  return "";
}

}  // namespace

std::string UserBuild::renewed_endings(Flags flags) const {
  if (count_ == 0) return ".cu:.cpp:.cc:.cxx:.c++:.c:.C:";
  std::string endings;
  if (flags == last_flags_ && !are_flags_mixed_) return endings;
  for (const CompileCommand& command : first_.commands) {
    for (const std::filesystem::path source : command.sources) {
      const std::string ending = source.extension().string() + ":";
      if (command.is_nvcc() && endings.find(ending) == std::string::npos) endings += ending;
    }
  }
  return endings;
}

StepResult UserBuild::run_watched(Flags flags, SeenBuild& seen) const {
  const PrivateFolder log, links;
  const std::ofstream stamp(log.path() / build_watch::stamp_name);
  Environment added = preloading("libcoalesce-build-watch.so", links.path());
  added.insert({{build_watch::folder_variable, log.path()},
                {build_watch::flags_variable, text_of(flags)},
                {build_watch::headers_variable, headers_},
                {build_watch::renewed_variable, renewed_endings(flags)}});
  // A compiler cache does not know that the flags have changed.
  if (flags != Flags::users_own) added["CCACHE_DISABLE"] = "1";
  if (must_force_make_) added["MAKEFLAGS"] = variable_with("MAKEFLAGS", " -B");
  StepResult result = run_step(through_shell(command_), added);
  seen = read_build_log(log.path());
  return result;
}

StepResult UserBuild::run(Flags flags) {
  // A build that stops half-way leaves objects of both kinds.
  are_flags_mixed_ |= flags != last_flags_;
  SeenBuild seen;
  StepResult result = run_watched(flags, seen);
  // A rule that does not name its sources is never out of date.
  if (result.status == 0 && seen.ran_make && seen.commands.empty() && !std::exchange(must_force_make_, true))
    result = run_watched(flags, seen);
  if (count_++ == 0) first_ = std::move(seen);
  last_flags_ = flags;
  if (result.status == 0) are_flags_mixed_ = false;
  return result;
}

bool UserBuild::has_our_flags() const {
  return last_flags_ == Flags::without_contraction ||
         (last_flags_ == Flags::for_profiling && !std::ranges::all_of(first_.commands, suits_profiling));
}

BuildTool UserBuild::tool() const {
  const auto is_from_cmake = [](const CompileCommand& command) {
    return std::ranges::any_of(
        command.words, [](const std::string& word) { return word.find("CMakeFiles/") != std::string::npos; });
  };
  if (std::ranges::any_of(first_.commands, is_from_cmake)) return BuildTool::cmake;
  return first_.ran_make ? BuildTool::make : BuildTool::other;
}

}  // namespace coalesce
