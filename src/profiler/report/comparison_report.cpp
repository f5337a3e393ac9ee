#include "report/comparison_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "report/phrases.hpp"
#include "report/text_layout.hpp"

namespace coalesce {
namespace {

std::string amount_text(std::uint64_t bytes) {
  constexpr std::array units{"kB", "MB", "GB", "TB"};
  if (bytes < 1000) return counted(bytes, "byte");
  std::size_t unit = 0;
  double amount = static_cast<double>(bytes) / 1000;
  for (; amount >= 999.5 && unit + 1 < units.size(); ++unit) amount /= 1000;
  return fmt::format("{:.{}f} {}", amount, amount < 10 ? 1 : 0, units.at(unit));
}

std::string closeness_of(const ComparedData& data) {
  const std::string windows = data.is_sampled ? ", with large ones read in 16 windows" : "";
  if (data.bound == 0) return "bit for bit" + windows;
  const std::string seen = data.largest_deviation > 0
                               ? fmt::format(" (the largest change is {:.1e})", data.largest_deviation)
                               : "";
  return fmt::format("to within {:.1e} of each value's scale{}{}", data.bound, seen, windows);
}

std::string memory_text(const Comparison& comparison) {
  const ComparedData& memory = comparison.memory;
  std::string text;
  if (memory.count > 0) {
    text += fmt::format("Device memory is the same {}: {}, seen {}, {} in all. ", closeness_of(memory),
                        counted(memory.count, "buffer"),
                        comparison.sightings == 1 ? "once" : counted(comparison.sightings, "time"),
                        amount_text(memory.bytes));
  }
  if (comparison.is_thinned)
    text += "Of its many copies, waits and frees, only the earlier ones are compared. ";
  if (comparison.is_reordered) text += "That bound is allowed because an edit reorders arithmetic. ";
  if (!comparison.rounding.empty())
    text += "The arithmetic is rounded differently: " + comparison.rounding + ". ";
  if (memory.unrepeatable > 0) {
    text += fmt::format("The program does not repeat its own results in {}, so those are not compared. ",
                        counted(memory.unrepeatable, "buffer"));
  }
  if (memory.unmatched > 0)
    text +=
        fmt::format("The new build has nothing to compare with {}. ", counted(memory.unmatched, "buffer"));
  if (!comparison.why_no_memory.empty()) {
    text += fmt::format("Device memory is not compared{}: {}. ", memory.count > 0 ? " to the end" : "",
                        comparison.why_no_memory);
  }
  return text;
}

nlohmann::ordered_json data_json(const ComparedData& data) {
  return {{"count", data.count},        {"bytes", data.bytes},
          {"bound", data.bound},        {"largest_deviation", data.largest_deviation},
          {"sampled", data.is_sampled}, {"unrepeatable", data.unrepeatable},
          {"unmatched", data.unmatched}};
}

const char* verdict_on(const KernelTimes& kernel) {
  if (!kernel.seconds) return "untimed";
  if (kernel.is_new || kernel.is_gone) return kernel.is_new ? "new" : "gone";
  return kernel.seconds->fell() ? "faster" : kernel.seconds->rose() ? "slower" : "same";
}

std::vector<std::string> row_of(const KernelTimes& kernel) {
  if (!kernel.seconds) return {kernel.label, "?", "", verdict_on(kernel)};
  const CostChange& seconds = *kernel.seconds;
  const auto text_of = [](double time) { return time > 0 ? duration_text(time) : "none"; };
  const bool is_in_both = seconds.before > 0 && seconds.after > 0;
  return {kernel.label, text_of(seconds.before) + " -> " + text_of(seconds.after),
          is_in_both ? speed_up_text(seconds.before / seconds.after) : "", verdict_on(kernel)};
}

std::string times_text(const CompareOutcome& outcome, std::size_t top) {
  if (outcome.kernels.empty()) return "";
  std::vector<KernelTimes> kernels = outcome.kernels;
  std::ranges::stable_sort(kernels, std::greater(), [](const KernelTimes& kernel) {
    return kernel.seconds ? std::abs(kernel.seconds->before - kernel.seconds->after) : 0;
  });
  const std::size_t left_out = kernels.size() - std::min(kernels.size(), top);
  kernels.resize(kernels.size() - left_out);
  std::vector<std::vector<std::string>> rows{{"kernel", "time", "speed-up", "result"}};
  std::ranges::transform(kernels, std::back_inserter(rows), row_of);
  if (outcome.total) rows.push_back(row_of({"whole run", outcome.total}));
  std::string legend =
      "Times are of the kernels, over all launches: the median of " + runs_text(outcome.runs) + ".";
  if (left_out > 0) legend += " " + counted(left_out, "more kernel") + " changed less (--top all).";
  return table(rows) + "\n" + wrapped("", legend) + "\n";
}

nlohmann::ordered_json seconds_json(const std::optional<CostChange>& seconds) {
  if (!seconds) return nullptr;
  return {{"before", seconds->before}, {"after", seconds->after}, {"noise", seconds->noise}};
}

}  // namespace

const char* name_of(VerifiedBy evidence) {
  constexpr std::array names{"none", "exit-status", "output", "files", "memory", "check"};
  static_assert(names.size() == static_cast<std::size_t>(VerifiedBy::check) + 1);
  return names.at(static_cast<std::size_t>(evidence));
}

std::string comparison_text(const Comparison& comparison) {
  if (comparison.evidence == VerifiedBy::check) return "--check passes.";
  std::string text = memory_text(comparison);
  if (const ComparedData& files = comparison.files; files.count > 0) {
    text += fmt::format("The {} that it writes {} the same{}. ",
                        files.count == 1 ? "file" : counted(files.count, "file"),
                        files.count == 1 ? "is" : "are", files.bound > 0 ? " " + closeness_of(files) : "");
  }
  if (comparison.files.unrepeatable > 0) {
    text += fmt::format("The program does not repeat what it writes to {}, so that is not compared. ",
                        counted(comparison.files.unrepeatable, "file"));
  }
  if (comparison.lines == 0) return text + "The exit status is unchanged.";
  return text +
         fmt::format("The exit status and {} of output are unchanged.", counted(comparison.lines, "line"));
}

nlohmann::ordered_json comparison_json(const Comparison& comparison) {
  nlohmann::ordered_json memory = data_json(comparison.memory);
  memory["thinned"] = comparison.is_thinned;
  memory["why_incomplete"] = comparison.why_no_memory;
  return {{"memory", memory}, {"files", data_json(comparison.files)}, {"lines", comparison.lines}};
}

std::string runs_text(const std::set<std::size_t>& counts) {
  if (counts.size() <= 1) return counted(counts.empty() ? 0 : *counts.begin(), "run");
  return fmt::format("{} to {} runs", *counts.begin(), *counts.rbegin());
}

std::string compare_text(const CompareOutcome& outcome, std::size_t top) {
  const Comparison& comparison = outcome.comparison;
  const std::string heading = wrapped("old  ", fmt::format("{}", fmt::join(outcome.old_command, " "))) +
                              wrapped("new  ", fmt::format("{}", fmt::join(outcome.new_command, " "))) + "\n";
  if (outcome.beside_memory) {
    return heading + times_text(outcome, top) +
           wrapped("",
                   "The results differ in device memory alone, " + comparison.difference +
                       ". That is to be expected only if the edit stores this buffer in another layout. " +
                       comparison_text(*outcome.beside_memory));
  }
  if (!comparison.difference.empty())
    return heading + wrapped("", "The results differ: " + comparison.difference);
  const char* verdict =
      comparison.evidence >= VerifiedBy::output
          ? "The results are the same. "
          : "No difference was found, but too little could be compared to confirm the results. ";
  return heading + times_text(outcome, top) + wrapped("", verdict + comparison_text(comparison));
}

std::string compare_json(const CompareOutcome& outcome) {
  using nlohmann::ordered_json;
  const Comparison& comparison = outcome.comparison;
  const bool is_same = comparison.difference.empty();
  ordered_json kernels = ordered_json::array();
  for (const KernelTimes& kernel : outcome.kernels)
    kernels.push_back({{"label", kernel.label},
                       {"verdict", verdict_on(kernel)},
                       {"seconds", seconds_json(kernel.seconds)}});
  const ordered_json report{{"schema", 1},
                            {"old", outcome.old_command},
                            {"new", outcome.new_command},
                            {"same", is_same},
                            {"difference", comparison.difference},
                            {"verified_by", name_of(is_same ? comparison.evidence : VerifiedBy::none)},
                            {"compared", is_same ? comparison_json(comparison) : nullptr},
                            {"seconds", seconds_json(outcome.total)},
                            {"kernels", kernels}};
  return report.dump(1, ' ', false, ordered_json::error_handler_t::replace) + "\n";
}

}  // namespace coalesce
