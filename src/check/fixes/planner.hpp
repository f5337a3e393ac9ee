#pragma once

#include <filesystem>
#include <variant>

#include "check/core/finding.hpp"
#include "check/input/view.hpp"
#include "common/layout_change.hpp"
#include "common/text_edits.hpp"

namespace check {

using Request = std::variant<ByReference, common::MechanicalFix>;

// The edits for one request, once its conditions hold and the edited text has been parsed.
struct ProvedEdits {
  common::TextEdits edits;  // none if there is an obstacle
  std::string obstacle;
  std::set<std::string> units;  // to compile again
  std::string why_not_whole;
  std::set<std::string> still_by_value;
  bool lacks_headers = false;
  common::LayoutChange layout_change;
  common::EditEffects effects;
  std::set<std::string> assumptions;  // under which alone the edits are right
};

// Writes nothing. The edits of two requests may clash; any that do not can be made together.
std::vector<ProvedEdits> prove_edits(const std::vector<Request>& requests, const std::vector<Unit>& units,
                                     Settings settings);

std::filesystem::path root_of(const std::vector<Unit>& units);

}  // namespace check
