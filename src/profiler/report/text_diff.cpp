#include <fmt/format.h>

#include <algorithm>

#include "report/phrases.hpp"
#include "report/text.hpp"
#include "report/text_layout.hpp"

namespace coalesce {
namespace {

template <class Spell>
std::string change(const KernelPair& pair, Spell spell) {
  const std::string before = pair.before != nullptr ? spell(*pair.before) : "new";
  const std::string after = pair.after != nullptr ? spell(*pair.after) : "gone";
  return before == after ? before : before + " -> " + after;
}

}  // namespace

std::string to_text(const RunDiff& diff) {
  std::string out = wrapped("before  ", diff.before->command + ": " + provenance_text(*diff.before)) +
                    wrapped("after   ", diff.after->command + ": " + provenance_text(*diff.after)) + '\n';
  for (const std::string& warning : diff.warnings) out += wrapped("", warning) + '\n';
  const bool timed =
      std::ranges::any_of(diff.pairs, [](const KernelPair& pair) { return pair.speed_up.has_value(); });
  std::vector<std::vector<std::string>> rows{{"kernel", "load", "store", timed ? "time" : "waste"}};
  if (timed) rows.back().emplace_back("speed-up");
  for (const KernelPair& pair : diff.pairs) {
    rows.push_back({(pair.after != nullptr ? pair.after : pair.before)->label,
                    change(pair, [](const KernelResult& k) { return efficiency_text(k.load); }),
                    change(pair, [](const KernelResult& k) { return efficiency_text(k.store); }),
                    change(pair, [&](const KernelResult& k) {
                      return timed ? duration_text(k.seconds) : waste_text(k);
                    })});
    if (timed) rows.back().push_back(pair.speed_up ? fmt::format("{:.2f}x", *pair.speed_up) : "?");
  }
  return out + table(rows);
}

}  // namespace coalesce
